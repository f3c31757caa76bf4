#include "cuda/profiling/body_collector.hpp"

#include "cuda/profiling/attachment.hpp"

namespace cugate::core {
namespace {

// Another method's own waits and marks would be counted as the body's.
detail::workload_spec timed_by_events(detail::workload_spec spec) {
  spec.timer = nullptr;
  spec.method = method::events;
  return spec;
}

template <class Action>
auto or_unavailable(Action action) try {
  return action();
} catch (const cuda_error&) {
  throw;  // the body's own
} catch (const error& failure) {
  throw unavailable(failure.what());
}

}  // namespace

body_collector::body_collector(const detail::workload_spec& spec, const workbench& bench,
                               std::shared_ptr<void>& attached)
    : spec_(timed_by_events(spec)), body_(spec_, bench), attached_(attached) {
  pass_.prepare = [this] {
    body_.watch().read(1);
    body_.prepare_alone();
  };
  pass_.call = [this] { body_.call_as_sample(); };
}

call_trace body_collector::trace() {
  return or_unavailable([this] {
    if (cupti_is_recent()) attached_ = attachment::shared();
    auto traced = trace_calls(pass_);
    traced.peak_bytes += static_cast<double>(body_.temporary_bytes());
    return traced;
  });
}

void body_collector::add_counts(profile& seen) {
  or_unavailable([&] { core::add_counts(seen, pass_); });
}

void body_collector::add_lines(profile& seen) {
  or_unavailable([&] { core::add_lines(seen, pass_); });
}

std::map<std::string, double> body_collector::hardware_counters() {
  return or_unavailable([this] { return hardware_counters_of(pass_); });
}

}  // namespace cugate::core

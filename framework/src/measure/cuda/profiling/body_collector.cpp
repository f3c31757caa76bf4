#include "measure/cuda/profiling/body_collector.hpp"

#include <cugate/cuda_call.cuh>

namespace cugate::core {
namespace {

template <class Action>
auto or_unavailable(Action action) try {
  return action();
} catch (const cuda_error&) {
  throw;  // the body's own
} catch (const error& failure) {
  throw unavailable(failure.what());
}

}  // namespace

body_collector::body_collector(gpu_body& body, bool decides) : body_(body), decides_(decides) {
  pass_.prepare = [this] {
    body_.watch().read(1);
    body_.prepare_alone();
  };
  pass_.reset = [this] { body_.reset_and_wait(); };
  pass_.call = [this] { body_.call_as_sample(); };
  pass_.listen = [this](recorder::listener hear) { body_.watch().listen(std::move(hear)); };
}

call_trace body_collector::trace(bool explains) {
  return or_unavailable([&] {
    auto traced = trace_calls(pass_, decides_, explains);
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

std::map<std::string, double> body_collector::hardware_counters(const profile& seen) {
  return or_unavailable([&] { return hardware_counters_of(seen, pass_); });
}

profile body_collector::patched_accesses() {
  return or_unavailable([this] { return core::patched_accesses(pass_); });
}

}  // namespace cugate::core

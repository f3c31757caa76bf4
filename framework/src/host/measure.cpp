#include <cugate/error.hpp>
#include <cugate/host.hpp>
#include <deque>

#include "api/mode.hpp"
#include "api/series.hpp"
#include "comparison/noise.hpp"
#include "sampling/recorder.hpp"
#include "statistics/summary.hpp"
#include "support/cpu.hpp"

namespace cugate::detail {
namespace {

// Evicts the data caches by reading more than they hold, which leaves no dirty line behind.
class cache_evictor {
 public:
  explicit cache_evictor(bool needed) : lines_(needed ? 2 * core::largest_cache_bytes() : 0, 1) {}

  void operator()() const {
    constexpr std::size_t line_bytes = 64;
    unsigned sum = 0;
    for (std::size_t i = 0; i < lines_.size(); i += line_bytes) sum += lines_[i];
    do_not_optimise(sum);
  }

 private:
  std::vector<unsigned char> lines_;  // not zeros: untouched pages would all be the one zero page
};

class host_source final : public core::sample_source {
 public:
  host_source(const workload_spec& spec, const cache_evictor& evict)
      : spec_(spec),
        evict_(evict),
        recorder_(spec.timer ? core::timer_method(spec.timer, [] {}) : core::clock_method([] {}), nullptr,
                  spec.takes_stopwatch, {}) {}

  core::round take(std::size_t count, std::size_t batch) override {
    for (std::size_t i = 0; i < count; ++i) {
      if (spec_.reset) spec_.reset(nullptr);
      evict_();
      recorder_.begin_sample();
      if (spec_.repeat) {
        spec_.repeat(batch);
      } else {
        spec_.body(nullptr, &recorder_);
      }
      recorder_.end_sample();
    }
    auto taken = recorder_.read(batch);
    if (!first_call_us_) first_call_us_ = taken.us.front();
    return taken;
  }

  double first_call_us() const { return first_call_us_.value_or(0); }

 private:
  const workload_spec& spec_;
  const cache_evictor& evict_;
  core::recorder recorder_;
  std::optional<double> first_call_us_;
};

}  // namespace

series_handle measure_on_host(cache state, const std::vector<workload_spec>& specs) {
  auto rules = core::rules_for(specs);
  for (const auto& spec : specs) {
    if (spec.method || spec.flush || spec.stream || !spec.gate_kernel || spec.hardware_counters) {
      throw error("method, flush, stream, gate_kernel and hardware_counters apply to the GPU, not to cugate::host");
    }
  }
  core::result common;
  common.device = core::cpu_device();
  common.setup = {{"method", "host_clock"}, {"cache", core::name_of(state)}};
  common.runs.emplace_back().card = core::machine_id();

  rules.largest_batch = state == cache::hot ? 1'000'000 : 1;
  rules.overhead_us = state == cache::cold ? 1000 : 0;
  rules.resolution_us = core::prior_for(common).floor_us / 10;

  const cache_evictor evict(state == cache::cold);
  std::deque<host_source> sources;
  std::vector<core::sample_source*> pointers;
  pointers.reserve(specs.size());
  for (const auto& spec : specs) pointers.push_back(&sources.emplace_back(spec, evict));
  auto taken = core::sample_as_the_mode_asks(pointers, rules);

  auto made = std::make_shared<series_list>();
  for (std::size_t i = 0; i < specs.size(); ++i) {
    constexpr double page_faults_us = 2000;
    if (!specs[i].reset) {
      core::check_first_call(taken[i].warnings, sources[i].first_call_us(), core::median(taken[i].us), page_faults_us);
    }
    made->parts.push_back(core::make_series(common, specs[i], std::move(taken[i])));
  }
  return made;
}

}  // namespace cugate::detail

#include "core/comparison/assumptions.hpp"

#include <algorithm>

namespace cugate::core {
namespace {

// clang-format off
// From twelve workloads on seven H100s, 20 processes each, with unlocked clocks.
constexpr noise_prior events       = {/*floor_us*/ 0.5,   /*offset_us*/ 0.12,   /*process*/ 0.006, /*card*/ 0.003, /*drift*/ 0};
constexpr noise_prior graph_replay = {/*floor_us*/ 0.05,  /*offset_us*/ 0.005,  /*process*/ 0.003, /*card*/ 0.003, /*drift*/ 0};
constexpr noise_prior cupti        = {/*floor_us*/ 0.1,   /*offset_us*/ 0.02,   /*process*/ 0.006, /*card*/ 0.003, /*drift*/ 0};
// Cautious choices for times that include the host: its launches and wake-ups, or all of it.
constexpr noise_prior waiting_body = {/*floor_us*/ 0.5,   /*offset_us*/ 2,      /*process*/ 0.02,  /*card*/ 0.01,  /*drift*/ 0.003};
constexpr noise_prior wall_clock   = {/*floor_us*/ 2,     /*offset_us*/ 2,      /*process*/ 0.02,  /*card*/ 0.01,  /*drift*/ 0.003};
constexpr noise_prior cpu_cold     = {/*floor_us*/ 0.5,   /*offset_us*/ 0.1,    /*process*/ 0.05,  /*card*/ 0.05,  /*drift*/ 0.02};
constexpr noise_prior cpu_hot      = {/*floor_us*/ 0.002, /*offset_us*/ 0.0003, /*process*/ 0.05,  /*card*/ 0.05,  /*drift*/ 0.02};
// A cautious choice. Under a power limit, the clock depends on the chip and on how it is cooled.
constexpr noise_prior sustained    = {/*floor_us*/ 0.5,   /*offset_us*/ 0.12,   /*process*/ 0.01,  /*card*/ 0.04,  /*drift*/ 0.01};
// clang-format on

// Before Hopper, events tick every 1.024 us. A mean moves smoothly over that, and a percentile a whole tick at a time.
constexpr double percentile_floor_us = 1.1;

noise_prior prior_of_method(const description& measured) {
  const auto& taken = measured.setup;
  const auto& on_cpu = taken.cache == cache_state::cold ? cpu_cold : cpu_hot;
  switch (taken.method.value_or(timing::events)) {
    case timing::graph_replay:
      return graph_replay;
    case timing::cupti:
      return cupti;
    case timing::wall_clock:
      return wall_clock;
    case timing::host_clock:
      return on_cpu;
    case timing::own_timer:  // as fine as the CPU's clock, and chosen for being steadier
      if (!measured.is_on_gpu()) return {on_cpu.floor_us, on_cpu.offset_us, events.process, events.card, events.drift};
      [[fallthrough]];
    default:
      auto prior = measured.software.synchronises || taken.without_blocking_kernel ? waiting_body : events;
      if (taken.percentile) prior.floor_us = percentile_floor_us;
      return prior;
  }
}

// Of a kernel or a range, its own.
double launches_in(const profile& seen, const quantity& of) {
  std::int64_t own = 0;
  for (const auto& kernel : seen.kernels) {
    const bool is_its =
        of.kind == quantity_kind::range_time ? is_within(kernel.range, of.name) : kernel.name == of.name;
    if (is_its) own += kernel.launches;
  }
  return own > 0 ? static_cast<double>(own) : value_in(seen.calls, "launches").value_or(0);
}

}  // namespace

noise_prior prior_for(const description& measured, const quantity& of) {
  // A tolerance of its own already allows for the noise.
  if (!of.is_timed() || of.traits().percent) return {};
  if (measured.setup.cache == cache_state::sustained) return sustained;
  if (of.kind == quantity_kind::time) return prior_of_method(measured);
  // From CUPTI's records, where each launch brings its own offset. A copy's varies as much as a launch's does by
  // events.
  const double launches = measured.profile ? launches_in(*measured.profile, of) : 0;
  auto prior = events;
  prior.floor_us = std::max(events.floor_us, cupti.floor_us * launches);
  prior.offset_us = std::max(events.offset_us, cupti.offset_us * launches);
  return prior;
}

// On hosts of H100s, a pinned copy took 45% longer from a buffer that the CPU had just written, and a small one twice
// as long, which no reference shows. Prefetches fell into modes 40% apart from process to process.
// A large pageable upload differed by 95% more than its reference between two models of CPU.
bus_slack slack_of(const route& way, bool on_new_host) {
  if (way.by == crossing::pageable && on_new_host) return {0.25, 1.5};
  if (way.by != crossing::pinned) return on_new_host ? bus_slack{0.25, 1} : bus_slack{0.12, 0.5};
  if (way.bytes < route::sizes.back()) return on_new_host ? bus_slack{0.15, 1} : bus_slack{0.06, 0.3};
  return on_new_host ? bus_slack{0.08, 0.5} : bus_slack{0.03, 0.2};
}

}  // namespace cugate::core

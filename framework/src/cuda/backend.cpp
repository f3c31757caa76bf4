#include <cuda_profiler_api.h>

#include <algorithm>
#include <cugate/gpu.cuh>
#include <deque>
#include <utility>

#include "backend/backend.hpp"
#include "cuda/profiling/body_collector.hpp"
#include "cuda/runtime/device.hpp"
#include "cuda/runtime/nvtx.hpp"
#include "cuda/timing/gpu_source.hpp"
#include "statistics/summary.hpp"
#include "statistics/throughput.hpp"
#include "support/text.hpp"

namespace cugate::detail {
namespace {

using core::formatted;

// A millisecond of the shortest kernels, and still well inside the launch queue.
constexpr std::size_t largest_batch = 256;
// About what flushing the L2 takes.
constexpr double flush_us = 40;

core::timing timing_of(method chosen) {
  constexpr std::array timings = {core::timing::events, core::timing::graph_replay, core::timing::cupti,
                                  core::timing::wall_clock};
  return timings.at(static_cast<std::size_t>(chosen));
}

core::workbench bench_for(const core::job& asked) {
  const bool cold = asked.described.setup.cache == core::cache_state::cold;
  return {cold ? cache::cold : cache::hot, asked.specs.front().flush.value_or(flush::read)};
}

core::samples one_call(core::gpu_body& body, bool for_profiler) {
  body.prepare_alone();
  if (for_profiler) CUGATE_CUDA_CALL(cudaProfilerStart());
  body.call_as_sample();
  core::wait_for_device();
  if (for_profiler) CUGATE_CUDA_CALL(cudaProfilerStop());
  return body.watch().read(1);
}

void require_possible(const workload_spec& spec, double time_us) {
  if (spec.takes_stopwatch || spec.timer) return;  // they may time a part of the declared work
  const auto& device = core::facts_of_device();
  const core::work declared{spec.elements, spec.bytes_read, spec.bytes_written, spec.flops, std::nullopt};
  const core::physical_peak peak{device.peak_bytes_per_s, static_cast<double>(device.l2_bytes),
                                 device.peak_flops_per_s};
  if (const auto why = core::why_impossible(declared, time_us, peak)) throw error(*why);
}

// `seen` points to the job's observations.
void time_job(const core::job& asked, const core::settings& given, core::observation* seen) {
  const core::nvtx_range range(name_of(*asked.described.setup.cache));
  const auto bench = bench_for(asked);
  std::deque<core::gpu_body> bodies;
  for (const auto& spec : asked.specs) bodies.emplace_back(spec, bench);
  if (given.mode == core::mode::profile || given.is_diagnosing()) {
    for (std::size_t i = 0; i < bodies.size(); ++i) seen[i].taken = one_call(bodies[i], !given.is_diagnosing());
    return;
  }

  std::vector<core::body_traits> traits;
  std::deque<core::gpu_source> sources;
  std::vector<core::sample_source*> pointers;
  for (auto& body : bodies) {
    traits.push_back(core::probe(body, given.tool_is_attached));
    pointers.push_back(&sources.emplace_back(body, traits.back()));
  }
  auto taken = core::collect(pointers, asked.rules);
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const auto& spec = asked.specs[i];
    const double typical_us = core::median(taken[i].us);
    if (!spec.reset && !spec.takes_stopwatch && !spec.timer && spec.method != method::cupti) {
      core::check_first_call(taken[i].warnings, traits[i].first_call_us, typical_us, core::first_launch_us);
    }
    require_possible(spec, typical_us);
    seen[i].described.software.synchronises = sources[i].synchronises();
    seen[i].taken = std::move(taken[i]);
  }
}

void inspect_jobs(const std::vector<core::job>& jobs, core::mode purpose, core::observation* seen) {
  std::shared_ptr<void> attached;  // attaching CUPTI is most of the cost, so all bodies share it
  for (const auto& asked : jobs) {
    const auto bench = bench_for(asked);
    for (const auto& spec : asked.specs) {
      core::body_collector body(spec, bench, attached);
      core::inspect(body, spec, purpose, (seen++)->described);
    }
  }
}

class on_the_gpu final : public backend {
 public:
  core::result describe(core::cache_state state, const workload_spec& spec, const core::settings& given) override {
    const bool cold = state == core::cache_state::cold;
    if (cold && spec.method == method::graph_replay) {
      throw error(
          "method::graph_replay times batches, so it is for cugate::hot; for a tiny cold kernel use method::cupti");
    }
    if (const auto status = cudaGetLastError(); status != cudaSuccess) {
      throw cuda_error(
          status, formatted("a launch or CUDA call before the measurement failed with {}", cudaGetErrorName(status)));
    }
    const auto& device = core::facts_of_device();
    core::result described;
    described.device = device.model;
    described.peak_bytes_per_s = device.peak_bytes_per_s;
    auto& taken = described.setup;
    taken.method = timing_of(spec.method.value_or(method::events));
    taken.multiprocessors = device.multiprocessors;
    if (cold) taken.flush = spec.flush == flush::memset ? core::flush_kind::memset : core::flush_kind::read;
    taken.without_blocking_kernel = !spec.gate_kernel;
    taken.launch_blocking = given.launch_blocking;
    described.software.versions = {{"driver", device.driver}, {"toolkit", device.toolkit}};
    described.runs_to_change().emplace_back().card = device.uuid;
    return described;
  }

  std::vector<core::observation> observe(std::vector<core::job> jobs, const core::settings& given) override {
    std::vector<core::observation> seen;
    for (auto& asked : jobs) {
      const bool cold = asked.described.setup.cache == core::cache_state::cold;
      asked.rules.largest_batch = cold ? 1 : largest_batch;
      asked.rules.overhead_us = cold ? flush_us : 0;
      for (auto& spec : asked.specs) {
        // Where times are not the purpose, a method that needs CUPTI would only compete for it.
        if (spec.method == method::cupti && asked.rules.one_call) spec.method = method::events;
        seen.push_back({asked.described, {}});
      }
    }
    core::wait_for_device();
    // A diagnosis is to see the body's first call. Otherwise CUPTI comes last, so that it disturbs no timing.
    if (given.is_diagnosing()) inspect_jobs(jobs, given.mode, seen.data());
    auto* next = seen.data();
    for (const auto& asked : jobs) time_job(asked, given, std::exchange(next, next + asked.specs.size()));
    if (given.times_are_the_purpose()) inspect_jobs(jobs, given.mode, seen.data());
    return seen;
  }
};

}  // namespace

backend& gpu_backend() {
  static on_the_gpu only;
  return only;
}

}  // namespace cugate::detail

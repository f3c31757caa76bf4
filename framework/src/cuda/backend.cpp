#include <cuda_profiler_api.h>

#include <algorithm>
#include <cugate/gpu.cuh>
#include <deque>

#include "backend/backend.hpp"
#include "cuda/profiling/diagnosis.hpp"
#include "cuda/runtime/device.hpp"
#include "cuda/runtime/nvtx.hpp"
#include "cuda/timing/gpu_source.hpp"
#include "statistics/summary.hpp"
#include "support/text.hpp"

namespace cugate::detail {
namespace {

using core::formatted;

// A millisecond of the shortest kernels, and still well inside the launch queue.
constexpr std::size_t largest_batch = 256;
// About what flushing the L2 takes.
constexpr double flush_us = 40;
// What a first launch may cost without doing more work.
constexpr double first_launch_us = 100;

void prepare(core::gpu_body& body) {
  body.reset_alone();
  body.queue_flush();
  core::wait_for_device();
}

core::samples profile_once(core::gpu_body& body) {
  prepare(body);
  CUGATE_CUDA_CALL(cudaProfilerStart());
  body.call_as_sample();
  core::wait_for_device();
  CUGATE_CUDA_CALL(cudaProfilerStop());
  return body.watch().read(1);
}

core::samples diagnose(core::gpu_body& body, core::result& described) {
  const auto prepare_anew = [&body] {
    body.watch().read(1);
    prepare(body);
  };
  const core::body_pass pass{prepare_anew, [&body] { body.call_as_sample(); }};
  const auto attempt = [&described](const char* what, const auto& action) {
    try {
      action();
    } catch (const cuda_error&) {
      throw;  // the body's own
    } catch (const error& failure) {
      described.warnings.push_back(formatted("{} are unavailable: {}", what, failure.what()));
    }
  };
  attempt("kernel details", [&] {
    // A timed process cannot tell a synchronising body's first work from the loading of its kernels. This one can.
    const double first_us = core::device_time_of(pass);
    described.profile = core::profile_of(pass);
    if (!body.spec().reset && described.profile->calls.at("synchronisations") > 0) {
      core::check_first_call(described.warnings, first_us, core::device_time_of(pass), first_launch_us);
    }
  });
  if (body.spec().hardware_counters) {
    attempt("hardware counters", [&] { described.counters = core::hardware_counters_of(pass); });
  }
  prepare_anew();
  pass.call();  // so that the test has a measurement to go on with
  core::wait_for_device();
  return body.watch().read(1);
}

void sample(std::deque<core::gpu_body>& bodies, const core::sampling_rules& rules, const core::settings& given,
            std::vector<core::observation>& seen) {
  std::vector<core::body_traits> traits;
  std::deque<core::gpu_source> sources;
  std::vector<core::sample_source*> pointers;
  for (auto& body : bodies) {
    traits.push_back(core::probe(body, given.tool_is_attached));
    pointers.push_back(&sources.emplace_back(body, traits.back()));
  }
  auto taken = core::collect(pointers, rules);
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const auto& spec = bodies[i].spec();
    if (!spec.reset && !spec.takes_stopwatch && !spec.timer && spec.method != method::cupti) {
      core::check_first_call(taken[i].warnings, traits[i].first_call_us, core::median(taken[i].us), first_launch_us);
    }
    seen[i].described.software.synchronises = sources[i].synchronises();
    seen[i].taken = std::move(taken[i]);
  }
}

core::timing timing_of(method chosen) {
  constexpr std::array timings = {core::timing::events, core::timing::graph_replay, core::timing::cupti,
                                  core::timing::wall_clock};
  return timings.at(static_cast<std::size_t>(chosen));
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

  std::vector<core::observation> observe(const std::vector<workload_spec>& asked, const core::result& described,
                                         core::sampling_rules rules, const core::settings& given) override {
    const bool cold = described.setup.cache == core::cache_state::cold;
    rules.largest_batch = cold ? 1 : largest_batch;
    rules.overhead_us = cold ? flush_us : 0;
    auto specs = asked;
    // Where times are not the purpose, a method that needs CUPTI would only compete for it.
    for (auto& spec : specs) {
      if (spec.method == method::cupti && rules.one_call) spec.method = method::events;
    }

    core::wait_for_device();
    const core::nvtx_range range(name_of(*described.setup.cache));
    const core::workbench bench(cold ? cache::cold : cache::hot, specs.front().flush.value_or(flush::read));
    std::deque<core::gpu_body> bodies;
    for (const auto& spec : specs) bodies.emplace_back(spec, bench);

    std::vector<core::observation> seen(specs.size(), {described, {}});
    if (given.mode != core::mode::profile && given.mode != core::mode::diagnose) {
      sample(bodies, rules, given, seen);
      return seen;
    }
    for (std::size_t i = 0; i < seen.size(); ++i) {
      seen[i].taken =
          given.mode == core::mode::profile ? profile_once(bodies[i]) : diagnose(bodies[i], seen[i].described);
    }
    return seen;
  }
};

}  // namespace

backend& gpu_backend() {
  static on_the_gpu only;
  return only;
}

}  // namespace cugate::detail

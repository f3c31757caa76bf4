#include <cuda_profiler_api.h>

#include <algorithm>
#include <cugate/gpu.cuh>
#include <deque>

#include "api/mode.hpp"
#include "api/series.hpp"
#include "comparison/noise.hpp"
#include "cuda/profiling/diagnosis.hpp"
#include "cuda/runtime/device.hpp"
#include "cuda/runtime/nvtx.hpp"
#include "cuda/timing/gpu_source.hpp"
#include "statistics/summary.hpp"
#include "support/text.hpp"
#include "support/variables.hpp"

namespace cugate::detail {
namespace {

using core::formatted;

// A millisecond of the shortest kernels, and still well inside the launch queue.
constexpr std::size_t largest_batch = 256;
// About what flushing the L2 takes.
constexpr double flush_us = 40;
// What a first launch may cost without doing more work.
constexpr double first_launch_us = 100;

core::result describe(cache state, const workload_spec& spec) {
  constexpr std::array method_names = {"events", "graph_replay", "cupti", "wall_clock"};
  const auto& device = core::facts_of_device();
  core::result common;
  common.device = core::device_class(device.model);
  common.peak_bytes_per_s = device.peak_bytes_per_s;
  common.setup = {{"method", method_names.at(static_cast<std::size_t>(spec.method.value_or(method::events)))},
                  {"cache", core::name_of(state)},
                  {"multiprocessors", formatted("{}", device.multiprocessors)}};
  if (state == cache::cold) common.setup["flush"] = spec.flush == flush::memset ? "memset" : "read";
  if (!spec.gate_kernel) common.setup["gate_kernel"] = "off";
  if (core::variable("CUDA_LAUNCH_BLOCKING").value_or("0") != "0") common.setup["launch_blocking"] = "on";
  common.software = {{"driver", device.driver}, {"toolkit", device.toolkit}};
  common.runs.emplace_back().card = device.uuid;
  return common;
}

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

std::vector<core::samples> sample(std::deque<core::gpu_body>& bodies, core::sampling_rules rules,
                                  std::vector<core::result>& described) {
  static double full_clock_mhz = 0;
  rules.full_clock_mhz = full_clock_mhz;
  std::vector<core::body_traits> traits;
  std::deque<core::gpu_source> sources;
  std::vector<core::sample_source*> pointers;
  for (auto& body : bodies) {
    traits.push_back(core::probe(body));
    pointers.push_back(&sources.emplace_back(body, traits.back()));
  }
  auto taken = core::sample_as_the_mode_asks(pointers, rules);
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const auto& spec = bodies[i].spec();
    if (!spec.reset && !spec.takes_stopwatch && !spec.timer && spec.method != method::cupti) {
      core::check_first_call(taken[i].warnings, traits[i].first_call_us, core::median(taken[i].us), first_launch_us);
    }
    if (sources[i].synchronises()) described[i].software["synchronises"] = "yes";
    full_clock_mhz = std::max(full_clock_mhz, taken[i].clocks_mhz.back());
  }
  return taken;
}

// Where times are not the purpose, a method that needs CUPTI would only compete for it.
std::vector<workload_spec> as_measured(std::vector<workload_spec> specs) {
  if (core::times_are_the_purpose()) return specs;
  for (auto& spec : specs) {
    if (spec.method == method::cupti) spec.method = method::events;
  }
  return specs;
}

}  // namespace

series_handle measure_on_gpu(cache state, const std::vector<workload_spec>& specs) {
  auto rules = core::rules_for(specs);
  if (state == cache::cold && specs.front().method == method::graph_replay) {
    throw error(
        "method::graph_replay times batches, so it is for cugate::hot; for a tiny cold kernel use method::cupti");
  }
  if (const auto status = cudaGetLastError(); status != cudaSuccess) {
    throw cuda_error(
        status, formatted("a launch or CUDA call before the measurement failed with {}", cudaGetErrorName(status)));
  }
  core::wait_for_device();
  const core::nvtx_range range(core::name_of(state));
  std::vector<core::result> described(specs.size(), describe(state, specs.front()));
  rules.largest_batch = state == cache::hot ? largest_batch : 1;
  rules.overhead_us = state == cache::cold ? flush_us : 0;
  rules.resolution_us = core::prior_for(described.front()).floor_us / 10;

  const auto measured = as_measured(specs);
  const core::workbench bench(state, specs.front().flush.value_or(flush::read));
  std::deque<core::gpu_body> bodies;
  for (const auto& spec : measured) bodies.emplace_back(spec, bench);

  std::vector<core::samples> taken;
  if (core::current_mode() == core::mode::profile) {
    std::transform(bodies.begin(), bodies.end(), std::back_inserter(taken), profile_once);
  } else if (core::current_mode() == core::mode::diagnose) {
    std::transform(bodies.begin(), bodies.end(), described.begin(), std::back_inserter(taken), diagnose);
  } else {
    taken = sample(bodies, rules, described);
  }

  auto made = std::make_shared<series_list>();
  for (std::size_t i = 0; i < specs.size(); ++i) {
    made->parts.push_back(core::make_series(described[i], specs[i], std::move(taken[i])));
  }
  return made;
}

series_handle measure_both_on_gpu(const workload_spec& spec, bool can_batch) {
  const auto cold = measure_on_gpu(cache::cold, {spec});
  if (!can_batch) return cold;
  if (core::current_mode() != core::mode::profile) return joined(cold, measure_on_gpu(cache::hot, {spec}));
  // A profiler is to see the body once, so that one call stands for both.
  auto hot = std::make_shared<series_list>(*cold);
  for (auto& series : hot->parts.front().series) series.id.label = series.setup["cache"] = "hot";
  return joined(cold, hot);
}

}  // namespace cugate::detail

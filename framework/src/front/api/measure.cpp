// A workload's way through a backend, to the series behind a measurement.
#include <array>
#include <cugate/error.hpp>
#include <random>

#include "core/comparison/assumptions.hpp"
#include "core/statistics/summary.hpp"
#include "front/api/series.hpp"
#include "measure/backend/backend.hpp"
#include "measure/sampling/sustained.hpp"
#include "support/text.hpp"

namespace cugate::detail {
namespace {

using core::formatted;

constexpr std::size_t most_samples = 1'000'000;
// No longer than a point of a sweep takes to sample anyway, since a GPU's time is dear and a sweep has thousands.
constexpr double gpu_watch_us = 3000;

const std::string& this_run() {
  static const std::string id = formatted("{:08x}{:08x}", std::random_device()(), std::random_device()());
  return id;
}

core::sampling_rules rules_for(const std::vector<workload_spec>& specs, cache state) {
  const auto& spec = specs.front();
  const auto way = [](const workload_spec& one) {
    return std::tuple(one.samples, one.max_time, one.method.value_or(method::events), one.flush.value_or(flush::read),
                      one.gate_kernel, one.timer ? one.timer->id() : "");
  };
  if (way(spec) != way(specs.back())) {
    throw error(
        "two workloads that are compared need the same samples, max_time, method, flush, gate_kernel and timer");
  }
  if (spec.samples && (*spec.samples == 0 || *spec.samples > most_samples)) {
    throw error(formatted("samples() takes from 1 to {}", most_samples));
  }
  if (spec.max_time && !(spec.max_time->count() > 0)) throw error("max_time() takes a positive duration");
  if (spec.percentile && !(*spec.percentile >= 0.1 && *spec.percentile <= 99.9)) {
    throw error("percentile() takes from 0.1 to 99.9, as in percentile(95)");
  }
  if (spec.timer && spec.method) throw error("a workload has a method() or a timer(), not both");
  if (spec.samples && state == cache::sustained)
    throw error("sustained() samples for a time, so it takes no samples()");

  auto rules = state == cache::sustained ? core::sustained_rules() : core::sampling_rules{};
  rules.exactly = spec.samples;
  if (spec.max_time) rules.cap_us = spec.max_time->count();
  // Ten samples beyond the percentile.
  if (spec.percentile)
    rules.at_least = static_cast<std::size_t>(1000 / std::min(*spec.percentile, 100 - *spec.percentile));
  return rules;
}

void set_samples(core::result& series, std::vector<double> us) {
  for (auto& sample : us) sample = core::round_to_digits(sample, 6);
  series.runs_to_change().front().samples = std::move(us);
  series.name = core::name_in_test(series.id);
  core::summarise(series, "");
  if (series.failure() != nullptr) throw error(series.failure()->why);
}

series_list::part part_from(core::observation seen, const workload_spec& spec) {
  auto& of_call = seen.described;
  auto& taken = seen.taken;
  of_call.id.label = name_of(*of_call.setup.cache);
  of_call.work = {spec.elements, spec.bytes_read, spec.bytes_written, spec.flops, std::nullopt};
  core::warn(of_call.warnings, taken.warnings);
  auto& run = of_call.runs_to_change().front();
  run.id = this_run();
  run.clocks_mhz = std::move(taken.clocks_mhz);
  for (const auto& [kind, values] : {std::pair(core::quantity_kind::host_time, &taken.host_us),
                                     std::pair(core::quantity_kind::launch_cost, &taken.host_launches)}) {
    if (!values->empty()) run.values[kind] = core::round_to_digits(core::median(*values), 4);
  }
  set_samples(of_call, std::move(taken.us));
  if (const auto mean = run.values.find(core::quantity_kind::mean_time);
      mean != run.values.end() && taken.slow_calls_us)
    mean->second = core::round_to_digits(run.values.at(of_call.headline) + *taken.slow_calls_us, 5);

  series_list::part made{{of_call}, spec.hardware_counters};
  for (auto& [name, phase] : taken.phases) {
    auto& series = made.series.emplace_back(series_beside(of_call, name));
    if (phase.on_host) series.setup.method = core::timing::host_clock;
    series.runs_to_change().front().values = std::move(seen.of_phases[name]);
    set_samples(series, std::move(phase.us));
  }
  if (spec.percentile) {
    auto& series = made.series.emplace_back(core::percentile_series(series_beside(of_call, ""), *spec.percentile));
    const auto& all = run.values;  // it has the call's transfers
    series.runs_to_change().front().values.insert(all.lower_bound(core::quantity_kind::bus_reference),
                                                  all.lower_bound(core::quantity_kind::compute_time));
  }
  for (const auto& [of, value] : run.values) {
    if (of.kind != core::quantity_kind::host_reference && of.kind != core::quantity_kind::host_load) continue;
    for (auto& series : made.series) series.runs_to_change().front().values[of] = value;  // all ran on that host
  }
  return made;
}

core::job job_for(backend& where, cache state, const std::vector<workload_spec>& specs) {
  const auto& given = core::process_settings();
  constexpr std::array states = {core::cache_state::cold, core::cache_state::hot, core::cache_state::sustained};
  const auto cache = states.at(static_cast<std::size_t>(state));
  auto rules = rules_for(specs, state);
  core::result described;
  for (const auto& spec : specs) described = where.describe(cache, spec, given);  // they agree, but each is checked
  described.device = given.device_class(described.device);
  described.setup.cache = cache;
  if (const auto& own = specs.front().timer) {
    described.setup.method = core::timing::own_timer;
    described.setup.method_name = own->id();
  }
  rules.resolution_us = core::prior_for(described, {}).floor_us / 5;
  rules.watch_us = described.is_on_gpu() && !specs.front().max_time ? gpu_watch_us : rules.cap_us;
  rules.one_call = !given.times_are_the_purpose();
  return {specs, described, rules};
}

std::shared_ptr<series_list> run_jobs(backend& where, const std::vector<core::job>& jobs) {
  auto seen = where.observe(jobs, core::process_settings());
  auto made = std::make_shared<series_list>();
  for (const auto& asked : jobs) {
    for (const auto& spec : asked.specs) made->parts.push_back(part_from(std::move(seen.at(made->parts.size())), spec));
  }
  return made;
}

}  // namespace

series_handle measure_on(backend& where, cache state, const std::vector<workload_spec>& specs) {
  return run_jobs(where, {job_for(where, state, specs)});
}

series_handle measure_both_on(backend& where, const workload_spec& spec, bool can_batch) {
  const bool profiled = core::process_settings().purpose == core::purpose::profile;
  std::vector<core::job> jobs = {job_for(where, cache::cold, {spec})};
  if (can_batch && !profiled) jobs.push_back(job_for(where, cache::hot, {spec}));
  auto both = run_jobs(where, jobs);
  if (!can_batch || !profiled) return both;
  // A profiler is to see the body once, so that one call stands for both.
  auto hot = both->parts.front();
  for (auto& series : hot.series) series.id.label = name_of(series.setup.cache.emplace(core::cache_state::hot));
  both->parts.push_back(std::move(hot));
  return both;
}

}  // namespace cugate::detail

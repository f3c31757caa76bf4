#include "api/series.hpp"

#include <cmath>
#include <cugate/error.hpp>
#include <random>

#include "statistics/summary.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

constexpr std::size_t most_samples = 1'000'000;

const std::string& this_run() {
  static const std::string id = [] {
    std::random_device random;
    return fingerprint(formatted("{}", random())) + fingerprint(formatted("{}", random()));
  }();
  return id;
}

std::map<std::string, double> work_of(const detail::workload_spec& spec) {
  std::map<std::string, double> work;
  if (spec.elements) work["elements"] = *spec.elements;
  if (spec.bytes_read) work["bytes_read"] = *spec.bytes_read;
  if (spec.bytes_written) work["bytes_written"] = *spec.bytes_written;
  if (spec.flops) work["flops"] = *spec.flops;
  return work;
}

void set_samples(result& series, std::vector<double> us) {
  for (auto& sample : us) sample = round_to_digits(sample, 6);
  series.runs.front().samples_us = std::move(us);
  series.name = name_in_test(series.id);
  summarise(series, "");
  if (!series.error.empty()) throw error(series.error);
}

}  // namespace

const char* name_of(detail::cache state) { return state == detail::cache::cold ? "cold" : "hot"; }

sampling_rules rules_for(const std::vector<detail::workload_spec>& specs) {
  const auto& spec = specs.front();
  const auto way = [](const detail::workload_spec& one) {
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

  sampling_rules rules;
  rules.exactly = spec.samples;
  if (spec.max_time) rules.cap_us = spec.max_time->count();
  // Ten samples beyond the percentile.
  if (spec.percentile)
    rules.at_least = static_cast<std::size_t>(1000 / std::min(*spec.percentile, 100 - *spec.percentile));
  return rules;
}

detail::series_list::part make_series(result common, const detail::workload_spec& spec, samples taken) {
  common.id.label = common.setup.at("cache");
  common.runs.front().id = this_run();
  common.runs.front().clocks_mhz = std::move(taken.clocks_mhz);
  if (spec.timer) common.setup["method"] = "timer:" + spec.timer->id();

  auto whole = common;
  whole.work = work_of(spec);
  whole.warnings.insert(whole.warnings.end(), taken.warnings.begin(), taken.warnings.end());
  if (!taken.host_us.empty()) whole.runs.front().host_us = median(taken.host_us);
  set_samples(whole, std::move(taken.us));
  detail::series_list::part made{{whole}, spec.hardware_counters};

  common.profile.reset();
  common.counters.clear();
  common.warnings.clear();
  for (auto& [name, phase] : taken.phases) {
    auto& series = made.series.emplace_back(common);
    series.id.series = name;
    series.work = whole.work;
    if (phase.on_host) series.setup["method"] = "host_clock";
    set_samples(series, std::move(phase.us));
  }
  if (spec.percentile) {
    whole.warnings.clear();
    made.series.push_back(percentile_series(whole, *spec.percentile));
  }
  return made;
}

void check_first_call(std::vector<std::string>& warnings, double first_us, double later_us, double notable_us) {
  constexpr double suspicious_factor = 4;
  if (first_us < suspicious_factor * later_us || first_us < later_us + notable_us) return;
  warnings.push_back(
      formatted("the first call took {} and later ones {}; if the body uses up its input, restore it with .reset(...) "
                "and measure cold",
                duration_text(first_us), duration_text(later_us)));
}

}  // namespace cugate::core

#include "formats/imported.hpp"

#include <cmath>
#include <set>

#include "statistics/summary.hpp"
#include "support/text.hpp"

namespace cugate::core {

bool is_imported(const description& described) { return described.setup.count("harness") != 0; }

void summarise_as_set_up(result& measured, const std::string& source) {
  summarise(measured, source);
  if (!is_imported(measured) || measured.setup.count("percentile") != 0) return;
  const bool by_mean = value_or(measured.setup, "statistic") == "mean";
  for (auto& taken : measured.runs) {
    taken.time_us = by_mean ? mean(taken.samples_us) : median(taken.samples_us);
    if (taken.time_us >= shortest_time_us) continue;
    measured.error = formatted("{}: {}: the time is zero, so nothing was measured", source, measured.name);
  }
  if (!measured.error.empty()) measured.runs.clear();
}

void finish_import(std::vector<result>& results, const std::string& file_id, const std::string& source) {
  std::set<std::tuple<std::string, identity, std::string>> seen;
  for (auto& measured : results) {
    if (!measured.runs.empty() && !seen.emplace(measured.device, measured.id, measured.runs.front().id).second) {
      measured.error = "the file holds two benchmarks of this name; rename one";
    }
    if (!measured.error.empty()) measured.error = formatted("{}: {}: {}", source, measured.name, measured.error);
    if (!measured.error.empty() || !measured.skipped.empty()) measured.runs.clear();
    for (auto& taken : measured.runs) taken.id = file_id + taken.id;
    summarise_as_set_up(measured, source);
  }
}

void recover_work(description& described, const char* kind, double per_second, double seconds) {
  const double amount = per_second * seconds;
  const double whole = std::round(amount);
  if (whole >= 1 && whole < 1e13 && std::abs(amount - whole) <= whole * 1e-14) described.work[kind] = whole;
}

void fit_to_baseline(result& measured, const baseline_suite& suite) {
  if (!is_imported(measured)) return;
  const auto& id = measured.id;
  if (measured.skipped.empty()) {
    const auto* entry = suite.find(id);
    if (entry != nullptr && (entry->work.empty() || measured.work.empty())) measured.work = entry->work;
    return;
  }
  // A skipped nvbench state does not say which labels it would have had.
  const auto next = suite.entries.lower_bound(id);
  const bool any_label = id.label.empty() && id.series.empty() && measured.setup.at("harness") == "nvbench";
  measured.required = next != suite.entries.end() && (any_label ? next->first.same_test_case(id) : next->first == id);
}

}  // namespace cugate::core

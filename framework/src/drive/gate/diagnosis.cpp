#include "drive/gate/diagnosis.hpp"

#include <algorithm>
#include <limits>

#include "core/comparison/causes.hpp"
#include "core/explanation/patching.hpp"

namespace cugate::core {
namespace {

// Of each test. Counting a point takes longer than its ten runs, and patching it as long as one run. The others still
// have their code and arguments, and the ideal to be judged by.
constexpr std::size_t most_counted_points = 4;
constexpr std::size_t most_patched_points = 64;

bool was_counted(const judged& item) {
  if (!item.baseline || !item.baseline->profile) return false;
  const auto& kernels = item.baseline->profile->kernels;
  return std::any_of(kernels.begin(), kernels.end(), std::mem_fn(&kernel_profile::has_counts));
}

// Of each test, at most so many cases, spread over its axes.
name_set few_of_each_test(const run_pool& pool, const name_set& among, std::size_t most) {
  std::map<std::string, std::map<identity, std::string>> tests;
  for (const auto& name : among) tests[pool.of(name).test.id.test].emplace(pool.of(name).test.id, name);
  name_set chosen;
  for (const auto& [test, cases] : tests) {
    std::size_t at = 0;
    for (const auto& item : cases) {
      if (++at * most % cases.size() < most) chosen.insert(item.second);
    }
  }
  return chosen;
}

}  // namespace

double worst_change(const std::vector<judged>& items) {
  double worst = std::numeric_limits<double>::lowest();
  for (const auto& item : items) {
    if (item.verdict.comparison) worst = std::max(worst, item.verdict.deciding().change);
  }
  return worst;
}

// Counts can settle a verdict, so every case whose baseline has them gets them. Source lines are dear, and hundreds of
// cases that slow down at once mostly do so for one cause: they are found for the worst case of each test, and then for
// the next worst.
void diagnose(run_pool& pool, const name_set& cases, const verdicts_of_case& judge) {
  constexpr std::size_t most_with_lines = 10;
  std::multimap<double, std::string, std::greater<>> by_change;
  for (const auto& name : cases) by_change.emplace(worst_change(judge(pool.of(name))), name);
  std::map<std::string, std::size_t> cases_seen;
  std::multimap<std::size_t, std::string> by_turn;
  for (const auto& item : by_change) by_turn.emplace(cases_seen[pool.of(item.second).test.id.test]++, item.second);
  std::map<purpose, name_set> by_purpose;
  for (const auto& [turn, name] : by_turn) {
    const auto items = judge(pool.of(name));
    const auto any = [&items](auto holds) { return std::any_of(items.begin(), items.end(), holds); };
    const bool is_compared = any([](const judged& item) { return item.verdict.comparison.has_value(); });
    const bool counts = pool.of(name).wants_counters || (is_compared ? any(was_counted) : turn < most_counted_points);
    const bool has_lines = is_compared && by_purpose[purpose::explain].size() < most_with_lines;
    by_purpose[has_lines ? purpose::explain : counts ? purpose::count : purpose::trace].insert(name);
  }
  for (const auto& [aim, names] : by_purpose) pool.diagnose(names, aim);
}

void patch(run_pool& pool, const name_set& cases, const verdicts_of_case& judge) {
  name_set wanting, symbols;
  for (const auto& name : cases) {
    for (const auto& item : judge(pool.of(name))) {
      const auto& decided = item.verdict;
      const bool is_wanted = !decided.comparison || decided.fails || decided.kind == outcome::regressed;
      if (!is_wanted || !wants_diagnosis(item) || !item.result.profile) continue;
      const auto* before =
          decided.comparison && item.baseline && item.baseline->profile ? &*item.baseline->profile : nullptr;
      auto slower = kernels_to_patch(before, *item.result.profile);
      if (!slower.empty()) wanting.insert(name);
      symbols.merge(slower);
    }
  }
  pool.patch(few_of_each_test(pool, wanting, most_patched_points), symbols);
}

void describe_as_baselines(run_pool& pool, const name_set& cases, const name_set& all) {
  const auto to_count = few_of_each_test(pool, all, most_counted_points);
  std::map<purpose, name_set> by_purpose;
  for (const auto& name : cases)
    by_purpose[pool.of(name).wants_counters || to_count.count(name) != 0 ? purpose::count : purpose::trace].insert(
        name);
  for (const auto& [aim, names] : by_purpose) pool.diagnose(names, aim);

  name_set wanting, symbols;
  for (const auto& name : few_of_each_test(pool, all, most_patched_points)) {
    if (cases.count(name) == 0) continue;
    for (const auto& measured : pool.of(name).measurements) {
      auto notable = measured.profile ? kernels_to_patch(nullptr, *measured.profile) : name_set{};
      if (!notable.empty()) wanting.insert(name);
      symbols.merge(notable);
    }
  }
  pool.patch(wanting, symbols);
}

}  // namespace cugate::core

#include "drive/gate/confirmation.hpp"

#include <algorithm>
#include <limits>

#include "core/comparison/causes.hpp"
#include "core/comparison/judge.hpp"
#include "core/explanation/patching.hpp"

namespace cugate::core {
namespace {

bool was_counted(const judged& item) {
  if (!item.baseline || !item.baseline->profile) return false;
  const auto& kernels = item.baseline->profile->kernels;
  return std::any_of(kernels.begin(), kernels.end(), std::mem_fn(&kernel_profile::has_counts));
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

// To explain the kernels that are slower, or to complete a future baseline.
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
      if (slower.empty()) continue;
      wanting.insert(name);
      symbols.merge(slower);
    }
  }
  pool.patch(pool.few_of_each_test(wanting, most_patched_points), symbols);
}

}  // namespace

double worst_change(const std::vector<judged>& items) {
  double worst = std::numeric_limits<double>::lowest();
  for (const auto& item : items) {
    if (item.verdict.comparison) worst = std::max(worst, item.verdict.deciding().change);
  }
  return worst;
}

void confirm(run_pool& pool, const name_set& cases, std::size_t fewest_runs, const verdicts_of_case& judge,
             const policy& rules) {
  const auto any_verdict = [&judge](auto holds) {
    return [&judge, holds](const case_result& so_far) {
      const auto items = judge(so_far);
      return std::any_of(items.begin(), items.end(), holds);
    };
  };
  // Counting costs as much as three runs, and often saves the rest.
  constexpr std::size_t runs_before_counting = 3;
  auto undiagnosed = cases;
  auto pending = cases;
  for (std::size_t runs = 1; !pending.empty(); ++runs) {
    if (runs == runs_before_counting) {
      const auto open = pool.where(pending, any_verdict([](const judged& item) {
                                     return item.verdict.kind == outcome::inconclusive && wants_diagnosis(item);
                                   }));
      diagnose(pool, open, judge);
      for (const auto& name : open) undiagnosed.erase(name);
    }
    pending = pool.where(pending, any_verdict([&](const judged& item) {
                           return (runs < fewest_runs && item.verdict.comparison) ||
                                  wants_another_run(item.verdict, runs, rules);
                         }));
    pool.measure(pending);
  }
  diagnose(pool,
           pool.where(undiagnosed,
                      [&](const case_result& ended) {
                        return (ended.wants_counters && any_measurement(has_runs)(ended)) ||
                               any_verdict(wants_diagnosis)(ended);
                      }),
           judge);
  patch(pool, cases, judge);
}

}  // namespace cugate::core

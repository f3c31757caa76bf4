#include "drive/gate/confirmation.hpp"

#include <algorithm>

#include "core/comparison/causes.hpp"
#include "core/comparison/judge.hpp"
#include "core/comparison/roles.hpp"
#include "core/comparison/work_evidence.hpp"

namespace cugate::core {
namespace {

bool may_pass_by_a_trace(const judged& item) {
  const auto& decided = item.verdict;
  if (decided.kind != outcome::inconclusive || !wants_diagnosis(item) || !item.baseline ||
      !can_be_settled(*item.baseline))
    return false;
  const auto& numbers = decided.deciding();
  const bool is_of_device = !waits_for_host(item.result) || numbers.of.kind == quantity_kind::device_time;
  return is_of_device && numbers.doubt != doubt::host && numbers.doubt != doubt::busy &&
         numbers.change <= numbers.tolerance;
}

bool needs_more_than_a_trace(const judged& item) {
  return item.verdict.kind != outcome::pass && !may_pass_by_a_trace(item);
}

}  // namespace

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
  const auto wanting_more = [&](const name_set& among, std::size_t runs) {
    return pool.where(among, any_verdict([&](const judged& item) {
                        return (runs < fewest_runs && item.verdict.comparison) ||
                               wants_another_run(item.verdict, runs, rules);
                      }));
  };
  auto undiagnosed = cases;
  auto pending = cases;
  bool has_traced = false;
  for (std::size_t runs = 1; !pending.empty(); ++runs) {
    pending = wanting_more(pending, runs);
    // A trace costs about one run, and clears every slight doubt about code that has not changed.
    if (!has_traced && runs >= fewest_runs && runs < runs_before_counting &&
        pool.where(pending, any_verdict(needs_more_than_a_trace)).empty()) {
      has_traced = true;
      pool.diagnose(pool.where(cases, any_verdict(may_pass_by_a_trace)), purpose::trace);
    } else if (runs == runs_before_counting) {
      const auto open = pool.where(cases, any_verdict([](const judged& item) {
                                     return item.verdict.kind == outcome::inconclusive && wants_diagnosis(item);
                                   }));
      diagnose(pool, open, judge);
      for (const auto& name : open) undiagnosed.erase(name);
    }
    pending = wanting_more(pending, runs);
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

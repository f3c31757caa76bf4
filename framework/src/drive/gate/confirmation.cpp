#include "drive/gate/confirmation.hpp"

#include <algorithm>

#include "core/comparison/causes.hpp"
#include "core/comparison/judge.hpp"

namespace cugate::core {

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

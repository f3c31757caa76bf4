#include "drive/gate/confirmation.hpp"

#include <algorithm>

#include "core/comparison/causes.hpp"
#include "core/comparison/judge.hpp"
#include "core/comparison/roles.hpp"
#include "core/comparison/work_evidence.hpp"

namespace cugate::core {
namespace {

bool is_traced(const result& measured) {
  return measured.profile && std::any_of(measured.profile->kernels.begin(), measured.profile->kernels.end(),
                                         [](const kernel_profile& kernel) { return !kernel.code.empty(); });
}

// If its work is the same, it passes or is left open for its card.
bool is_slight_doubt(const judged& item) {
  const auto& decided = item.verdict;
  if (decided.kind != outcome::inconclusive || !wants_diagnosis(item) || is_traced(item.result) || !item.baseline ||
      !can_be_settled(*item.baseline))
    return false;
  const auto& numbers = decided.deciding();
  const bool is_of_device = !waits_for_host(item.result) || numbers.of.kind == quantity_kind::device_time;
  return is_of_device && numbers.doubt != doubt::host && numbers.doubt != doubt::busy &&
         (numbers.change <= numbers.tolerance || may_be_left_open(numbers));
}

bool is_grave_doubt(const judged& item) { return item.verdict.kind != outcome::pass && !is_slight_doubt(item); }

template <class Predicate>
auto any_verdict(const verdicts_of_case& judge, Predicate holds) {
  return [&judge, holds](const case_result& so_far) {
    const auto items = judge(so_far);
    return std::any_of(items.begin(), items.end(), holds);
  };
}

}  // namespace

name_set trace_slight_doubts(run_pool& pool, const name_set& cases, const verdicts_of_case& judge) {
  // So many cost more in further runs than a process does.
  constexpr std::size_t worth_a_process = 16;
  auto slight = pool.where(cases, any_verdict(judge, is_slight_doubt));
  if (slight.size() < worth_a_process && !pool.where(cases, any_verdict(judge, is_grave_doubt)).empty()) return {};
  pool.diagnose(slight, purpose::identify);
  return slight;
}

void confirm(run_pool& pool, const name_set& cases, std::size_t fewest_runs, const verdicts_of_case& judge,
             const policy& rules) {
  const auto wanting_more = [&](const name_set& among, std::size_t runs) {
    return pool.where(among, any_verdict(judge, [&](const judged& item) {
                        return (runs < fewest_runs && item.verdict.comparison) ||
                               wants_another_run(item.verdict, runs, rules);
                      }));
  };
  auto undiagnosed = cases;
  auto pending = cases;
  bool has_traced = false;
  for (std::size_t runs = 1; !pending.empty(); ++runs) {
    pending = wanting_more(pending, runs);
    if (!has_traced && runs >= fewest_runs && runs < runs_before_counting) {
      auto open = pool.where(cases, any_verdict(judge, is_slight_doubt));
      open.insert(pending.begin(), pending.end());
      has_traced = !trace_slight_doubts(pool, open, judge).empty();
    } else if (runs == runs_before_counting) {
      const auto open = pool.where(cases, any_verdict(judge, [](const judged& item) {
                                     return item.verdict.kind == outcome::inconclusive && wants_diagnosis(item);
                                   }));
      diagnose(pool, open, judge);
      for (const auto& name : open) undiagnosed.erase(name);
      pending.insert(open.begin(), open.end());  // a failure that counts have shown must still be confirmed
    }
    pending = wanting_more(pending, runs);
    pool.measure(pending);
  }
  diagnose(pool,
           pool.where(undiagnosed,
                      [&](const case_result& ended) {
                        return (ended.wants_counters && any_measurement(has_runs)(ended)) ||
                               any_verdict(judge, wants_diagnosis)(ended);
                      }),
           judge);
  patch(pool, cases, judge);
}

}  // namespace cugate::core

#include "gtest/confirmation.hpp"

#include <algorithm>

#include "comparison/judge.hpp"
#include "formats/inputs.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

result with_run_from(result so_far, const std::vector<result>& again) {
  auto same = std::find_if(again.begin(), again.end(), [&](const result& one) { return one.id == so_far.id; });
  if (same != again.end() && !same->runs.empty() && same->device == so_far.device) {
    result_set pooled;
    pooled.add(std::move(so_far));
    pooled.add(*same);
    return pooled.take().front();
  }
  const auto broken = std::find_if(again.begin(), again.end(), [](const result& one) { return !one.error.empty(); });
  if (so_far.error.empty()) {
    so_far.error = formatted("it could not be measured again in a fresh process: {}",
                             broken != again.end() ? broken->error : "there the test did not take this measurement");
  }
  return so_far;
}

}  // namespace

std::vector<judged> confirm(std::vector<result> results, const policy& rules, const judge_function& judge_one,
                            const std::function<std::vector<result>()>& measure_again) {
  for (std::size_t attempts = 1;; ++attempts) {
    std::vector<judged> items;
    std::transform(results.begin(), results.end(), std::back_inserter(items), judge_one);
    const auto wants_more = [&](const judged& item) { return wants_another_run(item.verdict, attempts, rules); };
    if (std::none_of(items.begin(), items.end(), wants_more)) return items;
    const auto again = measure_again();
    for (auto& so_far : results) so_far = with_run_from(std::move(so_far), again);
  }
}

}  // namespace cugate::core

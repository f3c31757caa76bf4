#include "comparison/quantities.hpp"

#include <set>

#include "comparison/compare.hpp"
#include "comparison/differences.hpp"
#include "comparison/reasons.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

std::set<quantity> judged_quantities(const std::vector<card_runs>& cards) {
  std::set<quantity> found;
  for (const auto& card : cards) {
    for (const auto& item : card.values) {
      if (item.first.traits().effect != effect::informs) found.insert(item.first);
    }
  }
  return found;
}

// How strongly a quantity beside the headline speaks. Hosts differ, so a time that is merely unsure, or better, says
// nothing.
int weight_of(const comparison& numbers, bool is_headline) {
  switch (numbers.kind) {
    case outcome::regressed:
      return 3;
    case outcome::inconclusive:
      return is_headline || numbers.change > numbers.tolerance ? 2 : 0;
    case outcome::improved:
      return is_headline || !numbers.of.is_timed() ? 1 : 0;
    default:
      return 0;
  }
}

void combine(verdict& decided) {
  int heaviest = weight_of(*decided.comparison, true);
  for (std::size_t i = 0; i < decided.others.size(); ++i) {
    const auto& numbers = decided.others[i];
    if (numbers.kind == outcome::regressed)
      decided.differences.push_back(title_of(numbers.of) + ' ' + step_text(numbers));
    if (!numbers.gating || weight_of(numbers, false) <= heaviest) continue;
    heaviest = weight_of(numbers, false);
    decided.decided_by = i;
  }
  const auto& numbers = decided.deciding();
  decided.kind = numbers.kind;
  decided.reason =
      decided.decided_by ? formatted("{}: {}", title_of(numbers.of), reason_for(numbers)) : reason_for(numbers);
}

}  // namespace

verdict judge_quantities(const result& measured, const std::vector<card_runs>& now, const baseline_suite& suite,
                         const policy& rules) {
  const auto& baseline = *suite.find(measured.id);
  verdict decided;
  for (const auto& of : judged_quantities(now)) {
    const auto before = level_in(baseline, of, measured);
    if (!before) continue;
    const auto found = estimate_against(*before, scores_of(now, of, before->scale), rules.evidence);
    const auto allowed = resolve_tolerance(rules, measured, suite, found.scale.value(found.reference), of);
    const bool is_headline = of == measured.headline;
    (is_headline ? decided.comparison.emplace() : decided.others.emplace_back()) =
        compare_with_baseline(found, of, allowed);
    if (is_headline && found.spread_assumed) {
      decided.notes.emplace_back("too few runs to know the spread between processes, so a cautious one is assumed");
    }
  }
  decided.differences = explaining_differences(baseline, measured);
  combine(decided);
  return decided;
}

}  // namespace cugate::core

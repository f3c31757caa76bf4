#include "core/comparison/work_evidence.hpp"

#include <algorithm>

#include "core/comparison/assumptions.hpp"
#include "core/comparison/compare.hpp"
#include "core/explanation/work.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

// Of the tolerance.
constexpr double slight_share = 0.75;

double instructions_in(const profile& seen) {
  double sum = 0;
  for (const auto& kernel : seen.kernels) sum += kernel.total(count::instructions);
  return sum;
}

double activities_in(const profile& seen) {
  double sum = 0;
  for (const char* kind : {"launches", "copies", "memsets"}) sum += value_in(seen.calls, kind).value_or(0);
  return sum;
}

// Of the kernels that take nine tenths of the time.
bool has_arguments(const profile& seen) {
  double known_us = 0, all_us = 0;
  for (const auto& kernel : seen.kernels) {
    all_us += kernel.time_us;
    if (kernel.given) known_us += kernel.time_us;
  }
  return known_us > 0.9 * all_us;
}

bool are_inputs_known(const profile& before, const profile& now) {
  return (has_counts(before) && has_counts(now)) || (has_arguments(before) && has_arguments(now));
}

// Whether the time is within reach of what the added work would cost. A card can lie twice the margin out.
bool time_follows(const comparison& numbers, const work_difference& work) {
  const double reach = numbers.high + (numbers.on_new_card ? numbers.high - numbers.change : 0);
  return work.change == work_change::more && numbers.low > 0 && work.added_us / numbers.reference <= reach;
}

// That cost is then a second estimate, and the same on any card.
double change_by_both(const comparison& numbers, const work_difference& work) {
  const double mean = (numbers.change + work.added_us / numbers.reference) / 2;
  return time_follows(numbers, work) ? std::max(numbers.change, mean) : numbers.change;
}

// Only the difference between cards keeps it from a pass, and no further run would narrow that.
bool takes_the_same_time(const comparison& numbers) {
  return numbers.kind == outcome::inconclusive && numbers.on_new_card &&
         numbers.change <= slight_share * numbers.tolerance &&
         numbers.high < std::min(2 * numbers.tolerance, assumed::odd_card_step);
}

}  // namespace

bool may_be_left_open(const comparison& numbers) {
  const bool is_slower =
      numbers.kind == outcome::regressed || numbers.suspect ||
      (numbers.kind == outcome::inconclusive && numbers.doubt != doubt::host && numbers.change > numbers.tolerance);
  return numbers.on_new_card && is_slower && numbers.change <= assumed::odd_card_step_of_same_work;
}

void leave_open_for_the_card(comparison& numbers, double least_change, const profile& before, const profile& now) {
  if (!may_be_left_open(numbers) || now.kernels.empty() || !are_inputs_known(before, now) ||
      compare_work(before, now) != work_change::same)
    return;
  numbers.kind = outcome::inconclusive;
  numbers.doubt = doubt::odd_card;
  numbers.within_card_noise = numbers.is_left_open = true;
  numbers.suspect = false;
  // Further runs can only bring it within its tolerance. Counts could still decide it, so it waits for them.
  const bool is_plain = least_change > numbers.tolerance && !has_counts(before);
  numbers.hopeless = numbers.runs >= (is_plain ? 2 : runs_before_counting);
}

std::optional<std::string> settle_by_work(comparison& numbers, const profile& before, const profile& now) {
  const bool may_be_the_card = numbers.on_new_card && numbers.kind == outcome::improved;
  if (numbers.kind != outcome::inconclusive && !may_be_the_card) return std::nullopt;
  const auto work = weigh_work(before, now);
  if (work.change == work_change::more && numbers.low > 0 && change_by_both(numbers, work) > numbers.tolerance) {
    numbers.kind = outcome::regressed;
    return "time alone would be in doubt, but the body also does more work";
  }
  const bool is_where_it_changed = numbers.low > 0 && numbers.change > numbers.tolerance &&
                                   work.changed_growth_us > 0.5 * (numbers.now - numbers.reference);
  if (work.change == work_change::other && numbers.within_card_noise &&
      (numbers.low > numbers.tolerance || is_where_it_changed)) {
    numbers.kind = outcome::regressed;
    return "an odd card could explain the time, but the body's kernels, arguments or calls changed too";
  }
  if (work.change != work_change::same) {
    const bool may_cost_more =
        time_follows(numbers, work) && work.added_us > slight_share * numbers.tolerance * numbers.reference;
    if (work.change == work_change::unknown || may_cost_more || !takes_the_same_time(numbers)) return std::nullopt;
    numbers.kind = outcome::pass;
    return "the body changed, and takes the same time as far as two cards can show";
  }
  // Without counts, the data could be asking the same code for more.
  const bool is_counted = has_counts(before) && has_counts(now);
  const bool small = numbers.change <= numbers.tolerance || (is_counted && numbers.within_card_noise);
  if (!are_inputs_known(before, now) || !small || numbers.change < -3 * assumed::odd_card_step - numbers.tolerance) {
    return std::nullopt;
  }
  numbers.kind = outcome::pass;
  return formatted("the same code {}, so the difference is {}",
                   is_counted ? "does the same work" : "has the same arguments",
                   numbers.on_new_card ? "the card's" : "noise");
}

bool can_be_settled(const baseline_entry& baseline) {
  return baseline.profile && !baseline.profile->kernels.empty() &&
         (has_counts(*baseline.profile) || has_arguments(*baseline.profile));
}

std::optional<std::string> why_idle(const comparison& time, const profile& before, const profile& now) {
  if (activities_in(before) > 0 && activities_in(now) == 0) return "it no longer launches a kernel, a copy or a memset";
  // No tuning saves 99% of the instructions; a kernel that returns at once does.
  const bool counted = has_counts(before) && has_counts(now) && !now.kernels.empty();
  if (!counted || time.kind != outcome::improved || instructions_in(now) > 0.01 * instructions_in(before))
    return std::nullopt;
  return formatted("its kernels execute {} instructions, where they executed {}", count_text(instructions_in(now)),
                   count_text(instructions_in(before)));
}

}  // namespace cugate::core

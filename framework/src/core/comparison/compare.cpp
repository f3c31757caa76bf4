#include "core/comparison/compare.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "support/text.hpp"

namespace cugate::core {
namespace {

constexpr double alpha = 0.05;
constexpr double default_percent = 2;
constexpr double gross_change = 0.5;
// Rounding must not fail an exact quantity that has no tolerance.
constexpr double least_tolerance = 1e-6;
// The fewest among which a disturbed one can be set aside.
constexpr std::size_t fewest_runs_on_a_card = 3;

// The least shift that is a regression. `bar` is the change that counts.
double failing_shift(const estimate& found, double bar, std::size_t runs) {
  const double margin = found.margin(alpha, runs);
  const double step = found.odd_card_shift > 0 ? assumed::unmistakable_step_on_new_card : assumed::unmistakable_step;
  const double doubtless = found.strict_margin(runs);
  const double least = found.scale.shift(bar) + margin;
  const double unmistakable = found.scale.shift(std::max(suspect_tolerances * bar, step)) + margin;
  if (doubtless <= unmistakable) return std::max(least, doubtless);
  return std::max(least, std::max(unmistakable, found.face_value_margin(runs)));
}

bool is_proven_slower(const estimate& found, double bar) {
  return found.shift > found.scale.shift(bar) && found.shift > failing_shift(found, bar, found.runs);
}

outcome outcome_of(const estimate& found, double bar, double margin) {
  const double threshold = found.scale.shift(bar);
  // Slow runs widen the interval, which must not excuse a slowdown that the others prove without them.
  if (is_proven_slower(found, bar) || (found.better_half && is_proven_slower(*found.better_half, bar)))
    return outcome::regressed;
  const double worst = found.shift + found.hidden_shift;
  if (-worst - margin > threshold && -worst > found.strict_margin(found.runs)) return outcome::improved;
  return worst + margin < threshold ? outcome::pass : outcome::inconclusive;
}

doubt doubt_of(const estimate& found, double bar, double margin) {
  const double threshold = found.scale.shift(bar);
  if (found.hidden_shift > 0 && found.shift + margin < threshold) return doubt::old_baseline;
  const bool by_cards =
      found.on_new_card && found.of_cards.value > 2 * (found.of_runs.value + found.of_reference.value);
  if (margin < threshold) return found.on_new_card ? doubt::odd_card : doubt::near_tolerance;
  if (by_cards) return doubt::unseen_card;
  return found.spread_assumed ? doubt::few_runs : doubt::noise;
}

comparison compare(const estimate& found, const resolved_tolerance& allowed, double bar) {
  const auto& scored = found.scale;
  const double margin = found.margin(alpha);
  comparison numbers;
  numbers.kind = outcome_of(found, bar, margin);
  numbers.reference = scored.value(found.reference);
  numbers.now = scored.value(found.reference + found.shift);
  numbers.change = scored.share(found.shift);
  numbers.low = scored.share(found.shift - margin);
  numbers.high = scored.share(found.shift + found.hidden_shift + margin);
  numbers.tolerance = allowed.share;
  numbers.tolerance_source = allowed.source;
  numbers.detectable = detectable_change(found, bar);
  numbers.runs = found.runs;
  if (const double of_cards = found.of_cards.value; of_cards > 0)
    numbers.card_share = of_cards / (of_cards + found.of_runs.value + found.of_reference.value);
  numbers.doubt = doubt_of(found, std::max(bar, allowed.share), margin);  // a limit's bar is zero
  numbers.within_card_noise = found.shift < found.odd_card_shift && found.odd_card_shift > 0;
  numbers.suspect = numbers.change > suspect_tolerances * allowed.share && !numbers.within_card_noise &&
                    found.is_beyond_recorded_spread();
  // No quirk of a process explains a gross step that dwarfs the spread, nor one in a quantity that never varies.
  const bool gross = scored.share(found.least_shift) > std::max(gross_change, suspect_tolerances * allowed.share) &&
                     found.dwarfs_recorded_spread(found.least_shift);
  numbers.runs_to_confirm = gross || margin == 0 ? 2 : confirming_runs;
  // The slow modes of a noisy machine lie far beyond any tolerance.
  const bool is_noisy = scored.share(found.margin(alpha, 1)) > std::max(allowed.share, default_percent / 100);
  if (is_noisy && !gross) numbers.runs_to_confirm = most_runs;
  // The baseline met a slow mode and does not count it as spread, so the runs must show that this is not that mode.
  if (found.baseline_was_disturbed) numbers.runs_to_confirm = most_runs;
  return numbers;
}

comparison compare_as_one(const estimate& found, const quantity& of, const resolved_tolerance& allowed) {
  const double bar = std::max(allowed.share, least_tolerance);
  auto numbers = compare(found, allowed, bar);
  numbers.of = of;
  numbers.on_new_card = found.on_new_card;
  // A tolerance of its own is wide enough to allow for a baseline of few runs.
  if (of.traits().percent && numbers.low > bar && found.shift > found.face_value_margin(found.runs))
    numbers.kind = outcome::regressed;
  // Only the part of the margin that no run can shrink makes a case hopeless.
  const double best_high = found.margin(alpha, 1000) + std::max(0.0, found.hidden_shift + std::min(found.shift, 0.0));
  const bool too_noisy = numbers.change < bar && found.runs >= 2 && best_high > found.scale.shift(bar);
  numbers.hopeless = too_noisy || (numbers.within_card_noise && numbers.low > bar && found.runs >= confirming_runs);
  return numbers;
}

// Among equals, all cards together come before any one, and then the slowest.
auto severity_of(const comparison& numbers) {
  const bool is_open = numbers.kind == outcome::inconclusive;
  return std::tuple(numbers.kind == outcome::regressed, is_open && numbers.suspect, is_open, numbers.card.empty(),
                    numbers.change);
}

resolved_tolerance own_tolerance(const quantity& of, const assertion& asked, double reference) {
  auto own = of.traits();
  if (!of.is_timed()) own.percent = std::max(*own.percent, asked.tolerance.percent.value_or(0));
  if (of.kind == quantity_kind::host_time) {
    if (asked.host_factor) own.percent = (*asked.host_factor - 1) * 100;
    own.absolute = asked.host_growth_us.value_or(own.absolute);
  }
  if (reference == 0) return {own.absolute, "its own"};
  return {std::max(*own.percent / 100, own.absolute / std::abs(reference)), "its own"};
}

}  // namespace

resolved_tolerance resolve_tolerance(const policy& rules, const description& measured, const baseline_suite& suite,
                                     double reference, const quantity& of) {
  if (of.traits().percent) return own_tolerance(of, measured.assertion, reference);
  if (reference == 0) return {0, "a baseline of zero"};
  const auto* entry = suite.find(measured.id);
  const std::array<std::pair<const char*, tolerance>, 5> levels = {{
      {"override", rules.tolerance},
      {"entry", entry != nullptr ? entry->by_hand.tolerance : tolerance{}},
      {"assertion", measured.assertion.tolerance},
      {"suite", suite.by_hand.tolerance},
      {"default", {default_percent, prior_for(measured, of).floor_us}},
  }};
  std::optional<resolved_tolerance> relative;
  std::optional<resolved_tolerance> absolute;
  for (const auto& [source, level] : levels) {
    if (!relative && level.percent) relative = {*level.percent / 100, source};
    if (!absolute && level.us) absolute = {*level.us / reference, formatted("{}, {} us", source, shortest(*level.us))};
  }
  return of.is_timed() && absolute->share > relative->share ? *absolute : *relative;
}

comparison compare_with_baseline(const estimate& found, const quantity& of, const resolved_tolerance& allowed) {
  auto worst = compare_as_one(found, of, allowed);
  for (const auto& card : found.by_card) {
    auto numbers = compare_as_one(card, of, allowed);
    // The worst of several looks bad by chance, and that of a card with few runs may have been disturbed.
    const double chance = alpha / static_cast<double>(found.by_card.size());
    if (numbers.change <= numbers.tolerance || card.shift <= card.margin(chance)) continue;
    if (card.runs < fewest_runs_on_a_card) {
      numbers.kind = outcome::inconclusive;
      numbers.suspect = false;
    }
    numbers.card = card.card;
    if (severity_of(numbers) > severity_of(worst)) worst = std::move(numbers);
  }
  return worst;
}

comparison compare_with_limit(const estimate& found, const resolved_tolerance& allowed) {
  auto numbers = compare(found, allowed, 0);
  if (numbers.kind == outcome::improved) numbers.kind = outcome::pass;
  return numbers;
}

double detectable_change(const estimate& found, double tolerance) {
  const auto runs = std::max(found.runs, confirming_runs);
  const double failing = failing_shift(found, tolerance, runs);
  // Noise that outweighs the tolerance is seldom normal, so the claim then leaves more room.
  const bool is_noisy =
      failing > found.scale.shift(std::max(suspect_tolerances * tolerance, assumed::unmistakable_step));
  return found.scale.share(failing + found.margin(is_noisy ? alpha / 5 : alpha, runs) + found.hidden_shift);
}

double detectable_work(const estimate& found, double tolerance) {
  const double margin = found.margin(alpha, std::max(found.runs, confirming_runs));
  return found.scale.share(std::max(found.scale.shift(tolerance), margin) + margin + found.hidden_shift);
}

double tolerance_to_pass(const estimate& found) { return found.scale.share(1.5 * found.margin(alpha, most_runs)); }

bool can_pass(const estimate& found, double tolerance) {
  return tolerance_to_pass(found) < std::max(tolerance, least_tolerance);
}

}  // namespace cugate::core

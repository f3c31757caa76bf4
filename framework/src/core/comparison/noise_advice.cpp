#include "core/comparison/noise_advice.hpp"

#include <algorithm>

#include "core/comparison/bus_part.hpp"
#include "core/comparison/compare.hpp"
#include "core/comparison/roles.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

using noise_problems = std::vector<noise_problem>;

std::string too_noisy_line(noise_problems noisy) {
  std::stable_sort(noisy.begin(), noisy.end(),
                   [](const auto& a, const auto& b) { return a.needed_tolerance > b.needed_tolerance; });
  const auto& worst = noisy.front();
  const bool lack_runs = std::any_of(noisy.begin(), noisy.end(), [](const auto& one) { return one.spread_assumed; });
  if (noisy.size() == 1) {
    return formatted(
        "{} is too noisy for its tolerance of {}, so it will often be inconclusive; {}, set its tolerance to {}, or "
        "make it advisory",
        worst.name, percent_text(worst.tolerance), lack_runs ? "record ten runs" : "give it more work",
        percent_text(worst.needed_tolerance));
  }
  return formatted(
      "{} measurements are too noisy for their tolerance, most of all {}. They will often be inconclusive, and a "
      "strict run fails if over half are; {}, set their tolerance to {}, or make them advisory",
      noisy.size(), worst.name, lack_runs ? "record ten runs" : "record on a quieter machine",
      percent_text(worst.needed_tolerance));
}

std::string too_few_runs_line(const noise_problems& short_of_runs) {
  const auto& first = short_of_runs.front();
  const auto others = short_of_runs.size() - 1;
  return formatted("{}{}: {} cannot show the spread, so a cautious one is assumed; record ten runs to sharpen it",
                   first.name, others > 0 ? formatted(" and {} more", others) : "", counted(first.runs, "run"));
}

}  // namespace

std::optional<noise_problem> noise_problem_of(const baseline_entry& entry, const baseline_suite& suite) {
  if (entry.assertion.advisory || entry.by_hand.advisory || entry.id.is_kernel()) return std::nullopt;
  const auto deciding = main_quantity(entry, entry.cards);
  const auto level = level_in(entry, deciding, entry).value();
  // With one card, the spread between cards is only a prior, and no reason to call the test noisy.
  const auto expected = estimate_in_advance(level, level.known.card.df > 0 ? "" : level.cards.front().card);
  noise_problem found{entry.name, resolve_tolerance({}, entry, suite, level.value(), deciding).share, 0,
                      entry.run_count(), expected.spread_assumed};
  if (!can_pass(expected, found.tolerance + bus_allowance(entry, deciding,
                                                          level.known.card.df > 0 ? "" : level.cards.front().card))) {
    found.needed_tolerance = round_to_digits(1.1 * tolerance_to_pass(expected), 2);
    return found;
  }
  return found.spread_assumed && found.runs < most_runs ? std::optional(found) : std::nullopt;
}

std::vector<std::string> noise_advice(const std::vector<noise_problem>& problems) {
  noise_problems noisy;
  noise_problems short_of_runs;
  for (const auto& one : problems) (one.needed_tolerance > 0 ? noisy : short_of_runs).push_back(one);
  std::vector<std::string> lines;
  if (!noisy.empty()) lines.push_back(too_noisy_line(std::move(noisy)));
  if (!short_of_runs.empty()) lines.push_back(too_few_runs_line(short_of_runs));
  return lines;
}

}  // namespace cugate::core

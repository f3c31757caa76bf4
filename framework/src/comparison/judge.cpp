#include "comparison/judge.hpp"

#include <algorithm>
#include <cmath>

#include "comparison/differences.hpp"
#include "statistics/summary.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

constexpr double alpha = 0.05;
// Fixed, so that a verdict does not depend on which other tests ran. With 200 tests and several looks at each, it keeps
// a suite's chance of a false failure under 1 in 100.
constexpr double strict_alpha = 2e-5;
constexpr double gross_slowdown = 0.5;
// An inconclusive estimate of more tolerances than this fails a strict run.
constexpr double suspect_tolerances = 3;
constexpr double default_host_factor = 2;
constexpr double default_host_growth_us = 50;
constexpr double notable_clock_change = 0.01;

verdict uncompared(outcome kind, std::string reason) {
  verdict found;
  found.kind = kind;
  found.reason = std::move(reason);
  return found;
}

// The least shift that is beyond doubt.
double strict_margin(const estimate& found, std::size_t runs) {
  return std::max(found.margin(strict_alpha, runs), found.on_new_card ? std::log1p(odd_card_step) : 0);
}

// `bar` is the slowdown that counts: the tolerance against a baseline, and zero against a limit.
verdict decide(const estimate& found, const resolved_tolerance& allowed, double bar) {
  const double margin = found.margin(alpha);
  const double threshold = std::log1p(bar);
  const bool beyond_doubt =
      std::abs(found.shift) - margin > threshold && std::abs(found.shift) > strict_margin(found, found.runs);

  verdict decided;
  if (beyond_doubt) {
    decided.kind = found.shift > 0 ? outcome::regressed : outcome::improved;
  } else {
    decided.kind = found.shift + margin < threshold ? outcome::pass : outcome::inconclusive;
  }
  auto& numbers = decided.comparison.emplace();
  numbers.reference_us = found.reference_us;
  numbers.now_us = found.reference_us * std::exp(found.shift);
  numbers.change = std::expm1(found.shift);
  numbers.low = std::expm1(found.shift - margin);
  numbers.high = std::expm1(found.shift + margin);
  numbers.tolerance = allowed.share;
  numbers.tolerance_source = allowed.source;
  numbers.detectable = detectable_slowdown(found, bar);
  numbers.runs = found.runs;
  numbers.gross = std::expm1(found.least_shift) > std::max(gross_slowdown, suspect_tolerances * allowed.share);
  // Only the part of the margin that no run can shrink makes a case hopeless.
  numbers.hopeless = bar > 0 && numbers.change < bar && found.runs >= 2 && found.margin(alpha, 1000) > threshold;
  if (found.spread_assumed && bar > 0) {
    decided.notes.emplace_back("too few runs to know the spread between processes, so a cautious one is assumed");
  }
  return decided;
}

// Clearly over the tolerance, and still no more than an odd card would explain.
bool may_be_the_card(const estimate& found, const comparison& numbers) {
  return found.on_new_card && numbers.low > numbers.tolerance && numbers.change < odd_card_step;
}

std::string reason_against_baseline(const verdict& decided, const estimate& found) {
  const auto& numbers = *decided.comparison;
  const auto allowed = percent_text(numbers.tolerance);
  switch (decided.kind) {
    case outcome::regressed:
      return formatted("{} slower, against a tolerance of {}", percent_text(numbers.change), allowed);
    case outcome::improved:
      return formatted("{} faster", percent_text(-numbers.change));
    case outcome::pass:
      return formatted("{}; a slowdown of {} would have been caught",
                       numbers.change < -numbers.tolerance ? "perhaps faster" : "within " + allowed,
                       percent_text(numbers.detectable));
    default:
      if (may_be_the_card(found, numbers)) {
        return formatted(
            "{} slower on a card that the baseline has not seen, and a card can differ by that much; cugate ab tells "
            "which it is, and cugate record --add adds the card",
            percent_text(numbers.change));
      }
      return formatted("too noisy to tell: the change lies between {} and {}, and the tolerance is {}",
                       change_text(numbers.low), change_text(numbers.high), allowed);
  }
}

template <class Field>
std::optional<double> typical(const std::vector<card_runs>& cards, Field field) {
  std::vector<double> values;
  for (const auto& card : cards) {
    if (card.*field) values.push_back(*(card.*field));
  }
  return values.empty() ? std::nullopt : std::optional(median(values));
}

// The gate kernel hides host time from events, so it is judged apart, and coarsely, since hosts differ.
void judge_host_time(verdict& decided, const assertion& asked, const baseline_entry& baseline,
                     const std::vector<run>& runs) {
  const auto before = typical(baseline.cards, &card_runs::host_us);
  const auto now = std::min_element(runs.begin(), runs.end(), [](const run& a, const run& b) {
                     return a.host_us < b.host_us;
                   })->host_us;
  if (!before || !now) return;
  const double limit = std::max(*before * asked.host_factor.value_or(default_host_factor),
                                *before + asked.host_growth_us.value_or(default_host_growth_us));
  if (*now <= limit) return;
  decided.differences.push_back(formatted("host time {} -> {}", duration_text(*before), duration_text(*now)));
  decided.comparison->gross |= *now > 2 * limit;
  if (decided.kind == outcome::regressed) return;
  decided.kind = outcome::regressed;
  decided.by_host_time = true;
  decided.reason = formatted("the call keeps the CPU for {}, up from {}", duration_text(*now), duration_text(*before));
}

verdict judge_runs(const result& measured, const std::vector<run>& runs, const baseline_suite& suite,
                   const policy& rules) {
  const auto prior = prior_for(measured);
  if (!measured.limit.empty()) {
    const auto found = estimate_against_limit(runs, prior);
    auto decided = decide(found, resolve_tolerance(rules, measured, suite, found.reference_us), 0);
    if (decided.kind == outcome::improved) decided.kind = outcome::pass;
    const char* claim = decided.kind == outcome::pass        ? "is "
                        : decided.kind == outcome::regressed ? "is not "
                                                             : "too close to tell whether it is ";
    decided.reason = claim + measured.limit;
    return decided;
  }

  const auto* baseline = suite.find(measured.id);
  if (baseline == nullptr) return uncompared(outcome::no_baseline, formatted("no baseline for {}", measured.device));
  if (const auto changes = incomparable_differences(*baseline, measured); !changes.empty()) {
    return uncompared(outcome::not_comparable, formatted("differs from its baseline: {}", join(changes, "; ")));
  }

  const auto found = estimate_against(*baseline, runs, prior, rules.interleaved);
  const auto allowed = resolve_tolerance(rules, measured, suite, found.reference_us);
  auto decided = decide(found, allowed, std::max(allowed.share, 1e-9));
  decided.reason = reason_against_baseline(decided, found);
  decided.comparison->hopeless |= found.runs >= confirming_runs && may_be_the_card(found, *decided.comparison);
  decided.differences = explaining_differences(*baseline, measured);
  judge_host_time(decided, measured.assertion, *baseline, runs);

  const auto clock_before = typical(baseline->cards, &card_runs::clock_mhz);
  const auto clock_now = typical(runs_by_card(runs), &card_runs::clock_mhz);
  if (clock_before && clock_now && std::abs(*clock_now / *clock_before - 1) > notable_clock_change) {
    decided.notes.push_back(
        formatted("the SM clock was {:.0f} MHz, against {:.0f} in the baseline", *clock_now, *clock_before));
  }
  return decided;
}

verdict judge_measured(const result& measured, const baseline_suite& suite, const policy& rules) {
  if (!measured.error.empty()) return uncompared(outcome::error, measured.error);
  if (!measured.skipped.empty()) return uncompared(outcome::skipped, measured.skipped);
  if (measured.runs.empty()) return uncompared(outcome::error, formatted("{}: there are no runs", measured.name));

  const auto is_quiet = [](const run& taken) { return !taken.busy; };
  const auto quiet = static_cast<std::size_t>(std::count_if(measured.runs.begin(), measured.runs.end(), is_quiet));
  const auto busy = measured.runs.size() - quiet;
  std::vector<run> quiet_runs;
  if (busy > 0) std::copy_if(measured.runs.begin(), measured.runs.end(), std::back_inserter(quiet_runs), is_quiet);
  auto decided = judge_runs(measured, quiet_runs.empty() ? measured.runs : quiet_runs, suite, rules);
  if (!decided.comparison) return decided;

  const bool suspect = decided.kind == outcome::regressed || decided.kind == outcome::inconclusive;
  const auto load =
      formatted("another process was using the GPU during {} of {}", busy, counted(measured.runs.size(), "run"));
  if (suspect && busy > 0 && quiet < std::max<std::size_t>(rules.runs_to_fail, 2)) {
    decided.kind = outcome::inconclusive;
    decided.reason = load;
    decided.comparison->hopeless = busy >= 3;
  } else if (decided.kind == outcome::regressed && quiet < rules.runs_to_fail) {
    decided.kind = outcome::inconclusive;
    decided.reason += ", but not confirmed in another process";
  } else if (busy > 0) {
    decided.notes.push_back(load);
  }
  return decided;
}

bool fails(const verdict& decided, const result& measured, const policy& rules) {
  if (decided.kind == outcome::error) return true;
  if (!decided.gating) return false;
  switch (decided.kind) {
    case outcome::regressed:
      return true;
    case outcome::inconclusive:
      return rules.strict && decided.comparison->change > suspect_tolerances * decided.comparison->tolerance;
    case outcome::no_baseline:
      return rules.strict && !rules.allow_new;
    case outcome::not_comparable:
      return rules.strict;
    case outcome::skipped:
      return rules.strict && measured.required;
    default:
      return false;
  }
}

}  // namespace

verdict judge(const result& measured, const baseline_suite& suite, const policy& rules) {
  auto decided = judge_measured(measured, suite, rules);
  decided.gating = !measured.assertion.advisory;
  decided.fails = fails(decided, measured, rules);
  return decided;
}

judged judge_against(result measured, const baseline_suite& suite, const policy& rules) {
  judged item{std::move(measured), std::nullopt, {}, ""};
  item.verdict = judge(item.result, suite, rules);
  if (const auto* baseline = suite.find(item.result.id)) item.baseline = *baseline;
  return item;
}

result unmeasured_result(const baseline_entry& entry, const std::string& device, const std::string& why) {
  result missing;
  missing.name = missing.test_case = entry.name;
  missing.id = entry.id;
  missing.assertion = entry.assertion;
  missing.device = device;
  missing.skipped = why;
  missing.required = true;
  return missing;
}

bool wants_another_run(const verdict& so_far, std::size_t attempts, const policy& rules) {
  if (attempts >= most_runs) return false;
  switch (so_far.kind) {
    case outcome::regressed:
      return so_far.comparison->runs < (so_far.comparison->gross || !so_far.gating ? 2 : confirming_runs);
    case outcome::improved:
      return attempts < (so_far.gating ? 3 : 2);
    case outcome::inconclusive:
      if (so_far.gating) return !so_far.comparison->hopeless;
      return attempts < 2 && so_far.comparison->low > so_far.comparison->tolerance;
    case outcome::no_baseline:
    case outcome::not_comparable:
      return rules.strict;  // whoever reads a CI log may own no such GPU, and can only accept what it measured
    default:
      return false;
  }
}

double detectable_slowdown(const estimate& found, double tolerance) {
  const auto runs = std::max(found.runs, confirming_runs);
  const double margin = found.margin(alpha, runs);
  return std::expm1(std::max(std::log1p(tolerance) + margin, strict_margin(found, runs)) + margin);
}

bool can_pass(const estimate& found, double tolerance) {
  return 1.5 * found.margin(alpha, most_runs) < std::log1p(tolerance);
}

void require_a_comparison(gate_report& report) {
  const auto compared = [](const judged& item) { return item.verdict.comparison.has_value(); };
  if (report.strict && std::none_of(report.results.begin(), report.results.end(), compared)) {
    report.problems.emplace_back("nothing was compared, and a strict run does not pass without evidence");
  }
}

}  // namespace cugate::core

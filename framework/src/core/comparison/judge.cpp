#include "core/comparison/judge.hpp"

#include <algorithm>
#include <cmath>

#include "core/comparison/causes.hpp"
#include "core/comparison/coverage.hpp"
#include "core/comparison/differences.hpp"
#include "core/comparison/kernel_rules.hpp"
#include "core/comparison/quantities.hpp"
#include "core/comparison/run_ids.hpp"
#include "core/comparison/slow_calls.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

constexpr double notable_clock_change = 0.01;

verdict uncompared(outcome kind, std::string reason) {
  verdict found;
  found.kind = kind;
  found.reason = std::move(reason);
  return found;
}

verdict judge_limit(const result& measured, const std::vector<run>& runs, const baseline_suite& suite,
                    const policy& rules) {
  const auto found = estimate_against_limit(measured, with_recurring_slow_calls(runs));
  const auto numbers =
      compare_with_limit(found, resolve_tolerance(rules, measured, suite, found.scale.value(found.reference)));
  const char* claim = numbers.kind == outcome::pass        ? "is "
                      : numbers.kind == outcome::regressed ? "is not "
                                                           : "too close to tell whether it is ";
  auto decided = uncompared(numbers.kind, claim + *measured.limit);
  decided.comparison = numbers;
  return decided;
}

void note_circumstances(verdict& decided, const baseline_entry& baseline, const result& measured,
                        const std::vector<card_runs>& now) {
  const auto clock_before = median_of(baseline.cards, quantity_kind::sm_clock);
  const auto clock_now = median_of(now, quantity_kind::sm_clock);
  if (clock_before && clock_now && std::abs(*clock_now / *clock_before - 1) > notable_clock_change) {
    decided.notes.push_back(
        formatted("the SM clock was {:.0f} MHz, against {:.0f} in the baseline", *clock_now, *clock_before));
  }
  if (const auto& card = decided.deciding().card; !card.empty())
    decided.notes.push_back(formatted("the figures are those of card {}, the worst of {}", card, now.size()));
  const auto& recorded_by = baseline.software.program;
  if (recorded_by && measured.software.program && recorded_by != measured.software.program) {
    decided.warnings.push_back(
        formatted("{} measured this, and {} its baseline; give each program its own baselines folder",
                  *measured.software.program, *recorded_by));
  }
}

bool gates_kernels_alone(const result& measured, const verdict& decided) {
  return measured.assertion.advisory && decided.has_parts_for(measured.assertion);
}

verdict judge_runs(const result& measured, const std::vector<run>& runs, const baseline_suite& suite,
                   const policy& rules) {
  if (measured.limit) return judge_limit(measured, runs, suite, rules);
  const auto* baseline = suite.find(measured.id);
  if (baseline == nullptr) return uncompared(outcome::no_baseline, formatted("no baseline for {}", measured.device));
  if (const auto changes = incomparable_differences(*baseline, measured); !changes.empty()) {
    return uncompared(outcome::not_comparable, formatted("differs from its baseline: {}", join(changes, "; ")));
  }
  const auto now = runs_by_card(runs);
  auto without_means = now;  // a stray sample moves a mean, so it has rules of its own
  for (auto& card : without_means) card.values.erase(quantity_kind::mean_time);
  auto decided = judge_quantities(measured, without_means, suite, rules);
  if (!gates_kernels_alone(measured, decided) || rules.gate_advisory)
    weigh_slow_calls(decided, *baseline, measured, now, rules.evidence);
  note_circumstances(decided, *baseline, measured, now);
  return decided;
}

// Runs on a busy card count only for a pass, and a live regression must be seen twice.
void weigh_disturbance(verdict& decided, std::size_t quiet, std::size_t busy, const policy& rules) {
  const bool suspect = decided.kind == outcome::regressed || decided.kind == outcome::inconclusive;
  const auto load = [&] {
    return formatted("another process was using the GPU during {} of {}", busy, counted(quiet + busy, "run"));
  };
  if (suspect && busy > 0 && quiet < 2) {
    decided.kind = outcome::inconclusive;
    decided.reason = load();
    decided.decided_by.reset();
    decided.comparison->hopeless = busy >= 3;
    decided.comparison->doubt = doubt::busy;
  } else if (decided.kind == outcome::regressed && quiet < 2 && rules.evidence == evidence::live) {
    decided.kind = outcome::inconclusive;
    decided.reason += ", but not confirmed in another process";
  } else if (busy > 0) {
    decided.notes.push_back(load());
  }
}

verdict judge_measured(const result& measured, const baseline_suite& suite, const policy& rules) {
  if (const auto* failure = measured.failure()) return uncompared(outcome::error, failure->why);
  if (const auto* skip = measured.skip()) return uncompared(outcome::skipped, skip->why);
  const auto& runs = measured.runs();
  if (runs.empty()) return uncompared(outcome::error, formatted("{}: there are no runs", measured.name));
  if (measured.id.is_kernel()) return judge_kernel(measured, suite);

  const auto quiet = quiet_runs(measured);
  auto decided = judge_runs(measured, quiet.empty() ? runs : quiet, suite, rules);
  if (!decided.comparison) return decided;
  weigh_disturbance(decided, quiet.size(), runs.size() - quiet.size(), rules);
  if (const auto* baseline = suite.find(measured.id);
      baseline != nullptr && is_the_baseline_itself(measured, *baseline)) {
    constexpr const char* why = "these are the runs that its baseline was recorded from, so nothing new was measured";
    if (rules.strict) return uncompared(outcome::error, why);
    decided.notes.emplace_back(why);
  }
  return decided;
}

// The trace that measures memory also times the device and each kernel, so those are missing with it.
bool lacks_its_trace(const baseline_entry& baseline, const result& measured) {
  const auto is_traced = [](const run& taken) { return taken.values.count(quantity_kind::peak_memory) != 0; };
  return median_of(baseline.cards, quantity_kind::peak_memory) &&
         std::none_of(measured.runs().begin(), measured.runs().end(), is_traced);
}

void weigh_unmeasured(verdict& decided, const baseline_entry& baseline, const result& measured, const policy& rules) {
  if (!decided.comparison || decided.kind == outcome::error || !lacks_its_trace(baseline, measured)) return;
  constexpr const char* what = "its baseline has memory and device times, which could not be measured";
  const bool was_to_gate = decided.gating || (measured.assertion.gates_a_part() && !baseline.by_hand.advisory);
  if (!rules.strict || !was_to_gate || (decided.gating && decided.kind == outcome::regressed)) {
    decided.notes.emplace_back(what);
    return;
  }
  decided.kind = outcome::error;
  decided.reason = formatted("{}; make CUPTI available here, or gate the time alone with cugate record --force", what);
}

bool fails(const verdict& decided, const result& measured, const policy& rules) {
  if (decided.kind == outcome::error) return true;
  if (!decided.gating) return false;
  switch (decided.kind) {
    case outcome::regressed:
      return true;
    case outcome::inconclusive:
      return rules.strict && decided.deciding().suspect;
    case outcome::no_baseline:
      return rules.strict && !rules.allow_new;
    case outcome::not_comparable:
      return rules.strict;
    case outcome::skipped:
      return (rules.strict || rules.complete) && measured.skip()->required;
    default:
      return false;
  }
}

}  // namespace

verdict judge(const result& measured, const baseline_suite& suite, const policy& rules) {
  auto decided = judge_measured(measured, suite, rules);
  const auto* baseline = baseline_for(measured, suite);
  const bool advisory = (measured.assertion.advisory && !gates_kernels_alone(measured, decided)) ||
                        (baseline != nullptr && baseline->by_hand.advisory);
  decided.gating = rules.gate_advisory || !advisory;
  if (baseline != nullptr) weigh_unmeasured(decided, *baseline, measured, rules);
  // Among kernels that have baselines, a new one is only listed.
  auto applied = rules;
  applied.allow_new |= measured.id.is_kernel() && (!suite.entries.empty() || measured.earlier);
  decided.fails = fails(decided, measured, applied);
  if (decided.fails && decided.kind == outcome::inconclusive)
    decided.reason += ". It fails a strict run, as it is over three tolerances and more than the baseline's runs vary";
  return decided;
}

judged judge_against(result measured, const baseline_suite& suite, const policy& rules) {
  judged item{std::move(measured), std::nullopt, {}, ""};
  item.verdict = judge(item.result, suite, rules);
  if (const auto* baseline = baseline_for(item.result, suite)) item.baseline = *baseline;
  // A profile is of typical calls, and would blame the wrong thing for rare ones.
  const bool by_slow_calls = item.verdict.comparison && item.verdict.deciding().of.kind == quantity_kind::mean_time;
  if (!item.result.id.is_kernel() && !by_slow_calls) add_causes(item, rules.evidence);
  return item;
}

bool wants_another_run(const verdict& so_far, std::size_t attempts, const policy& rules) {
  if (attempts >= most_runs) return false;
  switch (so_far.kind) {
    case outcome::regressed:
      return so_far.deciding().runs < (so_far.gating ? so_far.deciding().runs_to_confirm : 2);
    case outcome::improved:
      return attempts < (so_far.gating ? 3 : 2);
    case outcome::inconclusive:
      if (so_far.gating) return !so_far.deciding().hopeless;
      return attempts < 2 && so_far.deciding().low > so_far.deciding().tolerance;
    case outcome::no_baseline:
    case outcome::not_comparable:
      return rules.strict;  // whoever reads a CI log may own no such GPU, and can only accept what it measured
    default:
      return false;
  }
}

std::vector<judged> judge_missing(const baseline_suite& suite, const policy& rules,
                                  const std::function<std::optional<std::string>(const baseline_entry&)>& why_missing) {
  std::vector<judged> items;
  for (const auto& [id, entry] : suite.entries) {
    const auto why = why_missing(entry);
    if (!why) continue;
    result missing;
    missing.name = missing.test_case = entry.name;
    missing.id = id;
    missing.assertion = entry.assertion;
    missing.device = suite.device;
    missing.state = skipped{*why, true};
    items.push_back(judge_against(std::move(missing), suite, rules));
  }
  return items;
}

void require_a_comparison(gate_report& report) {
  if (report.strict && !report.compared_any()) report.problems.emplace_back(nothing_compared);
  if (!report.strict || report.is_shard) return;
  if (auto why = why_too_little_was_judged(report.results)) report.problems.push_back(std::move(*why));
}

}  // namespace cugate::core

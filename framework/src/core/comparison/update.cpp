#include "core/comparison/update.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/comparison/bus_part.hpp"
#include "core/comparison/differences.hpp"
#include "core/comparison/judge.hpp"
#include "core/comparison/kept_profile.hpp"
#include "core/comparison/kept_runs.hpp"
#include "core/comparison/kernel_rules.hpp"
#include "core/comparison/reasons.hpp"
#include "core/comparison/roles.hpp"
#include "core/comparison/run_ids.hpp"
#include "core/comparison/work_evidence.hpp"
#include "core/statistics/summary.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

// What replaced runs showed counts for no more than this, so that newer runs can outweigh it.
constexpr double most_inherited_df = 2 * assumed::enough_df;

// New runs set the level. They inherit only those parts of the spread that they are too few to show themselves.
spread inherited_spread(const baseline_entry& old, const baseline_entry& fresh) {
  const auto known = level_in(old).known;
  const auto own = level_in(fresh).own;
  const auto lacking = [](const variance& before, const variance& now, double enough) {
    const double df = now.df < enough ? std::min(before.df - now.df, most_inherited_df) : 0;
    return df > 0 && before.value < 1 ? variance{before.value, df} : variance{};
  };
  return {lacking(known.process, own.process, assumed::enough_df), lacking(known.card, own.card, known.card.df)};
}

// --force starts again. Only the cards that stay may tell of their own spread.
spread spread_left_by_force(baseline_entry old, const baseline_entry& fresh) {
  std::set<std::string> staying;
  for (const auto& card : fresh.cards) staying.insert(card.card);
  const auto gone = std::remove_if(old.cards.begin(), old.cards.end(),
                                   [&staying](const card_runs& card) { return staying.count(card.card) == 0; });
  if (gone == old.cards.begin()) return {};
  if (gone != old.cards.end()) old.earlier_spread = {};
  old.cards.erase(gone, old.cards.end());
  return {inherited_spread(old, fresh).process, {}};
}

bool moved(const verdict& decided, const update_request& request) {
  // An advisory measurement is one that moves by itself, so a sweep over all results leaves it alone.
  if (!decided.gating && !request.chosen) return false;
  if (decided.has_moved() || decided.fails) return true;
  return request.chosen && std::abs(decided.comparison->change) > decided.comparison->tolerance;
}

// Every change of an entry's runs ends here.
update commit(baseline_suite& suite, baseline_entry next, update done, consent given, const update_request& request) {
  auto& entry = suite.entries.at(next.id);
  const auto& was = entry.software.program;
  if (const auto& is = next.software.program; was && is && was != is) {
    const auto both = formatted("{} measured this, and {} its baseline", *is, *was);
    if (!request.force) {
      return {update_kind::refused,
              both + "; give each program its own baselines folder, or use --force if it was renamed"};
    }
    done.warnings.push_back(both);
  }
  next.by_hand = entry.by_hand;
  next.first_id = entry.first_id;
  auto checked = check_write({entry, suite.by_hand}, {next, suite.by_hand}, given);
  if (checked.refused && !request.force) {
    return {update_kind::refused,
            formatted("{}; with these runs {}. {} --force to write it all the same", done.detail,
                      loosening_text(*checked.refused), request.add ? "Leave out --add to replace it, or use" : "Use")};
  }
  done.loosened = std::move(checked.found);
  if (request.add && request.force) start_afresh(next);
  entry = std::move(next);
  return done;
}

// The step that an update's detail gives need not be told again.
update without_repeating(update done, const verdict& decided) {
  if (decided.kind != outcome::regressed) return done;
  const auto is_the_step = [&decided](const loosening& one) {
    return one.of == decided.deciding().of && one.now && !one.is_blunter();
  };
  auto& told = done.loosened;
  told.erase(std::remove_if(told.begin(), told.end(), is_the_step), told.end());
  return done;
}

update extend(baseline_suite& suite, const result& measured, const verdict& decided, const update_request& request) {
  auto next = *suite.find(measured.id);
  const auto unseen = runs_not_in(next, latest_runs(quiet_runs(measured)));
  if (unseen.empty()) return {update_kind::unchanged, ""};
  add_runs(next, unseen);
  shorten_long_step(next);
  if (measured.software.program) next.software.program = measured.software.program;
  update done{update_kind::extended, step_text(*decided.comparison)};
  if (decided.has_moved() && decided.deciding().on_new_card) {
    done.warnings.emplace_back("this step counts as a difference between cards, which blunts the gate on unseen ones");
  }
  return commit(suite, std::move(next), std::move(done), consent::more_runs, request);
}

update replace(baseline_suite& suite, baseline_entry fresh, const verdict& decided, const update_request& request) {
  const auto& entry = *suite.find(fresh.id);
  for (auto& card : fresh.cards) card.accepted = decided.has_moved() || decided.fails;
  update done{update_kind::replaced, decided.reason};
  // Nothing of another setup carries over, and the reason says what differs.
  if (!decided.comparison) return commit(suite, std::move(fresh), std::move(done), consent::everything, request);

  if (fresh.profile && entry.profile && !request.force) keep_what_has_not_changed(*fresh.profile, *entry.profile);
  const auto& numbers = decided.deciding();
  done.detail = (decided.decided_by ? title_of(numbers.of) + ' ' : "") + step_text(numbers);
  fresh.earlier_spread = request.force ? spread_left_by_force(entry, fresh) : inherited_spread(entry, fresh);
  if (fresh.run_count() == 1 && entry.run_count() > 1 && fresh.headline.is_timed()) {
    done.warnings.push_back(
        formatted("one run replaces {}, and may have been lucky; confirm it with more runs", entry.run_count()));
  }
  for (const auto& change : assertion_differences(entry.assertion, fresh.assertion)) done.detail += ", " + change;
  return without_repeating(commit(suite, std::move(fresh), std::move(done), consent::new_level, request), decided);
}

// A kernel's values are exact, so any change is real, and there are no runs to add.
update replace_kernel(baseline_suite& suite, const result& measured, baseline_entry fresh,
                      const update_request& request) {
  const auto item = judge_against(measured, suite, {});
  const auto& decided = item.verdict;
  if (decided.kind == outcome::error) return {update_kind::refused, decided.reason};
  // Another compiler's entry is replaced as its own would be.
  const bool is_inherited = suite.entries.try_emplace(measured.id, item.baseline.value()).second;
  if (!is_inherited && (request.add || !(is_stale_kernel(item) || request.force))) return {update_kind::unchanged, ""};
  const bool differs = !decided.differences.empty();
  update done{is_inherited ? update_kind::created
              : differs    ? update_kind::replaced
                           : update_kind::annotated,
              differs ? decided.differences.front() : decided.reason};
  done.warnings = decided.warnings;
  if (!differs && fresh.reason.empty()) fresh.reason = item.baseline->reason;
  return without_repeating(commit(suite, std::move(fresh), std::move(done), consent::new_level, request), decided);
}

}  // namespace

std::optional<std::string> why_refused(const result& measured) {
  if (const auto* failure = measured.failure()) return failure->why;
  if (measured.setup.debug_build) return "a debug build; configure with -DCMAKE_BUILD_TYPE=Release";
  const auto& runs = measured.runs();
  if (runs.empty()) return "there are no runs";
  if (std::all_of(runs.begin(), runs.end(), [](const run& taken) { return taken.busy; })) {
    return "the GPU was busy with another process; measure when it is idle";
  }
  return std::nullopt;
}

baseline_entry entry_from(const result& measured) {
  baseline_entry entry;
  static_cast<description&>(entry) = measured;
  entry.cards = stored_runs(quiet_runs(measured), measured.headline);
  shorten_long_step(entry);
  return entry;
}

update apply_result(baseline_suite& suite, const result& measured, const update_request& request) {
  if (const auto why = why_refused(measured)) return {update_kind::refused, *why};
  auto fresh = entry_from(measured);
  fresh.reason = request.reason;
  fresh.date = request.date;
  if (baseline_for(measured, suite) == nullptr) {
    const auto level = value_text(fresh.headline, level_in(fresh).value());
    suite.entries[measured.id] = std::move(fresh);
    return {update_kind::created, level};
  }

  if (measured.id.is_kernel()) return replace_kernel(suite, measured, std::move(fresh), request);
  auto& entry = suite.entries.at(measured.id);
  const bool comparable = incomparable_differences(entry, measured).empty();
  const auto unseen = comparable ? runs_not_in(entry, quiet_runs(measured)) : quiet_runs(measured);
  auto as_in_ci = request.rules;
  as_in_ci.strict = !unseen.empty();
  const auto decided = judge(measured, suite, as_in_ci);
  if (decided.kind == outcome::error && !request.force) return {update_kind::refused, decided.reason};
  if (request.add && !decided.comparison)
    return {update_kind::refused, decided.reason + "; leave out --add to replace it"};
  if (request.add && !unseen.empty()) return extend(suite, measured, decided, request);
  // Runs that it holds already may be forced on it, to be rid of the others.
  const bool starts_again = !request.add && (!entry.has_the_runs_of(fresh) || entry.earlier_spread.card.df > 0);
  if (!comparable || (request.force ? starts_again : !unseen.empty() && moved(decided, request))) {
    return replace(suite, std::move(fresh), decided, request);
  }
  if (!(entry.assertion == measured.assertion)) {
    const auto changes = assertion_differences(entry.assertion, measured.assertion);
    entry.assertion = measured.assertion;
    return {update_kind::annotated, join(changes, ", ")};
  }
  const bool held_back = decided.has_moved() && !decided.gating;
  return {update_kind::unchanged,
          held_back ? step_text(decided.deciding()) + "; advisory, so it moves only when chosen by name" : ""};
}

sensitivity sensitivity_of(const baseline_entry& entry, const baseline_suite& suite) {
  const auto deciding = main_quantity(entry, entry.cards);
  const auto level = level_in(entry, deciding, entry).value();
  const auto on_known = estimate_in_advance(level, level.cards.front().card);
  const auto on_new = estimate_in_advance(level, "");
  const double allowed = resolve_tolerance({}, entry, suite, level.value(), deciding).share;
  const auto detectable = can_be_settled(entry) ? detectable_work : detectable_change;
  return {detectable(on_known, allowed + bus_allowance(entry, deciding, level.cards.front().card)),
          detectable(on_new, allowed + bus_allowance(entry, deciding, "")), level.value() == 0, level.set_aside()};
}

}  // namespace cugate::core

#include "comparison/update.hpp"

#include <algorithm>
#include <cmath>

#include "comparison/differences.hpp"
#include "comparison/judge.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

// What replaced runs showed counts for no more than this, so that newer runs can outweigh it.
constexpr double most_inherited_df = 2 * enough_df;

std::string why_refused(const result& measured) {
  if (!measured.error.empty()) return measured.error;
  if (value_or(measured.setup, "build") == "debug") return "a debug build; configure with -DCMAKE_BUILD_TYPE=Release";
  if (std::all_of(measured.runs.begin(), measured.runs.end(), [](const run& taken) { return taken.busy; })) {
    return measured.runs.empty() ? "there are no runs"
                                 : "the GPU was busy with another process; measure when it is idle";
  }
  return "";
}

// An entry keeps no run's name, so runs are known again by their times. A single time repeats by chance, so it takes
// all of one side's in a row.
void drop_known_runs(card_runs& added, const std::vector<double>& known) {
  auto& times = added.times_us;
  if (std::search(known.begin(), known.end(), times.begin(), times.end()) != known.end()) return times.clear();
  const auto at = std::search(times.begin(), times.end(), known.begin(), known.end());
  if (at != times.end()) times.erase(at, at + static_cast<std::ptrdiff_t>(known.size()));
}

std::vector<card_runs> runs_not_in(const baseline_entry& entry, std::vector<card_runs> cards) {
  std::vector<card_runs> unseen;
  for (auto& added : cards) {
    for (const auto& card : entry.cards) {
      if (card.card == added.card) drop_known_runs(added, card.times_us);
    }
    if (!added.times_us.empty()) unseen.push_back(std::move(added));
  }
  return unseen;
}

void add_runs(baseline_entry& entry, const std::vector<card_runs>& cards) {
  for (const auto& added : cards) {
    const auto at = std::find_if(entry.cards.begin(), entry.cards.end(),
                                 [&added](const card_runs& card) { return card.card >= added.card; });
    if (at != entry.cards.end() && at->card == added.card) {
      at->times_us.insert(at->times_us.end(), added.times_us.begin(), added.times_us.end());
    } else {
      entry.cards.insert(at, added);
    }
  }
}

// New runs set the level. They inherit only those parts of the spread that they are too few to show themselves.
spread inherited_spread(const baseline_entry& old, const baseline_entry& fresh) {
  const auto known = known_spread(old);
  const auto own = spread_of(fresh.cards);
  const auto lacking = [](const variance& before, const variance& now, double enough) {
    const double df = now.df < enough ? std::min(before.df - now.df, most_inherited_df) : 0;
    return df > 0 ? variance{before.value, df} : variance{};
  };
  return {lacking(known.process, own.process, enough_df), lacking(known.card, own.card, known.card.df)};
}

bool moved(const verdict& decided, const update_request& request) {
  // An advisory measurement is one that moves by itself, so a sweep over all results leaves it alone.
  if (!decided.gating && !request.chosen) return false;
  if (decided.has_moved() || decided.fails) return true;
  return request.chosen && std::abs(decided.comparison->change) > decided.comparison->tolerance;
}

std::string step_text(const comparison& numbers) {
  return formatted("{} -> {} ({})", duration_text(numbers.reference_us), duration_text(numbers.now_us),
                   change_text(numbers.change));
}

}  // namespace

baseline_entry entry_from(const result& measured) {
  baseline_entry entry;
  static_cast<description&>(entry) = measured;
  std::vector<run> quiet;
  std::copy_if(measured.runs.begin(), measured.runs.end(), std::back_inserter(quiet),
               [](const run& taken) { return !taken.busy; });
  entry.cards = runs_by_card(quiet);
  for (auto& card : entry.cards) {
    for (auto& time : card.times_us) time = round_to_digits(time, 6);
    if (card.host_us) card.host_us = round_to_digits(*card.host_us, 3);
    if (card.clock_mhz) card.clock_mhz = std::round(*card.clock_mhz);
  }
  return entry;
}

update apply_result(baseline_suite& suite, const result& measured, const update_request& request) {
  if (const auto why = why_refused(measured); !why.empty()) return {update_kind::refused, why};
  auto fresh = entry_from(measured);
  fresh.reason = request.reason;
  fresh.date = request.date;
  if (suite.find(measured.id) == nullptr) {
    const auto level = duration_text(level_us(fresh.cards));
    suite.entries[measured.id] = std::move(fresh);
    return {update_kind::created, level};
  }

  auto& entry = suite.entries.at(measured.id);
  policy as_in_ci;
  as_in_ci.strict = true;
  const auto decided = judge(measured, suite, as_in_ci);
  const auto detail = decided.comparison ? step_text(*decided.comparison) : decided.reason;
  const auto unseen = runs_not_in(entry, fresh.cards);
  if (request.add && !decided.comparison)
    return {update_kind::refused, formatted("{}; leave out --add to replace it", detail)};
  if (request.add && !unseen.empty()) {
    add_runs(entry, unseen);
    return {
        update_kind::extended,
        formatted("{}{}", detail, decided.has_moved() ? "; this step now counts as spread, and widens the band" : "")};
  }
  if (!decided.comparison || (!unseen.empty() && (request.force || moved(decided, request)))) {
    if (decided.comparison) fresh.earlier_spread = inherited_spread(entry, fresh);
    fresh.tolerance = entry.tolerance;
    fresh.note = entry.note;
    entry = std::move(fresh);
    return {update_kind::replaced, detail};
  }
  if (!(entry.assertion == measured.assertion)) {
    const auto changes = assertion_differences(entry.assertion, measured.assertion);
    entry.assertion = measured.assertion;
    return {update_kind::annotated, join(changes, ", ")};
  }
  return {update_kind::unchanged,
          decided.has_moved() ? formatted("{}; advisory, so it moves only when chosen by name", detail) : ""};
}

sensitivity sensitivity_of(const baseline_entry& entry, const baseline_suite& suite) {
  const auto on_known = estimate_in_advance(entry, false);
  const auto on_new = estimate_in_advance(entry, true);
  const double allowed = resolve_tolerance({}, entry, suite, on_new.reference_us).share;
  sensitivity found{detectable_slowdown(on_known, allowed), detectable_slowdown(on_new, allowed), ""};
  if (entry.assertion.advisory) return found;

  // With one card, the spread between cards is only a prior, and no reason to call the test noisy.
  const auto& expected = known_spread(entry).card.df > 0 ? on_new : on_known;
  if (!can_pass(expected, allowed)) {
    double needed = std::max(allowed, 0.001);
    while (!can_pass(expected, needed)) needed *= 1.1;
    found.warning = formatted(
        "too noisy for its tolerance of {}, so it will often be inconclusive; {}set its tolerance to {}, or make it "
        "advisory",
        percent_text(allowed), on_known.spread_assumed ? "record ten runs, " : "give it more work, ",
        percent_text(needed * 1.05));
  } else if (on_known.spread_assumed) {
    found.warning = formatted("{} cannot show the spread, so a cautious one is assumed; record ten runs to sharpen it",
                              counted(entry.run_count(), "run"));
  }
  return found;
}

}  // namespace cugate::core

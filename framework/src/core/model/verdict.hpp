#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "core/model/baseline.hpp"
#include "core/model/result.hpp"

namespace cugate::core {

enum class outcome { pass, regressed, improved, inconclusive, no_baseline, not_comparable, skipped, error };

constexpr std::array<const char*, 8> outcome_names = {"pass",        "regressed",      "improved", "inconclusive",
                                                      "no_baseline", "not_comparable", "skipped",  "error"};

inline const char* name_of(outcome kind) { return outcome_names.at(static_cast<std::size_t>(kind)); }

/// What keeps an inconclusive comparison from a verdict.
enum class doubt {
  noise,           // between processes
  few_runs,        // the spread between processes is assumed, and cautiously
  near_tolerance,  // it is known well, and lies too close to call
  odd_card,        // the same on a card that the baseline has not seen
  unseen_card,     // cards or machines differ by more than the tolerance
  busy,            // another process was using the GPU
  host,            // the host may be slower, faster or busier, or the code slower
  old_baseline,    // it lacks something that today's have
};

/// One quantity against its baseline or its limit. Changes are shares of the reference, and positive when they are for
/// the worse: 0.05 is 5% slower. Where the reference is zero, they are in the quantity's unit.
struct comparison {
  quantity of;
  outcome kind = outcome::inconclusive;
  bool gating = true;
  double reference = 0;
  double now = 0;
  double change = 0;
  double low = 0;  // one-sided 95% bounds
  double high = 0;
  double tolerance = 0;
  std::string tolerance_source;
  double detectable = 0;            // the smallest change that fails 19 times in 20
  std::size_t runs = 0;             // those that counted
  std::size_t runs_to_confirm = 0;  // a live regression takes this many
  bool hopeless = false;            // more runs would not decide it
  double card_share = 0;            // of the variance of the change, the part that comes from the card and the day
  bool on_new_card = false;
  bool within_card_noise = false;  // on an unseen card, and no more than an odd card explains
  bool is_left_open = false;       // for that card, since the work is the same
  bool suspect = false;  // too far beyond its tolerance and its baseline's spread to pass a strict run unproven
  core::doubt doubt = doubt::noise;
  std::string card;  // if it is of the worst card alone, of several
};

struct verdict {
  outcome kind = outcome::error;
  std::string reason;
  bool gating = true;                          // not advisory
  bool fails = false;                          // fails the gate, in the mode in which it was judged
  std::optional<core::comparison> comparison;  // of the headline quantity
  std::vector<core::comparison> others;        // of the other quantities that both sides have
  std::optional<std::size_t> decided_by;       // the one of `others` that gave the verdict, if one did
  std::vector<std::string> differences;        // kernels, calls and software against the baseline
  std::vector<std::string> notes;
  std::vector<std::string> warnings;   // notes that deserve a look even if it passed
  bool too_good = false;               // so much faster that the body may have lost some of its work
  std::vector<std::string> where;      // the parts of the call that account for a regression
  std::vector<cause> causes;           // the likeliest first
  std::vector<source_range> edited{};  // in the guilty kernels, since the baseline's commit
  std::vector<account_row> account;

  /// Only where there is a comparison.
  const core::comparison& deciding() const { return decided_by ? others.at(*decided_by) : comparison.value(); }
  /// Whether it holds a kernel or a range that `asked` gates alone.
  bool has_parts_for(const assertion& asked) const {
    return std::any_of(others.begin(), others.end(), [&asked](const auto& it) { return asked.gates_alone(it.of); });
  }
  bool is_proven() const { return kind == outcome::pass || kind == outcome::improved; }
  bool is_left_open() const { return kind == outcome::inconclusive && comparison && deciding().is_left_open; }
  bool has_moved() const { return kind == outcome::regressed || kind == outcome::improved; }
};

/// All that is shown and stored about a measurement.
struct judged {
  core::result result;
  std::optional<baseline_entry> baseline;
  core::verdict verdict;
  std::string accept;            // a command, where accepting makes sense
  std::string accept_passing{};  // of a kernel: the command for all of its check that do not fail
  std::string record_new{};  // without a baseline: the command that records the new tests which a further -R chooses
  std::string trace{};       // the file that holds one call of a failure, for Perfetto
};

/// A whole run of the gate.
struct gate_report {
  std::vector<judged> results;
  bool strict = false;
  bool is_shard = false;                      // a part of a run, which a later check merges with the others
  std::vector<std::string> problems;          // failures that belong to no measurement
  std::vector<std::string> baseline_changes;  // against the target branch

  bool holds() const {
    return problems.empty() &&
           std::none_of(results.begin(), results.end(), [](const judged& item) { return item.verdict.fails; });
  }
  bool compared_any() const {
    return std::any_of(results.begin(), results.end(), [](const judged& item) { return item.verdict.comparison; });
  }
};

}  // namespace cugate::core

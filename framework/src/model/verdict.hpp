#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "model/baseline.hpp"
#include "model/result.hpp"

namespace cugate::core {

enum class outcome { pass, regressed, improved, inconclusive, no_baseline, not_comparable, skipped, error };

constexpr std::array<const char*, 8> outcome_names = {"pass",        "regressed",      "improved", "inconclusive",
                                                      "no_baseline", "not_comparable", "skipped",  "error"};

inline const char* name_of(outcome kind) { return outcome_names.at(static_cast<std::size_t>(kind)); }

/// Changes are shares of the reference: 0.05 is 5% slower.
struct comparison {
  double reference_us = 0;  // the baseline, or the limit
  double now_us = 0;
  double change = 0;
  double low = 0;  // one-sided 95% bounds
  double high = 0;
  double tolerance = 0;
  std::string tolerance_source;
  double detectable = 0;  // the smallest slowdown that fails 19 times in 20
  std::size_t runs = 0;   // those that counted
  bool gross = false;     // so far out that no quirk of a process explains it
  bool hopeless = false;  // more runs would not decide it
};

struct verdict {
  outcome kind = outcome::error;
  std::string reason;
  bool gating = true;  // not advisory
  bool fails = false;  // fails the gate, in the mode in which it was judged
  std::optional<core::comparison> comparison;
  std::vector<std::string> differences;  // kernels, calls and software against the baseline
  std::vector<std::string> notes;
  bool by_host_time = false;  // it regressed in the CPU time of the call alone

  bool is_proven() const { return kind == outcome::pass || kind == outcome::improved; }
  bool has_moved() const { return kind == outcome::regressed || kind == outcome::improved; }
};

/// All that is shown and stored about a measurement.
struct judged {
  core::result result;
  std::optional<baseline_entry> baseline;
  core::verdict verdict;
  std::string accept;  // a command, where accepting makes sense
};

/// A whole run of the gate.
struct gate_report {
  std::vector<judged> results;
  bool strict = false;
  std::vector<std::string> problems;          // failures that belong to no measurement
  std::vector<std::string> baseline_changes;  // against the target branch

  bool holds() const {
    for (const auto& item : results) {
      if (item.verdict.fails) return false;
    }
    return problems.empty();
  }
};

}  // namespace cugate::core

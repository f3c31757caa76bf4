// One quantity against its baseline or its limit.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "core/comparison/estimate.hpp"
#include "core/model/verdict.hpp"

namespace cugate::core {

/// The most processes that one test case gets, and the number that a baseline gets by default.
constexpr std::size_t most_runs = 10;
/// A live regression that is not gross needs this many. Processes can fall into a slow mode that a baseline's ten runs
/// all missed; whatever its frequency, six in a row then do so less than 3 times in 100,000.
constexpr std::size_t confirming_runs = 6;
/// Counting costs as much as three runs, and often saves the rest.
constexpr std::size_t runs_before_counting = 3;
/// An estimate of more tolerances than this is too bad to let through a strict run unproven, unless the baseline's
/// own spread explains it.
constexpr double suspect_tolerances = 3;

struct resolved_tolerance {
  double share = 0;
  std::string source;
};

/// Each part comes from the first that sets it: the override, the entry, the assertion, the suite, the default.
resolved_tolerance resolve_tolerance(const policy& rules, const description& measured, const baseline_suite& suite,
                                     double reference, const quantity& of = {});

/// Of all cards together, or of one card if that is worse: seven good cards do not excuse the eighth.
comparison compare_with_baseline(const estimate& found, const quantity& of, const resolved_tolerance& allowed);
comparison compare_with_limit(const estimate& found, const resolved_tolerance& allowed);

/// The smallest change for the worse, as a share, that fails 19 times in 20.
double detectable_change(const estimate& found, double tolerance);
/// The same for a change that comes from more work, where counts can show that.
double detectable_work(const estimate& found, double tolerance);
/// The least tolerance under which unchanged code can be expected to reach `pass` within the cap on runs.
double tolerance_to_pass(const estimate& found);
bool can_pass(const estimate& found, double tolerance);

}  // namespace cugate::core

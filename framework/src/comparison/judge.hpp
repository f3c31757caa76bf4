// (baseline, runs, policy) -> verdict. Pure: the test binaries and the tool both come through here.
#pragma once

#include <cstddef>

#include "comparison/estimate.hpp"
#include "comparison/policy.hpp"
#include "model/verdict.hpp"

namespace cugate::core {

/// The most processes that one test case gets, and the number that a baseline gets by default.
constexpr std::size_t most_runs = 10;
/// A live regression that is not gross needs this many. Processes can fall into a slow mode that a baseline's ten runs
/// all missed; whatever its frequency, six in a row then do so less than 3 times in 100,000.
constexpr std::size_t confirming_runs = 6;

verdict judge(const result& measured, const baseline_suite& suite, const policy& rules);

/// The verdict together with what it was made from.
judged judge_against(result measured, const baseline_suite& suite, const policy& rules);

/// Stands for a baseline entry that nothing measured. It fails a strict run.
result unmeasured_result(const baseline_entry& entry, const std::string& device, const std::string& why);

/// Whether a measurement that has had `attempts` processes should get another.
bool wants_another_run(const verdict& so_far, std::size_t attempts, const policy& rules);

/// The smallest slowdown, as a share, that fails 19 times in 20.
double detectable_slowdown(const estimate& found, double tolerance);

/// Whether unchanged code can be expected to reach `pass` within the cap on runs.
bool can_pass(const estimate& found, double tolerance);

/// Adds the problem of a strict run in which nothing was compared.
void require_a_comparison(gate_report& report);

}  // namespace cugate::core

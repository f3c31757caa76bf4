// A pull request can loosen its own gate. These say how, for the reviewer.
#pragma once

#include <string>
#include <vector>

#include "commands.hpp"
#include "comparison/policy.hpp"
#include "model/verdict.hpp"

namespace cugate::cli {

/// Every entry and tolerance in `baselines` that differs from the git revision `against`, a line each.
std::vector<std::string> baseline_changes(const fs::path& baselines, const std::string& against);

/// Adds what is tolerated outside the baselines: by the tests' source, and by the run's settings.
void add_policy_changes(core::gate_report& report, const core::policy& rules);

}  // namespace cugate::cli

// A pull request can loosen its own gate. This says how, for the reviewer.
#pragma once

#include <set>
#include <string>

#include "commands.hpp"
#include "model/verdict.hpp"

namespace cugate::cli {

/// Adds a line for every entry and tolerance in the baseline `folders` that differs from the revision `given.against`,
/// and for what is tolerated outside them: by the tests' source, and by the run's settings.
void add_branch_changes(core::gate_report& report, const std::set<std::string>& folders, const core::settings& given);

}  // namespace cugate::cli

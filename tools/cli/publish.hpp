#pragma once

#include "commands.hpp"
#include "comparison/policy.hpp"
#include "model/verdict.hpp"

namespace cugate::cli {

/// The environment's policy, with `tolerance` overriding if it is given.
core::policy policy_with(const std::string& tolerance);

/// Prints the summary and writes the files that `output` asks for. Returns the gate's exit status.
int publish(const core::gate_report& report, const output_options& output);

}  // namespace cugate::cli

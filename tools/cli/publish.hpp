#pragma once

#include "commands.hpp"
#include "core/model/verdict.hpp"

namespace cugate::cli {

/// With the option --tolerance in place of the variable, if it is given.
core::settings with_tolerance(core::settings given, const std::string& tolerance);

/// Writes a trace of each failure, and removes those of the last time.
core::gate_report with_traces(core::gate_report report, const output_options& output);

/// Prints the summary and writes the files that `output` asks for. Returns the gate's exit status.
int publish(const core::gate_report& report, const output_options& output);

}  // namespace cugate::cli

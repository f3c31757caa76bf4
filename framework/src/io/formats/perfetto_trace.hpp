// One call of a measurement that failed, in Chrome's trace format, which Perfetto opens.
#pragma once

#include "core/model/verdict.hpp"
#include "support/files.hpp"

namespace cugate::core {

/// Not .json, so that nothing takes a trace for results.
constexpr const char* trace_extension = ".trace";

/// Whether it failed or regressed, and one of its calls was traced.
bool leaves_a_trace(const judged& item);

/// Only for one that leaves a trace.
void write_trace(const fs::path& path, const judged& item);

/// Writes its trace into `folder`, if it leaves one, and names that in `item`.
void leave_trace(const fs::path& folder, judged& item);

/// Gives `folder` the traces of this report in place of any earlier ones, and names each in its result. With no
/// folder there are none.
void replace_traces(const fs::path& folder, gate_report& report);

}  // namespace cugate::core

// Evidence about a body, from passes that no event times. Each function throws cugate::error where CUPTI is missing, in
// use by a profiler, or denied by the driver.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "measure/backend/inspection.hpp"
#include "measure/sampling/recorder.hpp"

namespace cugate::core {

struct body_pass {
  std::function<void()> prepare;          // the reset and the flush; returns with the device idle
  std::function<void()> call;             // does not wait
  std::function<void()> reset = prepare;  // the same without the flush
  std::function<void(recorder::listener)> listen = [](const auto& /*hear*/) {};  // to the body's stopwatch
};

/// Needs no permission, and may run between timings. It stops as soon as it can, unless the trace `decides` a verdict
/// or a cause. Reading machine code and stacks can take a second, and is left out unless the trace `explains`.
call_trace trace_calls(const body_pass& pass, bool decides = true, bool explains = true);
/// See device::detach_cupti(). It does nothing while CUPTI is in use, or once it has traced a graph.
bool detach_cupti();

/// For a process that times nothing, before it uses CUDA: CUPTI shows machine code only as it is loaded. From then on
/// CUPTI stays attached, trace_calls hashes each kernel's code, and the functions below may be called.
void watch_machine_code();

/// `seen` comes from trace_calls in this process. Needs permission to read counters.
void add_counts(profile& seen, const body_pass& pass);
/// Adds each kernel's hottest lines.
void add_lines(profile& seen, const body_pass& pass);

/// In place of watch_machine_code, for a process that calls only the function after it. Neither needs permission.
void watch_accesses(const std::vector<std::string>& symbols);
profile patched_accesses(const body_pass& pass);

/// The rates that `.hardware_counters()` shows.
std::map<std::string, double> hardware_counters_of(const profile& seen, const body_pass& pass);

}  // namespace cugate::core

// From what the device did to the profile of one call.
#pragma once

#include <functional>
#include <vector>

#include "core/model/activity.hpp"
#include "core/model/profile.hpp"

namespace cugate::core {

/// Gives each record, of a list by start time, to the call that queued it. Markers and the records of no call are
/// dropped.
///
/// CUPTI's steps cannot be trusted for a graph's nodes, so those go to the call whose two markers surround them. It
/// reports every iteration of a graph's loop only if it was attached when the graph was instantiated, and otherwise the
/// last. That depends on which tests ran before, so only the last is ever kept.
void assign_records(std::vector<activity> records, std::vector<traced_call>& calls);

/// Drops what the host did before and after the body, and with it any range that is around the whole call.
void keep_within_body(traced_call& call);
/// Once, for all the calls that are to be read together: counts their calls, aligns their clocks and assigns ranges.
void prepare_calls(std::vector<traced_call>& calls);

/// How long any kernel, copy or memset was running.
double busy_us(const traced_call& call);
/// By each kernel's symbol, which points into `calls`, and for each call: the time of all its launches.
std::map<std::string_view, std::vector<double>> kernel_times(const std::vector<traced_call>& calls);

/// The shape and resources that a launch's own record gives.
kernel_profile kernel_of(const activity& launch);
/// Is given all launches of one kernel within one range, in the order in which they were made.
using kernel_describer = std::function<kernel_profile(const std::vector<const activity*>&)>;
/// The last call's kernels, with the median times of all the calls.
profile profile_of(const std::vector<traced_call>& calls, const kernel_describer& describe);

template <class Read>
std::vector<double> for_each_call(const std::vector<traced_call>& calls, Read read) {
  std::vector<double> values;
  values.reserve(calls.size());
  for (const auto& call : calls) values.push_back(read(call));
  return values;
}

}  // namespace cugate::core

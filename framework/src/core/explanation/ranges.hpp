// Which NVTX ranges each call of the driver, and so each piece of the device's work, belongs to.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/model/activity.hpp"

namespace cugate::core {

/// Work belongs to the ranges that the body's thread has open when it is queued, then to those of the thread that
/// queues it, and then to those in which a graph's node was captured.
///
/// Numbers in names become '#' where they differ between calls, as in "step 41", and in each series if kernels would
/// otherwise have too many ranges to keep, as with "layer 0" to "layer 95".
void assign_ranges(std::vector<traced_call>& calls);

/// The range of the body's thread at a moment.
const std::string& range_at(const std::map<double, std::string>& sections, double us);

/// "layer # > mlp", for "layer 7 > mlp".
std::string without_numbers(const std::string& range);
/// Of two that are the same without numbers: '#' stands only in the names that differ.
std::string pattern_of(const std::string& range, const std::string& other);

/// For each range and each call, the time of the kernels, copies and memsets in it and in the ranges inside it.
std::map<std::string, std::vector<double>> range_times(const std::vector<traced_call>& calls);

}  // namespace cugate::core

// Untimed passes over a body. They run in a process of their own, since CUPTI changes what a launch costs.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "model/description.hpp"

namespace cugate::core {

struct body_pass {
  std::function<void()> prepare;  // the reset and the flush; returns with the device idle
  std::function<void()> call;     // does not wait
};

/// Each throws cugate::error where CUPTI is missing or the driver denies it.
profile profile_of(const body_pass& pass);
/// The sum of one call's kernels and copies, which leaves out loading them.
double device_time_of(const body_pass& pass);
std::map<std::string, double> hardware_counters_of(const body_pass& pass);

}  // namespace cugate::core

// Whose time a call is: the device's, the driver's, or that of the body's own host code.
#pragma once

#include <map>
#include <string>

#include "core/model/activity.hpp"
#include "core/model/quantity.hpp"

namespace cugate::core {

/// A shorter gap between two calls of the driver is the runtime's and CUPTI's own work.
constexpr double shortest_host_code_us = 5;
/// Calls of the driver that take this long together tell how fast the host is.
constexpr double least_telling_driver_us = 500;

/// The parts can overlap. What none of them covers is the host waiting for device work that has no record, such as the
/// migration of managed memory or the iterations of a graph's loop.
struct time_split {
  double device_us = 0;     // any kernel, copy or memset was running
  double host_code_us = 0;  // the body's thread was outside CUDA
  double driver_us = 0;     // it was in CUDA, or waking up, and not waiting for the device
  double threads = 1;       // that called CUDA, and the body's own
  std::map<quantity, double> transfers{};
};

/// For each phase, and under "" for what lies between start() and stop(), or else for the whole call.
std::map<std::string, time_split> split_times(const traced_call& call);

}  // namespace cugate::core

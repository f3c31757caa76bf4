#pragma once

#include <map>
#include <string>
#include <vector>

#include "measure/cuda/profiling/collectors.hpp"

namespace cugate::core {

/// One launch's metrics, by their names in ncu.
struct launch_metrics {
  std::string symbol;
  std::map<std::string, double> values;
};

using call_metrics = std::vector<launch_metrics>;

/// Reads hardware counters for each launch in a call, `times` over. Of a call with hundreds of launches it leaves out
/// the kernels that are launched most often. The body is run again for each pass that the metrics need, reset and flush
/// included, so that a cold measurement's first call is cold. A metric that the device lacks is left out.
std::vector<call_metrics> read_metrics(const body_pass& pass, const std::vector<std::string>& metrics, int times);
/// Frees the counters, which read_metrics keeps, for another of CUPTI's interfaces.
void stop_counting();

/// Starts CUPTI's profiling interfaces, and gives the name by which they know the current device.
const char* start_profiling();

}  // namespace cugate::core

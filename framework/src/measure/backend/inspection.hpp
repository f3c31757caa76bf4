// What becomes of the evidence about a body that no timer gives: device and kernel times, memory, counts and lines.
#pragma once

#include <cugate/workload.hpp>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/explanation/time_split.hpp"
#include "core/model/result.hpp"
#include "io/settings/settings.hpp"

namespace cugate::core {

struct call_trace {
  /// For each call, where its time went: by phase, and under "" for what the measurement itself times.
  std::map<std::string, std::vector<time_split>> splits;
  std::vector<double> device_us;  // for each call, how long any kernel, copy or memset was running
  std::map<std::string, std::vector<double>> kernel_us;  // for each call, by the kernel's name in the profile
  double first_device_us = 0;                            // of a call that comes before those, to warm up
  double peak_bytes = 0;                                 // above what was allocated when the call began
  double kept_bytes = 0;                                 // by each call, and not given back by the next reset
  core::profile profile;
  std::optional<double> graph_bytes{};  // what the memory nodes take, of a body that launches a graph
  std::vector<std::string> missing_evidence{};
  std::map<std::string, std::vector<double>> range_us{};
};

/// CUPTI is missing, in use by a profiler, or denied by the driver.
class unavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Untimed passes over one body. Each throws `unavailable` if it cannot serve.
class collector {
 public:
  virtual ~collector() = default;

  /// With `explains`, an untimed process also reads the machine code and the host's stack.
  virtual call_trace trace(bool explains) = 0;
  virtual void add_counts(profile& seen) = 0;
  virtual void add_lines(profile& seen) = 0;
  virtual std::map<std::string, double> hardware_counters(const profile& seen) = 0;
  /// In a process of its own. Its kernels have only a symbol, accesses and lines.
  virtual profile patched_accesses() { throw unavailable("this device cannot patch kernels"); }
};

using values_by_series = std::map<std::string, std::map<quantity, double>>;

/// Adds to a result with one run what a process of this purpose collects, and returns what belongs to each phase.
/// Whatever is unavailable is noted in the result, and the rest goes on.
values_by_series inspect(collector& body, const detail::workload_spec& spec, purpose aim, result& described);

/// What a first launch may cost without doing more work.
constexpr double first_launch_us = 100;

}  // namespace cugate::core

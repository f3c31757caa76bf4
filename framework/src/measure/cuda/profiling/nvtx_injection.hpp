// Hears the NVTX ranges of the program and of all its libraries, as a profiler would.
//
// Each library has its own copy of NVTX, which at its first call loads the object that NVTX_INJECTION64_PATH names.
// That is set to the object that holds this code as it is loaded, unless a profiler has set it. CUPTI is not involved,
// so ranges cost a test of one flag while nobody listens, and need nothing detached before a timing.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "core/model/activity.hpp"

namespace cugate::core {

/// The clock of every trace.
inline double steady_us() {
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now().time_since_epoch()).count();
}
/// From 1.
std::int64_t thread_number();

/// Otherwise ranges go to a profiler.
bool hears_ranges();

/// Follows which ranges are open from now on, for open_ranges().
void follow_ranges();
/// The calling thread's, as a path.
std::string open_ranges();

/// While there is one, ranges are kept as they close. There is one at most.
class range_log {
 public:
  range_log();
  range_log(const range_log&) = delete;
  range_log& operator=(const range_log&) = delete;
  ~range_log();

  /// With each thread_number().
  static std::vector<nvtx_range> take();
};

}  // namespace cugate::core

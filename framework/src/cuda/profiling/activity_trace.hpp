#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/description.hpp"

namespace cugate::core {

/// A kernel, copy or memset as the device ran it.
struct activity {
  std::string name;  // a kernel's mangled name; empty for the others
  std::uint64_t start_ns = 0;
  std::uint64_t end_ns = 0;
  bool is_copy = false;
  kernel_profile launch;  // the shape and resources of a kernel
};

/// CUPTI's activity records. Tracing slows every launch, so it stops when the last owner lets go.
class activity_trace {
 public:
  static std::shared_ptr<activity_trace> shared();

  activity_trace();
  activity_trace(const activity_trace&) = delete;
  activity_trace& operator=(const activity_trace&) = delete;
  ~activity_trace();

  /// What has completed since the last call, by start time.
  std::vector<activity> collect();
};

}  // namespace cugate::core

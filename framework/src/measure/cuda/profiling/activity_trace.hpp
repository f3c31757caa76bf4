#pragma once

#include <memory>
#include <vector>

#include "core/model/activity.hpp"

namespace cugate::core {

class attachment;

/// CUPTI's activity records. Each trace gets all of them. Tracing slows every launch, so it stops with the last trace.
class activity_trace {
 public:
  /// For owners that take turns to read.
  static std::shared_ptr<activity_trace> shared();

  activity_trace();
  activity_trace(const activity_trace&) = delete;
  activity_trace& operator=(const activity_trace&) = delete;
  ~activity_trace();

  /// What has completed since the last call, by start time. Throws cugate::error if CUPTI dropped any of it.
  std::vector<activity> collect();

 private:
  std::shared_ptr<attachment> attached_;
};

}  // namespace cugate::core

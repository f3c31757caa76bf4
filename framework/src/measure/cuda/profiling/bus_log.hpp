// The transfers that have no record of their own: prefetches, and kernels that reach into the host's memory.
#pragma once

#include <cupti.h>

#include <vector>

#include "measure/cuda/profiling/launch_log.hpp"

namespace cugate::core {

class bus_log {
 public:
  bus_log();

  /// `made` is the call of the body that is under way, if one is.
  void hear(const CUpti_CallbackData& call, traced_call* made);
  /// See core::route_kernels(). `seen` must have its arguments.
  void route_kernels(std::vector<traced_call>& calls, const profile& seen, const launch_log& launches) const;

 private:
  long faults_at_start_;
  bool puts_pages_on_host_ = false;
};

}  // namespace cugate::core

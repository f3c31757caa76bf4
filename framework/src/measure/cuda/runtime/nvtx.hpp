// cugate's own ranges. They are for a profiler, and must not count among the body's.
#pragma once

#include <nvtx3/nvToolsExt.h>

#include "measure/cuda/profiling/nvtx_injection.hpp"

namespace cugate::core {

inline void push_range(const char* name) {
  if (!hears_ranges()) nvtxRangePushA(name);
}

inline void pop_range() {
  if (!hears_ranges()) nvtxRangePop();
}

}  // namespace cugate::core

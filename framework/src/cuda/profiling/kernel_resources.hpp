#pragma once

#include <cuda.h>

#include "cuda/profiling/activity_trace.hpp"
#include "model/profile.hpp"

namespace cugate::core {

/// A launch's shape, resources and occupancy, and the hash of its code where that was watched. `function` is null for a
/// kernel of a graph.
kernel_profile resources_of(const activity& launch, CUfunction function);

}  // namespace cugate::core

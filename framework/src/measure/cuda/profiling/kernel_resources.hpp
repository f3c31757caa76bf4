#pragma once

#include <cuda.h>

#include "core/model/profile.hpp"
#include "measure/cuda/profiling/activity_trace.hpp"

namespace cugate::core {

/// A launch's shape, resources and occupancy, and the hash of its code where that was watched. `function` is null for a
/// kernel of a graph.
kernel_profile resources_of(const activity& launch, CUfunction function);

/// Where machine code is watched, adds the classes of instruction and the source lines of the heaviest kernels. Returns
/// why it could not.
std::vector<std::string> add_machine_code(profile& seen);

}  // namespace cugate::core

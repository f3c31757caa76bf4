// Apart from launch.cuh so that the library itself compiles without Thrust.
#pragma once

#include <thrust/system/cuda/execution_policy.h>

#include <cugate/launch.cuh>

namespace cugate {

template <class>
auto launch::policy() {
  return thrust::cuda::par_nosync(allocator_).on(stream_);
}

}  // namespace cugate

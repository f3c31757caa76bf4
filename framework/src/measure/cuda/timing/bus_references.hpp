#pragma once

#include <cuda_runtime_api.h>

#include <map>

#include "core/model/route.hpp"

namespace cugate::core {

/// See device::time_transfers().
std::map<route, double> time_transfers(crossing by, std::size_t most_bytes, cudaStream_t stream);

}  // namespace cugate::core

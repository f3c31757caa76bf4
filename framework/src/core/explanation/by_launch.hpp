// Causes that the launches themselves show.
#pragma once

#include "core/explanation/compared_kernels.hpp"

namespace cugate::core::by_launch {

maybe_finding occupancy(const compared_kernels& k);
maybe_finding launch_shape(const compared_kernels& k);
maybe_finding more_launches(const compared_kernels& k);
maybe_finding host_memory(const compared_kernels& k);
maybe_finding misaligned(const compared_kernels& k);
maybe_finding attributes(const compared_kernels& k);
maybe_finding more_work(const compared_kernels& k);
maybe_finding arguments(const compared_kernels& k);

}  // namespace cugate::core::by_launch

#pragma once

#include "core/explanation/compared_kernels.hpp"

namespace cugate::core::by_stalls {

/// The reason for which warps are stalled longer for each instruction, if one holds most of the growth. It says what
/// the warps wait for, and not what made them, so it goes beside any other cause.
maybe_finding longer_stalls(const compared_kernels& k);

}  // namespace cugate::core::by_stalls

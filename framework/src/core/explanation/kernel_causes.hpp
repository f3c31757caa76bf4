#pragma once

#include <optional>
#include <vector>

#include "core/model/profile.hpp"

namespace cugate::core {

/// Why a kernel is slower, the likeliest first. Empty if no rule finds its evidence.
std::vector<cause> kernel_causes(const kernel_profile& before, const kernel_profile& now);

/// For a kernel that has none: what did change in it, if anything.
std::optional<cause> unexplained_change(const kernel_profile& before, const kernel_profile& now);

/// Causes for the sums of kernels that have replaced others, where only the choice of arithmetic can be compared.
std::vector<cause> arithmetic_causes(const kernel_profile& before, const kernel_profile& now);

}  // namespace cugate::core

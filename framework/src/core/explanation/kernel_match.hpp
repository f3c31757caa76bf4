#pragma once

#include <memory>
#include <vector>

#include "core/model/profile.hpp"

namespace cugate::core {

/// Points into the two profiles, or to the sum of several entries where a kernel's ranges differ between them. `before`
/// is null for a new kernel, and `now` for one that is gone.
struct kernel_pair {
  std::shared_ptr<const kernel_profile> before;
  std::shared_ptr<const kernel_profile> now;
};

/// Every kernel of either profile, once: those of `now` in their order, then those that are gone. It follows a kernel
/// across a rename, and from its version 1 name, such as `transform_kernel#2`.
std::vector<kernel_pair> match_kernels(const profile& before, const profile& now);

/// Of one kernel, within the range that holds them all. It points to the entry if there is only one, and is null for
/// none.
std::shared_ptr<const kernel_profile> sum_of_entries(const std::vector<const kernel_profile*>& entries);

/// Whether the launches are as many and of one shape, as far as both say.
bool is_launched_alike(const kernel_profile& before, const kernel_profile& now);

}  // namespace cugate::core

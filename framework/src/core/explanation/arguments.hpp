// From the bytes that launches were given to what is steady in them.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "core/model/activity.hpp"
#include "core/model/profile.hpp"

namespace cugate::core {

/// The kind of pointer that a value is in this process, if it is one.
using pointer_test = std::function<std::optional<argument_kind>(std::uint64_t)>;

/// Gives the heaviest kernels what they were given in the last call, and marks what differed in the one before.
void add_arguments(profile& seen, const std::vector<traced_call>& calls, const pointer_test& as_pointer);

/// Marks the arguments that were otherwise in another process of the same build.
void mark_unsteady(profile& seen, const profile& in_another_process);

/// Those whose machine code is read: all that have arguments, and further ones that take a notable part of the time.
std::vector<kernel_profile*> notable_kernels(profile& seen);

}  // namespace cugate::core

// What traced calls spend beside their kernels, who makes their calls of the driver, and the course of one of them.
#pragma once

#include <vector>

#include "core/model/activity.hpp"
#include "core/model/profile.hpp"

namespace cugate::core {

/// The name of the driver call that stands for the work of the runtime and of tracing between two real ones.
constexpr const char* runtime_name = "the CUDA runtime";

// The calls have been through prepare_calls(), and `seen` has their kernels.

/// The medians of `calls`. Host code is shared out among functions by the samples of `sampled`, if they have any.
std::vector<cost> costs_of(const std::vector<traced_call>& calls, const std::vector<traced_call>& sampled,
                           const profile& seen);
/// Of a call in which stacks were taken, in the order of their first calls.
std::vector<caller> callers_of(const traced_call& call, const profile& seen);
std::vector<span> spans_of(const traced_call& call, const std::vector<traced_call>& sampled, const profile& seen);

}  // namespace cugate::core

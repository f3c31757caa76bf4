#pragma once

#include <string>
#include <vector>

#include "core/explanation/accounts.hpp"

namespace cugate::core {

constexpr const char* line_advice = "; compile the host code with -g to get the line";

/// Adds where the user's code makes the calls, within `range`, that `key` names: a key of profile::calls, a function of
/// the driver or a kernel. Those that the baseline made too are left out, if that leaves any.
cause with_callers(cause found, const compared_calls& both, const std::string& key, const std::string& range = "");

/// The same for a peak of memory, whether the driver or a pool serves it.
cause with_allocator(cause found, const compared_calls& both);

}  // namespace cugate::core

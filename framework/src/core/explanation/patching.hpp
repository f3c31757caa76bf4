// Which kernels have their loads and stores patched, and what becomes of the counts.
#pragma once

#include <set>
#include <string>

#include "core/model/profile.hpp"

namespace cugate::core {

/// The symbols of the kernels that are slower than `before`, or without that, of those that take a notable part of the
/// time. None for a call that would take too long with patches, or a profile that lacks the kernels' code.
std::set<std::string> kernels_to_patch(const profile* before, const profile& now);

/// Gives the kernels of `seen` the accesses that a patched process found, and its lines where they have none.
void add_accesses(profile& seen, const profile& patched);

}  // namespace cugate::core

// Where compilers' launchers and package managers keep what any build may use again.
#pragma once

#include <vector>

#include "support/files.hpp"
#include "support/process.hpp"

namespace cugate::core {

/// Those that we know by name, for a process with these variables. A build could not make them behind its fence, so
/// those of the programs on its PATH are made.
std::vector<fs::path> known_caches(const variable_changes& changes);

/// The home folder's hidden folders, which any other tool is likely to use. Only for a build whose outputs are known.
std::vector<fs::path> likely_caches(const variable_changes& changes);

}  // namespace cugate::core

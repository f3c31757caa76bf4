// What counts as code, and where programs find it when it has been installed.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "support/files.hpp"
#include "support/process.hpp"

namespace cugate::core {

/// Such as PATH, PYTHONPATH and LD_PRELOAD.
bool is_search_path(const std::string& variable);
/// A library, a program, or a module or package of Python's.
bool is_code(const fs::path& path);
/// An executable, a library or an object file, by its first bytes.
bool is_compiled(const fs::path& file);
/// A folder of third parties' packages: a virtual environment, or one of conda or npm.
bool is_environment(const fs::path& folder);

/// The folders outside `own` in which a process with these words and variables finds programs, libraries and Python's
/// packages, less those of the system's package manager. A file that a word names is there as itself.
std::set<fs::path> shared_places(const command& call, const fs::path& own);

}  // namespace cugate::core

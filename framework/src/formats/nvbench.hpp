// What nvbench writes with --json or --jsonbin.
#pragma once

#include <vector>

#include "model/result.hpp"
#include "support/files.hpp"

namespace cugate::core {

class field;

/// One run of each state on each device. Sample files are looked for beside `path`, and may be missing.
std::vector<result> read_nvbench(const field& root, const fs::path& path);

}  // namespace cugate::core

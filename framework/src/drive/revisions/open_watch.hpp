#pragma once

#include <functional>
#include <set>

#include "support/files.hpp"

namespace cugate::core {

/// The files directly in `folders` that were read or run during `action`. This is inotify, which needs no privilege and
/// sees through any language's loader, but does not tell which program it was. Throws input_error if it cannot watch.
std::set<fs::path> files_opened_in(const std::set<fs::path>& folders, const std::function<void()>& action);

}  // namespace cugate::core

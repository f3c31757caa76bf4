#pragma once

#include <string>

#include "io/formats/history_file.hpp"

namespace cugate::core {

/// Each baseline that moved, the largest drift first; the kept results, if they are few; and the steps in those.
std::string history_text(const history& past);

}  // namespace cugate::core

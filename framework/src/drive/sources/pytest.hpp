#pragma once

#include <memory>

#include "drive/supervisor/source.hpp"

namespace cugate::core {

constexpr const char* pytest_kind = "pytest";

/// Its program starts at once, with these further variables, and so imports while the caller does something else.
std::shared_ptr<source> started_pytest_source(const target& declared, const variable_changes& variables);

}  // namespace cugate::core

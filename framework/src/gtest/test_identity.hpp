#pragma once

#include <cugate/detail/runner.hpp>
#include <string>

#include "model/inventory.hpp"

namespace cugate::core {

/// GoogleTest numbers the cases of a parameterised test by position. This names them by their value and type instead.
test_case identify(const std::string& target, const detail::test_info& test);

/// Why the case cannot have a baseline, or empty: its parameter prints as an address or as raw bytes.
std::string why_unstable(const test_case& test);

bool is_disabled(const detail::test_info& test);

}  // namespace cugate::core

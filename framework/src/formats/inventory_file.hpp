// How a test executable tells the tool and CTest what it holds. Both ends come from one build, so no promise attaches.
#pragma once

#include <optional>
#include <string>

#include "model/inventory.hpp"

namespace cugate::core {

/// CTest shows a test that exits with this as skipped. Matching output instead would let a skip hide a failure.
constexpr int skip_exit_status = 77;

std::string inventory_text(const inventory& listed);
inventory parse_inventory(const std::string& text, const std::string& source);

/// For --gtest_filter, which cannot escape its own signs. So it may match a sibling too, which a caller must check.
std::string googletest_pattern(std::string name);

/// One call of the CMake function _cugate_add_test for each test.
std::string ctest_calls(const inventory& listed);

/// The axes of a sweep's point, as its PrintTo() writes them, and back. Nothing for any other printed parameter.
std::string point_text(const std::map<std::string, axis_value>& axes);
std::optional<std::map<std::string, axis_value>> parse_point(const std::string& printed);

}  // namespace cugate::core

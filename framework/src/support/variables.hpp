// The environment variables that users set. docs/reference.md describes each.
#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace cugate::core {

/// Nothing if the variable is unset or empty.
std::optional<std::string> variable(const char* name);
/// 1, true, on or yes; 0, false, off or no. Anything else is an input_error.
bool switch_variable(const char* name, bool otherwise = false);

bool strict_mode();
std::chrono::seconds test_timeout();
/// The name under which baselines of this hardware are kept: the model, and the runner class if one is set.
std::string device_class(const std::string& model);

}  // namespace cugate::core

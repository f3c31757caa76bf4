#pragma once

#include <cugate/detail/runner.hpp>
#include <string>

#include "front/roles/session.hpp"

namespace cugate::core {

std::string full_name(const detail::test_info& test);

/// GoogleTest numbers the cases of a parameterised test by position. This names them by their value and type instead.
test_case identify(const std::string& target, const detail::test_info& test);

/// Those that are selected.
std::vector<chosen_test> chosen_among(const std::string& target, const std::vector<detail::test_info>& tests);

bool is_disabled(const detail::test_info& test);

/// Unselects the cases that --axis leaves out. Throws input_error for an axis or a value that no selected test has.
std::vector<detail::test_info> with_axes_selected(std::vector<detail::test_info> tests);

}  // namespace cugate::core

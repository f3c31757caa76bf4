// What the user typed for the working tree, as another checkout must run it.
#pragma once

#include <string>

#include "drive/revisions/own_code.hpp"
#include "drive/revisions/variables.hpp"

namespace cugate::core {

/// The side's counterpart of a folder of the head's. For any other folder, the top of its checkout.
fs::path led_folder(const watched_side& side, const fs::path& folder);
/// For its processes, which the user would start in `folder`.
variable_changes led_variables(const watched_side& side, const fs::path& folder, stage when);
/// Throws input_error if a path in it cannot be replaced without changing what the shell makes of it.
std::string led_shell_command(const watched_side& side, const std::string& text);

/// The benchmark of a command line, once the side is built. `is_watched` is false only for a copy of the head. Throws
/// input_error if the side lacks what the command names, or see list_watched().
listed_target list_led(const watched_side& side, const target& benchmark, bool is_watched, const name_filter& wanted,
                       const settings& given);

}  // namespace cugate::core

#pragma once

#include <vector>

#include "commands.hpp"
#include "model/result.hpp"

namespace cugate::cli {

/// Applies `results` to a baselines folder and says what became of each. `chosen` says that the user picked them by
/// name. Fails if any was refused; the others are still written.
int write_baselines(const std::vector<core::result>& results, const fs::path& folder, const write_options& options,
                    bool chosen, const core::policy& rules);

}  // namespace cugate::cli

// How many runs a verdict needs, and when it is diagnosed.
#pragma once

#include "drive/gate/diagnosis.hpp"

namespace cugate::core {

/// For cases that have had one run, and are to have at least `fewest_runs`. All that want another share its process.
void confirm(run_pool& pool, const name_set& cases, std::size_t fewest_runs, const verdicts_of_case& judge,
             const policy& rules);

}  // namespace cugate::core

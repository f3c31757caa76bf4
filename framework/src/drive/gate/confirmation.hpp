// How many runs a verdict needs, and when it is diagnosed.
#pragma once

#include "drive/gate/diagnosis.hpp"

namespace cugate::core {

/// A trace costs about one run, and ends every slight doubt about work that has not changed. A few such doubts go
/// without if another is graver, since there will then be further runs anyway. Returns the cases that were traced.
name_set trace_slight_doubts(run_pool& pool, const name_set& cases, const verdicts_of_case& judge);

/// For cases that have had one run, and are to have at least `fewest_runs`. All that want another share its process.
void confirm(run_pool& pool, const name_set& cases, std::size_t fewest_runs, const verdicts_of_case& judge,
             const policy& rules);

}  // namespace cugate::core

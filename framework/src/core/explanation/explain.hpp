// From what the baseline knows and what this build does, to where the time went and why. It never changes a verdict.
#pragma once

#include <string>
#include <vector>

#include "core/explanation/accounts.hpp"

namespace cugate::core {

struct explanation {
  std::vector<std::string> where;  // the largest part first
  std::vector<cause> causes;       // the likeliest first; never empty, since `not_found` is one
  std::vector<account_row> account{};
};

/// Time is explained unless memory alone regressed, so a slower kernel or device time needs no flag of its own.
explanation explain(const profile& before, const profile& now, const timing_change& change);

}  // namespace cugate::core

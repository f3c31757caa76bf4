// Why a part of a call that is not a kernel takes longer. Each cause is given only if it can account for the growth.
#pragma once

#include <vector>

#include "core/explanation/accounts.hpp"

namespace cugate::core {

/// `sum` adds up the rows of one kind and name that grew, and has the range that holds them all.
std::vector<cause> part_causes(const account_entry& sum, const compared_calls& both);

/// Allocations and synchronisations that the baseline did not make.
std::vector<cause> added_calls(const compared_calls& both);
std::vector<cause> memory_causes(const compared_calls& both);

}  // namespace cugate::core

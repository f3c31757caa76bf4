#pragma once

#include <cugate/detail/runner.hpp>
#include <vector>

#include "model/inventory.hpp"

namespace cugate::core {

/// What this executable tells the tool and CTest about itself.
inventory own_inventory(const detail::target_info& target, const std::vector<detail::test_info>& tests);

}  // namespace cugate::core

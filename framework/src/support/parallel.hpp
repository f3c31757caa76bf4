#pragma once

#include <cstddef>
#include <functional>

namespace cugate::core {

/// Calls `work` with each number below `count`, on up to sixteen threads. Throws what one of the calls threw.
void in_parallel(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace cugate::core

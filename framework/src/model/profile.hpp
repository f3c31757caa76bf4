#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace cugate::core {

/// All launches of one kernel in one call of the body; the shape is that of the first.
struct kernel_profile {
  std::string name;
  std::int64_t launches = 0;
  double time_us = 0;
  std::array<std::int64_t, 3> grid{};
  std::array<std::int64_t, 3> block{};
  std::int64_t registers = 0;
  std::int64_t shared_bytes = 0;
  std::int64_t local_bytes = 0;
};

/// What one call of the body does, seen in an untimed pass.
struct profile {
  std::vector<kernel_profile> kernels;
  std::map<std::string, double> calls;  // launches, copies, allocations, synchronisations
};

}  // namespace cugate::core

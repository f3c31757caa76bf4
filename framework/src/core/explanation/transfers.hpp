// Which of a traced call's work crosses the bus, and what it takes.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <vector>

#include "core/model/activity.hpp"
#include "core/model/profile.hpp"
#include "core/model/quantity.hpp"

namespace cugate::core {

/// An allocation of pinned or managed memory.
struct host_block {
  std::uint64_t address = 0;
  std::uint64_t bytes = 0;
  bool migrates = false;  // or else the device reads it where it lies
};

/// Whether the kernel is given a pointer to the memory that crosses in that way.
bool may_cross_by(const kernel_profile& kernel, crossing by);

/// Gives a route to each kernel that waits for the bus. Managed memory faults only if `pages_return` to the host
/// between calls, and then in the first kernel that is given it, unless as much was prefetched.
void route_kernels(traced_call& call, const std::function<std::vector<host_block>(const activity&)>& blocks_given_to,
                   bool pages_return);

/// The quantities of `queued`, which is all or a part of `call` and has `host_code_us` of host code. None if the call
/// moves no more than a few scalars. The time of a prefetch, which has no record, is the most that it may take.
std::map<quantity, double> transfers_of(const traced_call& queued, const traced_call& call, double host_code_us);

}  // namespace cugate::core

// What the patch and the host share.
#pragma once

#include <cstdint>

namespace cugate::core {

enum class access_kind : std::uint64_t { global, shared, atomic, shared_atomic };

/// The warps' executions of one instruction of one kernel, scaled from the blocks that were followed to all.
struct access_tally {
  unsigned long long key;  // zero while the slot is free
  double requests;
  double threads;
  double needed;  // sectors of global memory, or wavefronts of shared memory
  double ideal;
};

constexpr std::uint64_t tally_slots = 1 << 15;

// The one pointer that a patch is given is the table's address, with the kernel's number in its low bits. A key holds
// that number, the kind of access and the low bits of the instruction's address.
constexpr std::uint64_t most_patched_kernels = 1 << 12;
constexpr int key_kind_shift = 44;
constexpr int key_kernel_shift = 48;
constexpr std::uint64_t key_address_mask = (std::uint64_t{1} << key_kind_shift) - 1;

}  // namespace cugate::core

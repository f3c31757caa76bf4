#include "core/explanation/by_launch.hpp"

#include "support/text.hpp"

namespace cugate::core::by_launch {
namespace {

std::string shape_text(const std::array<std::int64_t, 3>& sides) {
  if (sides[2] != 1) return formatted("{}x{}x{}", sides[0], sides[1], sides[2]);
  return sides[1] != 1 ? formatted("{}x{}", sides[0], sides[1]) : formatted("{}", sides[0]);
}

// The grid may be too small to reach the limit, so where cycles are counted they must show fewer warps at work.
bool has_fewer_warps(const compared_kernels& k) {
  return !k.counted() || k.factor(count::warp_cycles) < 0.9 * k.slowdown();
}

}  // namespace

maybe_finding occupancy(const compared_kernels& k) {
  const auto threads = [](const kernel_profile& kernel) {
    return static_cast<double>(kernel.resident_blocks * product(kernel.block));
  };
  const bool by_registers = k.now.limiter == "registers" && k.now.registers > k.before.registers;
  const bool by_shared = k.now.limiter == "shared memory" && k.now.shared_bytes >= k.before.shared_bytes;
  if (!(by_registers || by_shared) || threads(k.now) > 0.9 * threads(k.before) || !has_fewer_warps(k) ||
      k.accounts_for(k.factor(count::instructions), 0.7)) {
    return {};
  }
  return formatted(
      "lower occupancy: resident blocks on a multiprocessor went {} -> {}, limited by {}, {}", k.before.resident_blocks,
      k.now.resident_blocks, k.now.limiter,
      by_registers ? formatted("{} -> {} for each thread", k.before.registers, k.now.registers)
                   : sizes_text(static_cast<double>(k.before.shared_bytes), static_cast<double>(k.now.shared_bytes)) +
                         " for each block");
}

maybe_finding launch_shape(const compared_kernels& k) {
  const bool is_reshaped =
      k.now.block != k.before.block || (k.now.grid != k.before.grid && k.now.launches == k.before.launches);
  // A larger grid of the same blocks is what a larger input looks like.
  const bool only_grew = k.now.block == k.before.block && product(k.now.grid) > product(k.before.grid);
  if (!is_reshaped || (only_grew && !k.counted()) || k.accounts_for(k.factor(count::global_sectors), 0.5) ||
      (k.accounts_for(k.factor(count::thread_instructions), 0.5) && !k.same_code())) {
    return {};
  }
  return formatted("another launch shape: {} blocks of {} threads, where there were {} of {}", shape_text(k.now.grid),
                   shape_text(k.now.block), shape_text(k.before.grid), shape_text(k.before.block));
}

maybe_finding more_launches(const compared_kernels& k) {
  if (k.now.launches <= k.before.launches) return {};
  return formatted("more launches of this kernel: {} -> {}{}", k.before.launches, k.now.launches,
                   k.counted() ? ", with instructions " + k.amounts(count::instructions) : "");
}

}  // namespace cugate::core::by_launch

#include "core/explanation/by_launch.hpp"

#include "core/explanation/argument_changes.hpp"
#include "core/explanation/by_code.hpp"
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

// Other code brings other resources and shapes with it, and only counts can then tell which of them cost the time.
bool may_be_a_side_effect(const compared_kernels& k) { return !k.counted() && !by_code::is_alike(k); }

bool is_plain_more_work(const compared_kernels& k) {
  return k.counted() ? k.accounts_for(k.factor(count::instructions), 0.7) : more_asked_of(k.before, k.now).has_value();
}

maybe_finding pointers_that(const compared_kernels& k, bool (argument_change::*do_it)() const, const char* what) {
  std::vector<std::string> texts;
  for (const auto& change : argument_changes(k.before, k.now)) {
    if ((change.*do_it)()) texts.push_back(change.text());
  }
  if (texts.empty() || !by_code::is_alike(k) || more_asked_of(k.before, k.now)) return {};
  return formatted("{}: {}", what, list_text(texts));
}

}  // namespace

maybe_finding occupancy(const compared_kernels& k) {
  const auto threads = [](const kernel_profile& kernel) {
    return static_cast<double>(kernel.resident_blocks * product(kernel.block));
  };
  const bool by_registers = k.now.limiter == "registers" && k.now.registers > k.before.registers;
  const bool by_shared = k.now.limiter == "shared memory" && k.now.shared_bytes >= k.before.shared_bytes;
  if (!(by_registers || by_shared) || threads(k.now) > 0.9 * threads(k.before) || !has_fewer_warps(k) ||
      is_plain_more_work(k) || may_be_a_side_effect(k) ||
      !k.accounts_for(quotient(threads(k.before), threads(k.now)), 0.7)) {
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
  if (!is_reshaped || (only_grew && !k.counted()) || may_be_a_side_effect(k) ||
      k.accounts_for(k.factor(count::global_sectors), 0.5) ||
      (k.accounts_for(k.factor(count::thread_instructions), 0.5) && !k.same_code())) {
    return {};
  }
  return formatted("another launch shape: {} blocks of {} threads, where there were {} of {}", shape_text(k.now.grid),
                   shape_text(k.now.block), shape_text(k.before.grid), shape_text(k.before.block));
}

maybe_finding more_launches(const compared_kernels& k) {
  if (!k.accounts_for(quotient(static_cast<double>(k.now.launches), static_cast<double>(k.before.launches)), 0.3))
    return {};
  return formatted("more launches of this kernel: {} -> {}{}", k.before.launches, k.now.launches,
                   k.counted() ? ", with instructions " + k.amounts(count::instructions) : "");
}

maybe_finding host_memory(const compared_kernels& k) {
  return pointers_that(k, &argument_change::leaves_device, "its data is no longer in device memory");
}

maybe_finding misaligned(const compared_kernels& k) {
  return pointers_that(k, &argument_change::loses_alignment, "a pointer lost its alignment");
}

maybe_finding attributes(const compared_kernels& k) {
  std::vector<std::string> texts;
  for (const auto& change : attribute_changes(k.before, k.now)) {
    const bool shrinks_l1 = change.which == attribute::carveout && change.now > change.before;
    texts.push_back(change.text() + (shrinks_l1 ? ", which leaves less L1 cache" : ""));
  }
  if (texts.empty() || !by_code::is_alike(k) || is_plain_more_work(k)) return {};
  return "it is launched with other attributes: " + list_text(texts);
}

maybe_finding more_work(const compared_kernels& k) {
  const auto asked = more_asked_of(k.before, k.now);
  if (!asked || k.counted()) return {};
  return finding("more work: " + asked->text + ", and the time followed", quantity_kind::loop_size);
}

maybe_finding arguments(const compared_kernels& k) {
  const auto text = values_text(k.before, k.now);
  if (text.empty() || !k.same_code()) return {};
  return "the same machine code has other arguments: " + text;
}

}  // namespace cugate::core::by_launch

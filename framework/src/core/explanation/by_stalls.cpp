#include "core/explanation/by_stalls.hpp"

#include "support/text.hpp"

namespace cugate::core::by_stalls {
namespace {

struct stall_reason {
  count of;
  const char* name;  // in ncu
  const char* awaited;
};

constexpr std::array<stall_reason, 8> stall_reasons = {{
    {count::long_scoreboard_cycles, "long_scoreboard", "global, local or generic loads"},
    {count::short_scoreboard_cycles, "short_scoreboard", "shared memory, constants or special functions"},
    {count::wait_cycles, "wait", "the result of the instruction before"},
    {count::membar_cycles, "membar", "memory fences"},
    {count::no_instruction_cycles, "no_instruction", "instructions to be fetched"},
    {count::math_throttle_cycles, "math_pipe_throttle", "a busy arithmetic pipe"},
    {count::memory_throttle_cycles, "mio_throttle, lg_throttle or tex_throttle",
     "room in a queue of memory, conversion or special-function instructions"},
    {count::sleeping_cycles, "sleeping", "a sleep to end"},
}};

}  // namespace

maybe_finding longer_stalls(const compared_kernels& k) {
  // Every kernel has some of these, so a side without them was not asked for stalls.
  if (k.before.total(count::wait_cycles) == 0 || k.now.total(count::wait_cycles) == 0) return {};
  const auto& [of, name, awaited] =
      *std::max_element(stall_reasons.begin(), stall_reasons.end(),
                        [&k](const stall_reason& a, const stall_reason& b) { return k.growth(a.of) < k.growth(b.of); });
  const double growth = k.growth(count::warp_cycles);
  if (growth <= 0 || k.growth(of) < 0.6 * growth || !k.accounts_for(k.factor(count::warp_cycles), 0.5) ||
      !k.accounts_for(k.factor(of, count::instructions), 0.5)) {
    return {};
  }
  return formatted(
      "its warps wait longer for {}: cycles stalled on {} went {} for each instruction, which is {} of the growth",
      awaited, name, k.rates(of, count::instructions), percent_text(std::min(1.0, k.growth(of) / growth)));
}

}  // namespace cugate::core::by_stalls

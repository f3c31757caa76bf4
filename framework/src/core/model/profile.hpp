// What one call of a body does on the device, and why that has changed.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/model/account.hpp"
#include "core/model/argument.hpp"
#include "core/model/quantity.hpp"
#include "core/model/source_line.hpp"

namespace cugate::core {

/// A kernel's hardware counts. Instructions, accesses and requests are counted once for each warp.
enum class count {
  instructions,
  thread_instructions,
  busiest_instructions,  // of the multiprocessor that executes the most
  fp64_instructions,
  special_instructions,  // reciprocals, roots, transcendentals and conversions
  tensor_cycles,
  local_accesses,
  global_requests,
  global_sectors,
  shared_wavefronts,
  bank_conflicts,
  atomic_requests,
  atomic_sectors,
  busiest_atomics,  // the atomic sectors of the L2 slice that gets the most
  shared_atomics,
  dram_bytes,
  warp_cycles,
  barrier_cycles,     // the part of warp_cycles spent waiting at barriers
  excess_sectors,     // beyond the ideal; known only where lines are
  excess_wavefronts,  // likewise
  // More parts of warp_cycles, by the reason that a warp was stalled.
  long_scoreboard_cycles,
  short_scoreboard_cycles,
  wait_cycles,
  membar_cycles,
  no_instruction_cycles,
  math_throttle_cycles,
  memory_throttle_cycles,
  sleeping_cycles,
};

/// As files spell them.
constexpr std::array<std::pair<count, std::string_view>, 28> count_names = {{
    {count::instructions, "instructions"},
    {count::thread_instructions, "thread_instructions"},
    {count::busiest_instructions, "busiest_instructions"},
    {count::fp64_instructions, "fp64_instructions"},
    {count::special_instructions, "special_instructions"},
    {count::tensor_cycles, "tensor_cycles"},
    {count::local_accesses, "local_accesses"},
    {count::global_requests, "global_requests"},
    {count::global_sectors, "global_sectors"},
    {count::shared_wavefronts, "shared_wavefronts"},
    {count::bank_conflicts, "bank_conflicts"},
    {count::atomic_requests, "atomic_requests"},
    {count::atomic_sectors, "atomic_sectors"},
    {count::busiest_atomics, "busiest_atomics"},
    {count::shared_atomics, "shared_atomics"},
    {count::dram_bytes, "dram_bytes"},
    {count::warp_cycles, "warp_cycles"},
    {count::barrier_cycles, "barrier_cycles"},
    {count::excess_sectors, "excess_sectors"},
    {count::excess_wavefronts, "excess_wavefronts"},
    {count::long_scoreboard_cycles, "long_scoreboard_cycles"},
    {count::short_scoreboard_cycles, "short_scoreboard_cycles"},
    {count::wait_cycles, "wait_cycles"},
    {count::membar_cycles, "membar_cycles"},
    {count::no_instruction_cycles, "no_instruction_cycles"},
    {count::math_throttle_cycles, "math_throttle_cycles"},
    {count::memory_throttle_cycles, "memory_throttle_cycles"},
    {count::sleeping_cycles, "sleeping_cycles"},
}};

/// A source line's part in one count. For barrier_cycles, `actual` is the barriers that it executed.
struct hot_line {
  count of = count::instructions;
  std::string file;  // empty for code built without -lineinfo
  std::int64_t line = 0;
  double actual = 0;
  std::optional<double> ideal;
};

/// Where a kernel's code comes from. It is empty without -lineinfo, and in a baseline.
struct kernel_source {
  std::map<quantity_kind, source_line> lines{};  // for each class of instruction, the one that has most of it
  std::vector<source_range> ranges{};            // of the kernel, and of each function of the user's that it inlines
};

/// All launches of one kernel within one range in one call of the body; the shape is that of the first. A version 1
/// file stops at local_bytes, and the later fields are zero or empty where they are not known.
struct kernel_profile {
  std::string name;
  std::int64_t launches = 0;
  double time_us = 0;
  std::array<std::int64_t, 3> grid{};
  std::array<std::int64_t, 3> block{};
  std::int64_t registers = 0;
  std::int64_t shared_bytes = 0;
  std::int64_t local_bytes = 0;

  std::int64_t threads = 0;          // over all launches
  std::int64_t resident_blocks = 0;  // the most that fit on a multiprocessor
  std::string limiter{};             // of those: threads, registers, shared memory or blocks
  std::string code{};                // a hash of the machine code
  std::map<count, double> counts{};  // one that is zero is left out
  double instruction_noise = 0;      // the share by which instructions vary between calls, as in a kernel that spins
  std::vector<hot_line> lines{};     // for each count, the worst first
  std::string symbol{};              // the mangled name, which no baseline keeps
  /// From patched loads and stores, which need no permission: those of `counts` that are about accesses, over every
  /// launch of the symbol in the call. They are estimated from some of the blocks. Its instructions are the plain loads
  /// and stores of global and shared memory.
  std::optional<std::map<count, double>> accesses{};
  std::string range{};
  std::vector<std::size_t> ordinals{};  // which of the call's launches of `symbol` these are, from 0; in no file
  bool is_brief = false;  // a long step's baseline keeps only its times, shape, resources, hash and classes
  // Known only of the kernels that take the most time.
  std::optional<launch_values> given{};
  std::map<quantity, double> classes{};  // of instruction, as in a kernel check; one that is zero is left out
  kernel_source source{};

  std::string title() const { return path_of(range, name); }
  bool has_counts() const { return counts.count(count::instructions) != 0; }
  double total(count of) const { return counts.count(of) != 0 ? counts.at(of) : 0; }
};

/// What a call spends on the device beside its kernels.
struct timeline {
  double copy_us = 0;
  double copy_bytes = 0;
  double pageable_bytes = 0;  // the part of copy_bytes that goes to or from pageable host memory
  double memset_us = 0;
  double memset_bytes = 0;
  double idle_us = 0;     // between the first activity and the last
  double overlap_us = 0;  // what running side by side saves
};

/// Where the user's code makes a call of the driver.
struct caller {
  std::string of;  // the key of profile::calls that counts it, if one does
  std::string function;
  std::string file;  // empty for host code built without -g
  std::int64_t line = 0;
  std::int64_t calls = 0;
  std::string range{};
  std::string name{};    // of the driver's function, or of the kernel that it launches
  std::string callee{};  // the function of the runtime or of a library that the user's code calls for it
  double time_us = 0;
};

/// A kernel with less of a call's time is not worth reading or patching.
constexpr double notable_kernel_share = 0.005;

/// Of kernels or costs.
template <class Item>
std::vector<Item*> longest_first(std::vector<Item>& items, std::size_t most = SIZE_MAX) {
  std::vector<Item*> ranked;
  ranked.reserve(items.size());
  for (auto& item : items) ranked.push_back(&item);
  std::stable_sort(ranked.begin(), ranked.end(), [](Item* a, Item* b) { return a->time_us > b->time_us; });
  ranked.resize(std::min(ranked.size(), most));
  return ranked;
}

/// The name of the caller that does most for the peak of a framework's pool.
constexpr const char* pool_peak = "pool peak";

struct profile {
  std::vector<kernel_profile> kernels;
  std::map<std::string, double> calls;  // launches, copies, memsets, allocations, synchronisations
  std::optional<core::timeline> timeline{};
  std::vector<caller> callers{};
  std::optional<std::vector<cost>> costs{};  // older files have only the timeline
  std::vector<span> spans{};                 // of a process that explains, and never in a baseline
};

/// Replaces each path of a source file in it.
template <class Locate>
void locate_sources(profile& seen, const Locate& located) {
  for (auto& site : seen.callers) site.file = located(site.file);
  if (seen.costs) {
    for (auto& spent : *seen.costs) spent.file = located(spent.file);
  }
  for (auto& kernel : seen.kernels) {
    for (auto& hot : kernel.lines) hot.file = located(hot.file);
    for (auto& item : kernel.source.lines) item.second.file = located(item.second.file);
    for (auto& lines : kernel.source.ranges) lines.file = located(lines.file);
  }
}

struct cause {
  std::string kind;
  std::string kernel;  // empty if it lies in no one kernel
  std::string text;
  std::string file{};  // empty, and the line zero, where not known
  std::int64_t line = 0;
};

}  // namespace cugate::core

// What can be measured. Every quantity is stored, judged, accepted and shown by the same code.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>

namespace cugate::core {

/// `time` is that of a call, or of a phase or a percentile if the measurement's identity and setup say so.
enum class quantity_kind {
  time,
  counter,
  limit,
  mean_time,
  host_time,
  launch_cost,
  host_code_time,
  driver_time,
  calling_threads,
  host_reference,
  host_load,
  bus_reference,
  transfer_time,
  transfer_bytes,
  overlap_time,
  compute_time,
  sm_clock,
  device_time,
  kernel_time,
  range_time,
  peak_memory,
  kept_memory,
  graph_memory,
  // Of a compiled kernel. From fp32 on they are the classes of instruction, which core/machine_code/classes.cpp counts.
  registers,
  stack,
  recursion,
  spills,
  shared_memory,
  launch_bound,
  occupancy,
  code_size,
  loop_size,
  copy_depth,
  multiply_depth,
  fp32,
  fp64,
  tensor,
  warpgroup_multiplies,
  warpgroup_waits,
  local,
  global_256,
  global_128,
  global_64,
  global_32,
  global_16,
  global_8,
  read_only_loads,
  ordinary_loads,
  generic,
  coalesced,
  scattered,
  async_copies,
  bulk_copies,
  copy_barriers,
  shared_128,
  shared_64,
  shared_32,
  shared_16,
  conflict_free,
  conflicting,
  atomics,
  global_swaps,
  shared_swaps,
  barriers,
  block_fences,
  device_fences,
  system_fences,
  divergent,
  divisions_32,
  divisions_64,
  exact_divisions,
  range_reductions,
  calls,
  system_calls,
};

/// A timed quantity is positive, and noisy until its runs show otherwise. An exact one may be any number, and is taken
/// to be free of noise until its runs show otherwise.
enum class nature { timed, exact };

enum class effect {
  fails,    // a regression fails the measurement
  depends,  // core/comparison/quantities.cpp says for which bodies it does
  informs,  // it is kept, and not judged
};

enum class better { lower, higher };

struct quantity_traits {
  const char* key;    // in files
  const char* title;  // in messages
  const char* unit;
  core::nature nature;
  core::effect effect;
  // A tolerance of its own, in percent and in its unit. Without one it takes the measurement's.
  std::optional<double> percent{};
  double absolute = 0;
};

/// A row for each quantity_kind, in its order.
constexpr std::array<quantity_traits, 74> quantity_table = {{
    {"time", "time", "us", nature::timed, effect::fails},
    {"counter", "counter", "", nature::exact, effect::fails},
    {"limit", "limit", "us", nature::timed, effect::informs},
    // With the rare slow calls that `time` leaves out. core/comparison/slow_calls.cpp says when it fails.
    {"mean_time", "mean time", "us", nature::timed, effect::depends},
    // The blocking kernel hides it from events. Hosts differ, so it has to double.
    {"host_time", "host time", "us", nature::timed, effect::fails, 100, 50},
    // The same in units of an empty launch on that host, which differs far less.
    {"launch_cost", "host time", "empty launches", nature::timed, effect::depends, 20, 0},
    // What core/comparison/host_part.cpp tells the host's doing from the code's by. The first two may be zero.
    {"host_code_time", "host code", "us", nature::exact, effect::informs},
    {"driver_time", "calls of CUDA", "us", nature::exact, effect::informs},
    {"calling_threads", "threads that call CUDA", "", nature::exact, effect::informs},  // only if there are several
    {"host_reference", "host reference", "us", nature::timed, effect::informs},
    {"host_load", "host load", "threads a core", nature::exact, effect::informs},
    // The same for core/comparison/bus_part.cpp and a body with transfers. The first three are named by their route.
    {"bus_reference", "reference transfer", "us", nature::timed, effect::informs},
    {"transfer_time", "transfers", "us", nature::exact, effect::informs},
    {"transfer_bytes", "transferred", "B", nature::exact, effect::informs},
    {"overlap_time", "overlap", "us", nature::exact, effect::informs},
    {"compute_time", "compute time", "us", nature::timed, effect::fails},  // device time without the transfers
    {"sm_clock", "SM clock", "MHz", nature::timed, effect::informs},
    {"device_time", "device time", "us", nature::timed, effect::depends},
    {"kernel_time", "kernel", "us", nature::timed, effect::depends},
    {"range_time", "range", "us", nature::timed, effect::depends},
    {"peak_memory", "peak memory", "B", nature::exact, effect::fails, 5, 64 << 10},
    {"kept_memory", "memory kept by each call", "B", nature::exact, effect::fails, 5, 0},
    {"graph_memory", "graph memory", "B", nature::exact, effect::fails, 5, 64 << 10},
    // core/machine_code/kernel_losses.cpp says which changes of these fail.
    {"registers", "registers", "registers", nature::exact, effect::fails},
    {"stack_bytes", "stack", "B", nature::exact, effect::informs},
    {"recursion", "recursion", "", nature::exact, effect::informs},
    {"spills", "spills and refills", "", nature::exact, effect::informs},
    {"shared_bytes", "shared memory", "B", nature::exact, effect::informs},
    {"launch_bound", "launch bound", "threads", nature::exact, effect::informs},
    {"occupancy_percent", "occupancy", "%", nature::exact, effect::informs},
    {"code_bytes", "code size", "B", nature::exact, effect::informs},
    {"loop_bytes", "largest loop", "B", nature::exact, effect::informs},
    {"copy_depth", "groups of copies in flight", "", nature::exact, effect::informs},
    {"multiply_depth", "groups of multiplies in flight", "", nature::exact, effect::informs},
    {"fp32", "FP32 instructions", "", nature::exact, effect::informs},
    {"fp64", "FP64 instructions", "", nature::exact, effect::informs},
    {"tensor", "tensor-core instructions", "", nature::exact, effect::informs},
    {"warpgroup_multiplies", "warpgroup multiplies", "", nature::exact, effect::informs},
    {"warpgroup_waits", "warpgroup waits", "", nature::exact, effect::informs},
    {"local", "local accesses", "", nature::exact, effect::informs},
    {"global_256", "256-bit accesses", "", nature::exact, effect::informs},
    {"global_128", "128-bit accesses", "", nature::exact, effect::informs},
    {"global_64", "64-bit accesses", "", nature::exact, effect::informs},
    {"global_32", "32-bit accesses", "", nature::exact, effect::informs},
    {"global_16", "16-bit accesses", "", nature::exact, effect::informs},
    {"global_8", "8-bit accesses", "", nature::exact, effect::informs},
    {"read_only_loads", "read-only loads", "", nature::exact, effect::informs},
    {"ordinary_loads", "ordinary loads", "", nature::exact, effect::informs},
    {"generic", "generic accesses", "", nature::exact, effect::informs},
    {"coalesced", "coalesced accesses", "", nature::exact, effect::informs},
    {"scattered", "scattered accesses", "", nature::exact, effect::informs},
    {"async_copies", "asynchronous copies", "", nature::exact, effect::informs},
    {"bulk_copies", "bulk copies", "", nature::exact, effect::informs},
    {"copy_barriers", "barriers for copies", "", nature::exact, effect::informs},
    {"shared_128", "128-bit shared accesses", "", nature::exact, effect::informs},
    {"shared_64", "64-bit shared accesses", "", nature::exact, effect::informs},
    {"shared_32", "32-bit shared accesses", "", nature::exact, effect::informs},
    {"shared_16", "8- and 16-bit shared accesses", "", nature::exact, effect::informs},
    {"conflict_free", "conflict-free shared accesses", "", nature::exact, effect::informs},
    {"conflicting", "conflicting shared accesses", "", nature::exact, effect::informs},
    {"atomics", "atomics", "", nature::exact, effect::informs},
    {"global_swaps", "global compare-and-swaps", "", nature::exact, effect::informs},
    {"shared_swaps", "shared compare-and-swaps", "", nature::exact, effect::informs},
    {"barriers", "barriers", "", nature::exact, effect::informs},
    {"block_fences", "block fences", "", nature::exact, effect::informs},
    {"device_fences", "device fences", "", nature::exact, effect::informs},
    {"system_fences", "system fences", "", nature::exact, effect::informs},
    {"divergent", "divergent branches", "", nature::exact, effect::informs},
    {"divisions_32", "32-bit divisions", "", nature::exact, effect::informs},
    {"divisions_64", "64-bit divisions", "", nature::exact, effect::informs},
    {"exact_divisions", "IEEE divisions and roots", "", nature::exact, effect::informs},
    {"range_reductions", "full-range sines and the like", "", nature::exact, effect::informs},
    {"calls", "calls", "", nature::exact, effect::informs},
    {"system_calls", "calls of printf and the like", "", nature::exact, effect::informs},
}};

struct quantity {
  // NOLINTNEXTLINE(google-explicit-constructor): most kinds are a whole quantity
  quantity(quantity_kind of = quantity_kind::time, std::string which = "") : kind(of), name(std::move(which)) {}

  quantity_kind kind;
  std::string name;      // tells apart several of one kind in one measurement
  std::string own_unit;  // of a counter
  core::better better = better::lower;

  const quantity_traits& traits() const { return quantity_table.at(static_cast<std::size_t>(kind)); }
  std::string unit() const { return kind == quantity_kind::counter ? own_unit : traits().unit; }
  bool is_timed() const { return traits().nature == nature::timed; }

  auto fields() const { return std::tie(kind, name, own_unit, better); }
  bool operator<(const quantity& other) const { return fields() < other.fields(); }
  bool operator==(const quantity& other) const { return fields() == other.fields(); }
};

/// The name of the host reference that is an empty launch and the wait for it. The others use only the CPU.
constexpr const char* driver_reference = "launch";

quantity counter_in(std::string unit, better direction);

/// "host_time", or "kernel_time:scale" for one with a name; and back. Nothing for a kind that this version lacks.
std::string key_of(const quantity& measured);
std::optional<quantity> quantity_with_key(std::string_view key);

/// "host time"
std::string title_of(const quantity& measured);
/// "158.0 us", "64 MiB", "12 iterations"
std::string value_text(const quantity& measured, double value);

}  // namespace cugate::core

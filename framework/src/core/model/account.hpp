// The parts that a call's time is made of.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cugate::core {

enum class part_kind { range, kernel, copy, memset, page_faults, overlap, gap, driver_call, host_code };

/// As files spell them.
constexpr std::array<std::string_view, 9> part_names = {"range",   "kernel", "copy",        "memset",   "page_faults",
                                                        "overlap", "gap",    "driver_call", "host_code"};

inline std::string_view name_of(part_kind kind) { return part_names.at(static_cast<std::size_t>(kind)); }

// Below, a `range` is a path of NVTX ranges, the outermost first: "forward > attention". It is empty outside them all.
constexpr std::string_view range_separator = " > ";

std::string path_of(const std::string& range, const std::string& name);
/// Whether `range` is `outer` or lies inside it.
bool is_within(const std::string& range, const std::string& outer);
/// Without the innermost range.
std::string parent_of(const std::string& range);
/// The innermost range that holds both.
std::string common_range(std::string a, const std::string& b);

/// What one call spends within one range on one thing that is not a kernel.
struct cost {
  part_kind kind = part_kind::gap;
  std::string range{};
  std::string name{};  // of the driver's function or the host's; a copy's direction
  double calls = 0;
  double time_us = 0;
  double idle_us = 0;  // of the host's time, the part in which the device had nothing to do
  double bytes = 0;
  double pageable_bytes = 0;
  std::string callee{};  // of host code: the library's function in which `name` spends this time
  // Of host code, and never in a baseline.
  std::string called_from{};
  std::string file{};
  std::int64_t line = 0;
};

/// Their sum, within the range that holds both, and with the rest as in the first.
cost merged(cost first, const cost& second);
/// One for each kind, range, name and callee.
std::vector<cost> merged(const std::vector<cost>& costs);

// In accounts and spans, for what has no name of its own.
constexpr const char* gaps_name = "idle gaps";
constexpr const char* host_code_name = "host code";
constexpr const char* page_faults_name = "page faults";

/// A stretch of one traced call, in microseconds from the call's start.
struct span {
  part_kind kind = part_kind::range;
  std::string range{};  // those around it
  std::string name{};
  std::int64_t lane = 0;  // on the device, the stream; on the host, the thread, with 0 for the body's
  double start_us = 0;
  double end_us = 0;
};

/// One part of a call in the baseline and now. An account's rows add up to the time that was measured on each side.
struct account_row {
  part_kind kind = part_kind::gap;
  std::string range{};
  std::string name{};
  double before_us = 0;  // overlap saves time, so its own is negative
  double now_us = 0;
  bool guilty = false;

  double growth_us() const { return now_us - before_us; }
};

}  // namespace cugate::core

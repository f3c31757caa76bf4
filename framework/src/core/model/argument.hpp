// What the launches of a kernel are given, apart from their shape.
#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace cugate::core {

enum class argument_kind {
  integer,
  mean,  // of an integer that differs between the launches of one call
  real,
  bits,  // of what may be a floating-point number or a part of one, or of several; only a change means anything
  // The value of a pointer is its alignment, up to a sector.
  device_pointer,
  managed_pointer,
  host_pointer,
  stray,     // an address of host memory that CUDA does not know, as uninitialised bytes often are; it has no value
  unsteady,  // it differs between calls or processes, as a seed does, and is no evidence
};

/// As files spell them.
constexpr std::array<std::string_view, 9> argument_names = {"int",     "mean", "real",  "bits",    "pointer",
                                                            "managed", "host", "stray", "unsteady"};

constexpr double sector_bytes = 32;

/// A parameter, or one word of a struct that is passed by value.
struct argument {
  int position = 0;  // from 1
  int member = -1;   // the word's offset in its struct, which may be padding; or -1
  argument_kind kind = argument_kind::integer;
  double value = 0;
  // No file keeps these.
  int offset = 0;          // among all parameters
  bool is_narrow = false;  // under four bytes

  bool is_pointer() const { return kind >= argument_kind::device_pointer && kind <= argument_kind::host_pointer; }
  bool has_value() const { return kind < argument_kind::stray; }
  bool has_place_of(const argument& other) const { return position == other.position && member == other.member; }
};

enum class attribute { carveout, cache_preference, cluster_blocks, programmatic, priority, persisting_bytes };

constexpr std::array<std::string_view, 6> attribute_names = {
    "carveout_percent", "cache_preference", "cluster_blocks", "programmatic", "priority", "persisting_bytes"};

struct parameter {
  std::size_t offset = 0;
  std::size_t size = 0;
};

/// What the driver was given for one launch.
struct raw_launch {
  std::shared_ptr<const std::vector<parameter>> parameters;
  std::string bytes{};  // with each parameter at its offset
  std::map<attribute, double> attributes{};
};

/// What is the same in every call of a body.
struct launch_values {
  std::vector<argument> arguments{};
  std::map<attribute, double> attributes{};  // without those that are left at their default
  bool is_confirmed = false;                 // by a second process
};

}  // namespace cugate::core

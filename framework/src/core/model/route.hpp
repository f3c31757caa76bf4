// The ways in which data crosses the bus between host and device. Each has a speed of its own on each host.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <tuple>
#include <vector>

namespace cugate::core {

enum class crossing {
  pinned,      // a copy
  pageable,    // a copy that the driver stages
  prefetched,  // managed memory
  faulted,     // managed memory that a kernel waits for
  mapped,      // the host's memory, which a kernel reads or writes in place
};

inline constexpr std::array crossings = {crossing::pinned, crossing::pageable, crossing::prefetched, crossing::faulted,
                                         crossing::mapped};

struct route {
  /// A small transfer is bound by latency, and a middling one stays in the CPU's caches.
  static constexpr std::array<std::size_t, 3> sizes = {16 << 10, 256 << 10, 4 << 20};

  crossing by = crossing::pinned;
  bool to_device = true;
  std::size_t bytes = sizes.back();

  /// "pinned_in_256K", which names its quantities.
  std::string name() const;

  bool operator<(const route& other) const {
    return std::tie(by, to_device, bytes) < std::tie(other.by, other.to_device, other.bytes);
  }
};

/// With the nearest of the sizes.
route route_of(crossing by, bool to_device, double bytes);
const std::vector<route>& all_routes();

/// Names the transfer time that is the most which host code may spend on bringing transferred data back into its
/// caches.
constexpr const char* host_access = "host_access";

}  // namespace cugate::core

#pragma once

#include <cstddef>
#include <string>

namespace cugate::core {

/// The device class of host measurements.
std::string cpu_device();
/// Tells this machine from others with the same CPU.
std::string machine_id();
std::size_t largest_cache_bytes();

}  // namespace cugate::core

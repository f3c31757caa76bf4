#pragma once

#include <cstddef>
#include <string>

namespace cugate::core {

const std::string& cpu_model();
std::string host_name();
/// Tells this machine from others with the same CPU.
std::string machine_id();
std::size_t largest_cache_bytes();

}  // namespace cugate::core

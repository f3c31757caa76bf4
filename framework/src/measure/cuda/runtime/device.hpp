#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace cugate::core {

struct device_facts {
  std::string model;  // tells H100 PCIe from SXM, and a MIG slice from its card
  std::string uuid;
  int multiprocessors;
  std::size_t l2_bytes;
  std::optional<double> peak_bytes_per_s;
  std::optional<double> peak_flops_per_s;  // of any kind of operation
  std::string driver;
  std::string toolkit;
  bool shares_host_memory;
  bool has_concurrent_managed_access;
  bool is_hopper;
};

/// Of the current device. It creates no context.
const device_facts& facts_of_device();

}  // namespace cugate::core

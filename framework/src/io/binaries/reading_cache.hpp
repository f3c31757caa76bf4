// Keeps what the disassembler found, so that device code which did not change is not disassembled again.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/model/profile.hpp"
#include "io/binaries/module.hpp"

namespace cugate::core {

/// All that one fatbin or cubin holds.
struct code_reading {
  std::vector<device_module> modules;          // in the order of extract_cubins()
  std::vector<std::string> ptx_architectures;  // of the PTX that has kernels
};

/// Of a kernel that a process has loaded.
struct loaded_kernel {
  std::map<quantity, double> classes;
  kernel_source source;
  std::vector<std::size_t> parameter_words;  // the offsets of those that it reads
};

using loaded_kernels = std::map<std::string, loaded_kernel>;  // by symbol
using lines_by_symbol = std::map<std::string, heaviest_lines>;

/// A file for each value, named after the bytes that it came from, the tools and cugate itself. So nothing in it goes
/// stale, any number of processes can share it, and what cannot be read or written is only a miss.
class reading_cache {
 public:
  /// An empty `folder` stands for the user's cache. Removes the files that have long been unused.
  reading_cache(fs::path folder, const binary_tools& tools);

  std::string key_of(std::string_view bytes) const;

  /// For a code_reading, loaded_kernels, lines_by_symbol, or a vector of kernel_label.
  template <class Value>
  std::optional<Value> find(const std::string& key) const;
  template <class Value>
  void keep(const std::string& key, Value value) const;

 private:
  fs::path folder_;
  std::string programs_;
};

}  // namespace cugate::core

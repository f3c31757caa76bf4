// The machine code of kernels that a process has loaded, those of libraries and JIT compilers included.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/model/profile.hpp"
#include "io/binaries/cubin.hpp"
#include "support/files.hpp"

namespace cugate::core {

/// On PATH, beside nvcc, or in the toolkit or the Python environment that holds `library`, where Triton brings one.
/// Throws missing_tool.
fs::path find_nvdisasm(const fs::path& library);

/// Starting nvdisasm costs far more than a kernel does, so it keeps what it has read, and reads a small module whole.
class loaded_code {
 public:
  explicit loaded_code(fs::path nvdisasm) : nvdisasm_(std::move(nvdisasm)) {}

  /// Gives each kernel its classes and source lines, and drops the arguments that its code does not read, such as a
  /// struct's padding. Throws an input_error if a module cannot be read in time, after it has done the others.
  void describe(const std::multimap<const cubin*, kernel_profile*>& kernels);

 private:
  struct reading {
    std::map<quantity, double> classes;
    kernel_source source;
    std::set<std::size_t> parameter_words;  // their offsets
  };
  using readings = std::map<std::string, reading>;  // by symbol

  readings read(const cubin& module, const std::vector<std::string>& symbols) const;

  fs::path nvdisasm_;
  std::map<const cubin*, readings> known_;
};

}  // namespace cugate::core

// The machine code of kernels that a process has loaded, those of libraries and JIT compilers included.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/model/profile.hpp"
#include "io/binaries/cubin.hpp"
#include "support/files.hpp"

namespace cugate::core {

/// Starting nvdisasm costs far more than a kernel does, so it keeps what it has read, and reads a small module whole.
class loaded_code {
 public:
  /// nvdisasm is looked for on PATH, beside nvcc, and in the toolkit or Python environment that holds `library`, where
  /// Triton brings one.
  explicit loaded_code(fs::path library) : library_(std::move(library)) {}

  /// Gives the notable kernels their classes and source lines, and drops the arguments that their code does not read,
  /// such as a struct's padding. `module_of` may give null for a symbol. Returns why some could not be read.
  std::vector<std::string> describe(profile& seen, const std::function<const cubin*(const std::string&)>& module_of);

 private:
  struct reading {
    std::map<quantity, double> classes;
    kernel_source source;
    std::set<std::size_t> parameter_words;  // their offsets
  };
  using readings = std::map<std::string, reading>;  // by symbol

  static readings read(const cubin& module, const std::vector<std::string>& symbols, const fs::path& nvdisasm);
  std::vector<std::string> read_all(const std::map<const cubin*, std::vector<std::string>>& unread);

  fs::path library_;
  std::map<const cubin*, readings> known_;
};

}  // namespace cugate::core

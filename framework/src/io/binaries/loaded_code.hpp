// The machine code of kernels that a process has loaded, those of libraries and JIT compilers included.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/model/profile.hpp"
#include "io/binaries/cubin.hpp"
#include "io/binaries/reading_cache.hpp"

namespace cugate::core {

/// Starting nvdisasm costs far more than a kernel does, so it reads a small module whole, and keeps what it has read
/// in the user's cache.
class loaded_code {
 public:
  /// nvdisasm is looked for on PATH, beside nvcc, and in the toolkit or Python environment that holds `library`, where
  /// Triton brings one.
  explicit loaded_code(fs::path library) : library_(std::move(library)) {}

  /// Gives the notable kernels their classes and source lines, and drops the arguments that their code does not read,
  /// such as a struct's padding. `module_of` may give null for a symbol. Returns why some could not be read.
  std::vector<std::string> describe(profile& seen, const std::function<const cubin*(const std::string&)>& module_of);

 private:
  std::vector<std::string> read_all(const std::map<const cubin*, std::vector<std::string>>& unread);

  fs::path library_;
  std::map<const cubin*, loaded_kernels> known_;
};

}  // namespace cugate::core

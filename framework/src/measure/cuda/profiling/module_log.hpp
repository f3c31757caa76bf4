// The machine code that a process loads, and which of it each kernel runs.
#pragma once

#include <cupti.h>

#include <deque>
#include <map>
#include <string>

#include "io/binaries/cubin.hpp"

namespace cugate::core {

/// A symbol does not tell the module: Triton and NVRTC give every specialisation of a kernel the same. CUPTI does not
/// tell a module's handle either, so a module is tied to the call of the driver during which it was loaded.
class module_log {
 public:
  void add(std::string bytes);
  /// For each call of the driver that has succeeded.
  void hear(const CUpti_CallbackData& call);
  /// That of the kernel's latest launch, or else the latest to be loaded that holds it. Null if there is none.
  const cubin* module_of(const std::string& symbol) const;

 private:
  std::deque<cubin> modules_;
  const cubin* just_loaded_ = nullptr;
  std::map<const void*, const cubin*> by_handle_;  // of a module or a function
  std::map<std::string, const cubin*, std::less<>> launched_;
};

}  // namespace cugate::core

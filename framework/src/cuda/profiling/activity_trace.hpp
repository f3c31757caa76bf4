#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace cugate::core {

class attachment;

/// A kernel, copy or memset as the device ran it.
struct activity {
  enum class kind { kernel, copy, memset };

  kind what = kind::kernel;
  std::uint64_t start_ns = 0;
  std::uint64_t end_ns = 0;

  std::uint64_t bytes = 0;  // of a copy or memset
  bool is_pageable = false;

  std::string name{};  // of a kernel, mangled
  std::array<std::int64_t, 3> grid{};
  std::array<std::int64_t, 3> block{};
  int registers = 0;
  int shared_bytes = 0;
  int local_bytes = 0;
  int carveout_percent = -1;  // if the kernel asks for one

  double us() const { return static_cast<double>(end_ns - start_ns) / 1e3; }
};

/// CUPTI's activity records. Each trace gets all of them. Tracing slows every launch, so it stops with the last trace.
class activity_trace {
 public:
  /// For owners that take turns to read.
  static std::shared_ptr<activity_trace> shared();

  activity_trace();
  activity_trace(const activity_trace&) = delete;
  activity_trace& operator=(const activity_trace&) = delete;
  ~activity_trace();

  /// What has completed since the last call, by start time.
  std::vector<activity> collect();

 private:
  std::shared_ptr<attachment> attached_;
};

}  // namespace cugate::core

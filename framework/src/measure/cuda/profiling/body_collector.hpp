#pragma once

#include "measure/backend/inspection.hpp"
#include "measure/cuda/profiling/collectors.hpp"
#include "measure/gpu/gpu_body.hpp"

namespace cugate::core {

/// CUPTI's collectors, over a user's workload.
class body_collector final : public collector {
 public:
  /// See trace_calls for `decides`.
  body_collector(gpu_body& body, bool decides);

  call_trace trace(bool explains) override;
  void add_counts(profile& seen) override;
  void add_lines(profile& seen) override;
  std::map<std::string, double> hardware_counters(const profile& seen) override;
  profile patched_accesses() override;

 private:
  gpu_body& body_;
  body_pass pass_;
  bool decides_;
};

}  // namespace cugate::core

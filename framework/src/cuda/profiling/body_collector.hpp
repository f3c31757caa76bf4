#pragma once

#include <memory>

#include "backend/inspection.hpp"
#include "cuda/profiling/collectors.hpp"
#include "cuda/timing/body.hpp"

namespace cugate::core {

/// CUPTI's collectors, over a user's workload.
class body_collector final : public collector {
 public:
  /// `attached` is set to what keeps CUPTI attached.
  body_collector(const detail::workload_spec& spec, const workbench& bench, std::shared_ptr<void>& attached);

  call_trace trace() override;
  void add_counts(profile& seen) override;
  void add_lines(profile& seen) override;
  std::map<std::string, double> hardware_counters() override;

 private:
  detail::workload_spec spec_;
  gpu_body body_;
  body_pass pass_;
  std::shared_ptr<void>& attached_;
};

}  // namespace cugate::core

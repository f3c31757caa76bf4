#pragma once

#include <cupti.h>

#include <map>
#include <mutex>
#include <optional>

#include "core/model/activity.hpp"
#include "measure/cuda/profiling/nvtx_injection.hpp"
#include "measure/cuda/profiling/stack_sampler.hpp"

namespace cugate::core {

/// Writes down the host's side of a trace: the calls that a driver_listener passes on, ranges, and samples of the
/// stack. The thread that makes it is the body's. What a listener does between begin() and end() counts as the driver's
/// time.
class host_log {
 public:
  void begin(const CUpti_CallbackData& call, bool takes_stack);
  void end(const CUpti_CallbackData& call, bool succeeded);

  /// On the body's thread.
  void sample(bool is_on);
  bool is_bodys_thread() const { return thread_number() == thread_; }

  /// What has ended since the last call. Samples go only to the body's thread.
  host_activity take();

 private:
  const std::int64_t thread_ = thread_number();
  std::mutex guard_;
  std::map<std::int64_t, driver_call> begun_;  // by thread
  std::vector<driver_call> ended_;
  range_log ranges_;
  std::optional<stack_sampler> sampler_;
};

}  // namespace cugate::core

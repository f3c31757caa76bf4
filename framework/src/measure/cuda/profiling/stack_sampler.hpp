#pragma once

#include <vector>

#include "core/model/activity.hpp"

namespace cugate::core {

/// Samples the stack of the thread that makes it, by the wall clock, with a timer's signal. That needs no privileges,
/// and disturbs the thread, so it is for a process that times nothing. There is one at most.
class stack_sampler {
 public:
  /// Throws cugate::error if the system has no timer to spare.
  stack_sampler();
  stack_sampler(const stack_sampler&) = delete;
  stack_sampler& operator=(const stack_sampler&) = delete;
  ~stack_sampler();

  /// The driver's calls are timed exactly, and its frames are best left alone. Only on the sampled thread, like the
  /// next.
  static void skip(bool is_in_driver);
  static std::vector<stack_sample> take();
};

/// Gives the language's current frames to the samples that have none yet; see host_stacks.hpp.
void take_language_sample();

}  // namespace cugate::core

#include "measure/cuda/profiling/host_log.hpp"

#include <utility>

#include "measure/cuda/profiling/driver_calls.hpp"
#include "measure/cuda/profiling/host_stacks.hpp"

namespace cugate::core {

void host_log::begin(const CUpti_CallbackData& call, bool takes_stack) {
  const double start_us = steady_us();
  if (is_bodys_thread() && sampler_) stack_sampler::skip(true);
  driver_call made{role_of(call),
                   start_us,
                   start_us,
                   call.correlationId,
                   is_bodys_thread() ? 0 : thread_number(),
                   std::string(name_of(call))};
  if (takes_stack) made.place = place_of_driver_call(launched_by(call) != nullptr ? call.symbolName : "");
  const std::lock_guard lock(guard_);
  begun_[thread_number()] = std::move(made);
}

void host_log::end(const CUpti_CallbackData& call, bool succeeded) {
  if (is_bodys_thread() && sampler_) stack_sampler::skip(false);
  const std::lock_guard lock(guard_);
  auto& made = begun_[thread_number()];
  if (made.step != call.correlationId || made.name.empty()) return;
  if (const char* kind = succeeded ? kind_of(call) : nullptr) made.counted_as = kind;
  made.end_us = steady_us();
  // A loop that only polls is one wait, however often it asks.
  constexpr double longest_turn_us = 5;
  auto* const last = ended_.empty() ? nullptr : &ended_.back();
  if (!succeeded && last != nullptr && last->what == driver_call::kind::wait && last->thread == made.thread &&
      last->name == made.name && made.start_us - last->end_us < longest_turn_us) {
    last->end_us = made.end_us;
  } else {
    ended_.push_back(std::exchange(made, {}));
  }
}

void host_log::sample(bool is_on) {
  sampler_.reset();
  if (is_on) sampler_.emplace();
}

host_activity host_log::take() {
  host_activity taken{{}, range_log::take()};
  for (auto& range : taken.ranges) range.thread = range.thread == thread_ ? 0 : range.thread;
  if (is_bodys_thread() && sampler_) taken.samples = stack_sampler::take();
  const std::lock_guard lock(guard_);
  taken.driver_calls = std::exchange(ended_, {});
  return taken;
}

}  // namespace cugate::core

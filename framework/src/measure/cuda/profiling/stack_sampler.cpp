#include "measure/cuda/profiling/stack_sampler.hpp"

#include <execinfo.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <ctime>
#include <cugate/error.hpp>
#include <utility>

#include "measure/cuda/profiling/host_stacks.hpp"
#include "measure/cuda/profiling/nvtx_injection.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

constexpr long mean_interval_ns = 100'000;
constexpr std::size_t most_waiting_samples = 4096;

struct raw_sample {
  double at_us = 0;
  double weight_us = 0;
  void* interrupted = nullptr;
  int depth = 0;
  std::array<void*, 64> stack{};
};

// The handler and the code that it interrupts are one thread, so a flag is all the exclusion that they need.
struct sampler_state {
  timer_t timer{};
  std::int64_t thread = 0;
  std::atomic<bool> is_on = false;
  std::atomic<bool> is_skipping = false;
  double armed_us = 0;
  std::uint32_t random = 1;
  std::vector<raw_sample> waiting = std::vector<raw_sample>(most_waiting_samples);
  std::atomic<std::size_t> count = 0;
  std::vector<stack_sample> placed;
};

// Never destroyed, and the handler stays: a signal may still be on its way when the timer is deleted.
sampler_state* sampling = nullptr;

#if defined(__x86_64__)
auto& result_register(ucontext_t& context) { return context.uc_mcontext.gregs[REG_RAX]; }
auto program_counter(const ucontext_t& context) { return context.uc_mcontext.gregs[REG_RIP]; }
#else
auto& result_register(ucontext_t& context) { return context.uc_mcontext.regs[0]; }
auto program_counter(const ucontext_t& context) { return context.uc_mcontext.pc; }
#endif

// Once for each sample, so that a slow handler cannot starve the thread, and irregularly, so as not to fall in step.
void arm_timer() {
  sampling->random = sampling->random * 1664525U + 1013904223U;
  itimerspec when{};
  when.it_value.tv_nsec = mean_interval_ns / 2 + static_cast<long>(sampling->random >> 8) % mean_interval_ns;
  timer_settime(sampling->timer, 0, &when, nullptr);
  sampling->armed_us = steady_us();
}

// SA_RESTART does not cover a sleep, a poll or a wait with a time limit. Until the handler returns, the kernel can
// still be asked to finish one. If the register only happens to hold that value, there is none, and the answer is the
// same.
void finish_system_call(ucontext_t& context) {
  auto& result = result_register(context);
  if (static_cast<long>(result) != -EINTR) return;
  const long finished = syscall(SYS_restart_syscall);
  result = static_cast<std::remove_reference_t<decltype(result)>>(finished == -1 ? -errno : finished);
}

void on_timer_signal(int /*signal*/, siginfo_t* /*info*/, void* interrupted) {
  const int saved_errno = errno;
  auto& context = *static_cast<ucontext_t*>(interrupted);
  const double at_us = steady_us();
  finish_system_call(context);
  if (sampling->is_on && !sampling->is_skipping && sampling->count < most_waiting_samples) {
    auto& sample = sampling->waiting[sampling->count++];
    sample.at_us = at_us;
    sample.weight_us = steady_us() - sampling->armed_us;
    sample.interrupted = reinterpret_cast<void*>(program_counter(context));  // NOLINT(performance-no-int-to-ptr)
    const auto ask = current_language().ask_for_sample;
    sample.depth = ask != nullptr ? 0 : backtrace(sample.stack.data(), static_cast<int>(sample.stack.size()));
    if (ask != nullptr) ask();
  }
  if (sampling->is_on) arm_timer();
  errno = saved_errno;
}

// Without the handler's frames. The interrupted one's address is no return address, so it is made to look like one.
std::vector<void*> stack_of(const raw_sample& sample) {
  const auto* const end = sample.stack.begin() + sample.depth;
  std::vector<void*> stack(std::find(sample.stack.begin(), end, sample.interrupted), end);
  if (!stack.empty()) stack.front() = static_cast<char*>(stack.front()) + 1;
  return stack;
}

void place_samples() {
  if (sampling->count == 0) return;
  const bool was_skipping = sampling->is_skipping.exchange(true);
  const bool has_language = current_language().ask_for_sample != nullptr;
  const auto in_language = has_language ? place_in_language() : nullptr;
  for (std::size_t i = 0; i < sampling->count; ++i) {
    const auto& sample = sampling->waiting[i];
    const auto place = has_language ? in_language : place_of(stack_of(sample));
    if (place) sampling->placed.push_back({sample.at_us, sample.weight_us, place});
  }
  sampling->count = 0;
  sampling->is_skipping = was_skipping;
}

}  // namespace

stack_sampler::stack_sampler() {
  const int signal_number = SIGRTMAX - 3;  // programs take theirs from the other end
  if (sampling == nullptr) {
    sampling = new sampler_state;
    backtrace(sampling->waiting.front().stack.data(), 1);  // the first loads the unwinder, which no handler may do
    current_language();
    struct sigaction action {};
    action.sa_sigaction = on_timer_signal;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    sigaction(signal_number, &action, nullptr);
  }
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = signal_number;
  event._sigev_un._tid = static_cast<pid_t>(syscall(SYS_gettid));
  if (timer_create(CLOCK_MONOTONIC, &event, &sampling->timer) != 0)
    throw error(formatted("no timer can be made to sample the host's stack: {}", std::strerror(errno)));
  sampling->thread = thread_number();
  sampling->is_skipping = false;
  sampling->is_on = true;
  arm_timer();
}

stack_sampler::~stack_sampler() {
  sampling->is_on = false;
  timer_delete(sampling->timer);
  sampling->count = 0;
  sampling->placed.clear();
}

void stack_sampler::skip(bool is_in_driver) {
  if (is_in_driver) take_language_sample();  // the interpreter has not moved on since
  sampling->is_skipping = is_in_driver;
}

std::vector<stack_sample> stack_sampler::take() {
  place_samples();
  return std::exchange(sampling->placed, {});
}

void take_language_sample() {
  if (sampling != nullptr && sampling->is_on && sampling->thread == thread_number() && current_language().frames)
    place_samples();
}

}  // namespace cugate::core

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>

#include "core/explanation/traced_calls.hpp"
#include "core/statistics/summary.hpp"
#include "measure/cuda/profiling/attachment.hpp"
#include "measure/cuda/profiling/collectors.hpp"
#include "measure/cuda/profiling/driver_calls.hpp"
#include "measure/cuda/profiling/kernel_resources.hpp"
#include "measure/cuda/profiling/launch_log.hpp"
#include "measure/cuda/runtime/owners.hpp"
#include "measure/cuda/timing/kernels.hpp"

namespace cugate::core {
namespace {

constexpr std::size_t fewest_calls = 3;
constexpr std::size_t most_calls = 24;
constexpr std::chrono::milliseconds time_for_calls(4);

double steady_us() { return duration(std::chrono::steady_clock::now().time_since_epoch()).count(); }

class tracer {
 public:
  explicit tracer(const body_pass& pass) : pass_(pass) {
    pass_.listen([this](std::string_view series, bool opens) {
      if (in_body_) calls_.back().stopwatch.push_back({std::string(series), opens, now()});
    });
  }
  tracer(const tracer&) = delete;
  tracer& operator=(const tracer&) = delete;
  ~tracer() { pass_.listen(nullptr); }

  void call() {
    const double after_last_reset = start_bytes_;
    pass_.prepare();
    start_bytes_ = memory_.bytes();
    growth_between_resets.push_back(start_bytes_ - after_last_reset);
    memory_.take_peak();
    const bool needs_markers = !calls_.empty() && calls_.back().graph_launches > 0;
    auto& made = calls_.emplace_back();
    graph_launches_.clear();
    made.after_step = latest_step_;
    if (needs_markers) mark();
    made.body.first = now();
    in_body_ = true;
    pass_.call();
    in_body_ = false;
    made.body.second = now();
    wait_for_device();
    if (needs_markers) mark();
    made.last_step = latest_step_;
    made.peak_bytes = memory_.take_peak() - start_bytes_;
    made.kept_bytes = memory_.bytes() - start_bytes_;
  }

  /// Fetching records takes longer than a short call, so it is done for several at once.
  void fetch_records() { assign_records(activities_.collect(), calls_); }

  const std::vector<traced_call>& calls() const { return calls_; }

  std::map<std::string, CUfunction, std::less<>> functions;
  std::vector<double> growth_between_resets;
  launch_log launches;

 private:
  host_moment now() const { return {steady_us(), latest_step_}; }
  bool on_bodys_thread() const { return in_body_ && std::this_thread::get_id() == thread_; }

  static void mark() {
    launch_marker(nullptr);
    wait_for_device();
  }

  // Of any thread, but for the time: only the body's own can keep its caller waiting.
  void hear(const CUpti_CallbackData& call) {
    memory_.note(call);
    latest_step_ = std::max<std::int64_t>(latest_step_, call.correlationId);
    if (!in_body_) return;
    auto& made = calls_.back();
    if (const char* kind = kind_of(call)) ++made.calls[kind];
    launches.hear(call);
    auto* const function = launched_by(call);
    if (function != nullptr && functions.count(call.symbolName) == 0) functions[call.symbolName] = function;
    if (auto* const graph = graph_launched_by(call))
      made.graph_launches = std::max(made.graph_launches, ++graph_launches_[graph]);
    if (on_bodys_thread() && !made.driver_calls.empty()) made.driver_calls.back().end_us = steady_us();
  }

  // A call that fails, as a query does until the work is done, is heard of only here.
  void hear_before(const CUpti_CallbackData& call) {
    if (!on_bodys_thread()) return;
    const double start_us = steady_us();
    calls_.back().driver_calls.push_back({role_of(call), start_us, start_us});
  }

  const body_pass& pass_;
  const std::thread::id thread_ = std::this_thread::get_id();
  std::vector<traced_call> calls_;
  std::map<CUgraphExec, std::size_t> graph_launches_;
  std::atomic<std::int64_t> latest_step_ = 0;
  memory_ledger memory_;
  double start_bytes_ = 0;
  std::atomic<bool> in_body_ = false;
  activity_trace activities_;
  driver_listener listener_{[this](const CUpti_CallbackData& call) { hear(call); },
                            [this](const CUpti_CallbackData& call) { hear_before(call); }};
};

// A leak grows in most calls, and is still there after the reset, which may be what frees a call's result.
double leak_in(const std::vector<traced_call>& calls, const tracer& traced) {
  const auto& growth = traced.growth_between_resets;  // the first two lead up to the warm-up and away from it
  const double past_resets = median({growth.begin() + 2, growth.end()});
  const double in_calls = median(for_each_call(calls, [](const traced_call& call) { return call.kept_bytes; }));
  return std::max(0.0, std::min(past_resets, in_calls));
}

// The time of a lone kernel or copy is the body's, which events have measured.
bool tells_enough(const std::vector<traced_call>& calls) {
  constexpr double resolution_us = 0.1;
  if (calls.back().records.size() <= 1) return true;
  if (calls.size() <= fewest_calls) return false;
  const auto times = kernel_times(calls);
  return std::all_of(times.begin(), times.end(),
                     [](const auto& kernel) { return is_precise(kernel.second, resolution_us); });
}

// A graph's memory nodes make no call of the driver, which keeps their memory between launches and only sums it up.
double graph_bytes_of(const body_pass& pass) {
  const auto held = [] {
    std::uint64_t bytes = 0;
    if (cudaDeviceGetGraphMemAttribute(current_device(), cudaGraphMemAttrUsedMemCurrent, &bytes) != cudaSuccess)
      cudaGetLastError();  // not every device has memory nodes
    return static_cast<double>(bytes);
  };
  if (held() == 0) return 0;
  pass.prepare();
  CUGATE_CUDA_CALL(cudaDeviceGraphMemTrim(current_device()));
  const double before = held();
  pass.call();
  wait_for_device();
  return std::max(0.0, held() - before);
}

}  // namespace

call_trace trace_calls(const body_pass& pass, bool decides) {
  if (!is_watching_machine_code() && !cupti_is_recent()) {
    throw error("a CUPTI older than that of CUDA 12.6 cannot be detached safely, so it would disturb later timings");
  }
  tracer traced(pass);
  traced.call();  // it pays for instrumenting each kernel
  const auto deadline = std::chrono::steady_clock::now() + time_for_calls;
  std::vector<traced_call> calls;
  do {
    for (std::size_t i = 0; i < fewest_calls; ++i) traced.call();
    traced.fetch_records();
    calls.clear();
    std::copy_if(traced.calls().begin() + 1, traced.calls().end(), std::back_inserter(calls),
                 [](const traced_call& call) { return !call.lost_a_time; });
    if (calls.empty()) throw error("CUPTI lost the time of an activity in every call");
  } while (calls.size() < most_calls && std::chrono::steady_clock::now() < deadline &&
           (decides || !tells_enough(calls)));

  call_trace found;
  found.first_device_us = busy_us(traced.calls().front());
  found.device_us = for_each_call(calls, busy_us);
  for (const auto& call : calls) {
    for (const auto& [series, split] : split_times(call)) found.splits[series].push_back(split);
  }
  found.peak_bytes = median(for_each_call(calls, [](const traced_call& call) { return call.peak_bytes; }));
  found.kept_bytes = leak_in(calls, traced);
  found.profile = profile_of(calls, [&traced](const std::vector<const activity*>& launches) {
    const auto& launch = *launches.front();
    const auto function = traced.functions.find(launch.name);
    return resources_of(launch, function != traced.functions.end() ? function->second : nullptr);
  });
  traced.launches.describe(found.profile, calls);
  found.missing_evidence = add_machine_code(found.profile);
  const auto times = kernel_times(calls);
  for (const auto& kernel : found.profile.kernels) found.kernel_us[kernel.name] = times.at(kernel.symbol);
  if (calls.back().graph_launches > 0) found.graph_bytes = graph_bytes_of(pass);
  return found;
}

}  // namespace cugate::core

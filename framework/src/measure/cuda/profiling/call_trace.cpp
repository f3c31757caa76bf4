#include <algorithm>
#include <atomic>
#include <chrono>

#include "core/explanation/call_costs.hpp"
#include "core/explanation/ranges.hpp"
#include "core/explanation/traced_calls.hpp"
#include "core/statistics/summary.hpp"
#include "measure/cuda/profiling/activity_record.hpp"
#include "measure/cuda/profiling/attachment.hpp"
#include "measure/cuda/profiling/bus_log.hpp"
#include "measure/cuda/profiling/collectors.hpp"
#include "measure/cuda/profiling/driver_calls.hpp"
#include "measure/cuda/profiling/host_log.hpp"
#include "measure/cuda/profiling/kernel_resources.hpp"
#include "measure/cuda/profiling/launch_log.hpp"
#include "measure/cuda/runtime/owners.hpp"
#include "measure/cuda/timing/kernels.hpp"

namespace cugate::core {
namespace {

constexpr double finest_kernel_us = 0.1;
constexpr std::size_t fewest_calls = 3;
constexpr std::size_t most_calls = 24;
constexpr std::chrono::milliseconds time_for_calls(4);

// Such a call averages over its own noise, so one fewer is enough.
constexpr double long_call_us = 20'000;
// Less host code than this explains no change, and this many samples tell its larger functions to a tenth.
constexpr double least_sampled_us = 30;
constexpr std::size_t enough_samples = 600;
constexpr std::chrono::milliseconds time_for_samples(200);

// Those that time the call. They keep their place, since the time is not the body's either.
void forget_own_events(traced_call& call) {
  if (call.driver_calls.size() < 2) return;
  for (auto* made : {&call.driver_calls.front(), &call.driver_calls.back()}) {
    if (made->name == "cuEventRecord") made->name.clear();
  }
}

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

  void call(bool takes_stacks = false) {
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
    takes_stacks_ = takes_stacks;
    made.body.first = now();
    in_body_ = true;
    pass_.call();
    in_body_ = false;
    made.body.second = now();
    wait_for_device();
    made.finished_us = steady_us();
    static_cast<host_activity&>(made) = host.take();
    keep_within_body(made);
    forget_own_events(made);
    if (needs_markers) mark();
    made.last_step = latest_step_;
    made.peak_bytes = memory_.take_peak() - start_bytes_;
    made.kept_bytes = memory_.bytes() - start_bytes_;
  }

  /// Fetching records takes longer than a short call, so it is done for several at once.
  void fetch_records() { assign_records(activities_.collect(), calls_); }

  const std::vector<traced_call>& calls() const { return calls_; }
  std::vector<traced_call> take_calls() { return std::move(calls_); }

  host_log host;
  std::map<std::string, CUfunction, std::less<>> functions;
  std::vector<double> growth_between_resets;
  launch_log launches;
  bus_log bus;

 private:
  host_moment now() const { return {steady_us(), latest_step_}; }

  static void mark() {
    launch_marker(nullptr);
    wait_for_device();
  }

  void hear(const CUpti_CallbackData& call) {
    memory_.note(call);
    latest_step_ = std::max<std::int64_t>(latest_step_, call.correlationId);
    bus.hear(call, in_body_ ? &calls_.back() : nullptr);
    if (!in_body_) return;
    auto& made = calls_.back();
    launches.hear(call);
    auto* const function = launched_by(call);
    if (function != nullptr && functions.count(call.symbolName) == 0) functions[call.symbolName] = function;
    if (auto* const graph = graph_launched_by(call))
      made.graph_launches = std::max(made.graph_launches, ++graph_launches_[graph]);
  }

  const body_pass& pass_;
  std::vector<traced_call> calls_;
  std::map<CUgraphExec, std::size_t> graph_launches_;
  std::atomic<std::int64_t> latest_step_ = 0;
  memory_ledger memory_;
  double start_bytes_ = 0;
  std::atomic<bool> in_body_ = false;
  std::atomic<bool> takes_stacks_ = false;
  activity_trace activities_;
  driver_listener listener_{[this](const CUpti_CallbackData& call) {
                              hear(call);
                              host.end(call, true);
                            },
                            [this](const CUpti_CallbackData& call) { host.begin(call, in_body_ && takes_stacks_); },
                            [this](const CUpti_CallbackData& call) { host.end(call, false); }};
};

// A leak grows in most calls, and is still there after the reset, which may be what frees a call's result.
double leak_in(const std::vector<traced_call>& calls, const tracer& traced) {
  const auto& growth = traced.growth_between_resets;  // the first two lead up to the warm-up and away from it
  const double past_resets = median({growth.begin() + 2, growth.end()});
  const double in_calls = median(for_each_call(calls, [](const traced_call& call) { return call.kept_bytes; }));
  return std::max(0.0, std::min(past_resets, in_calls));
}

// Calls `first` to `end` of those that were made, but for any that lost a time.
std::vector<traced_call> whole_calls(std::vector<traced_call>& all, std::size_t first, std::size_t end) {
  std::vector<traced_call> whole;
  for (auto i = first; i < end; ++i) {
    if (!all[i].lost_a_time) whole.push_back(std::move(all[i]));
  }
  return whole;
}

// The time of a lone kernel or copy is the body's, which events have measured.
bool tells_enough(std::vector<traced_call> calls) {
  calls = whole_calls(calls, 1, calls.size());
  if (calls.empty() || calls.back().records.size() <= 1) return true;
  if (calls.size() <= fewest_calls) return false;
  const auto times = kernel_times(calls);
  return std::all_of(times.begin(), times.end(),
                     [](const auto& kernel) { return is_precise(kernel.second, finest_kernel_us); });
}

void make_plain_calls(tracer& traced, bool decides) {
  const auto deadline = std::chrono::steady_clock::now() + (is_watching_machine_code() ? 3 : 1) * time_for_calls;
  do {
    traced.call();
    const auto& first = traced.calls().back();
    const bool is_long = !is_watching_machine_code() && first.finished_us - first.body.first.us > long_call_us;
    for (std::size_t i = is_long ? 2 : 1; i < fewest_calls; ++i) traced.call();
    traced.fetch_records();
  } while (traced.calls().size() <= most_calls && std::chrono::steady_clock::now() < deadline &&
           (decides || !tells_enough(traced.calls())));
}

void make_sampled_calls(tracer& traced) {
  const auto& last = traced.calls().back();
  double code_us = last.body.second.us - last.body.first.us;
  for (const auto& made : last.driver_calls) code_us -= made.thread == 0 ? made.end_us - made.start_us : 0;
  if (code_us < least_sampled_us) return;
  const auto deadline = std::chrono::steady_clock::now() + time_for_samples;
  traced.host.sample(true);
  std::size_t samples = 0;
  do {
    traced.call();
    samples += traced.calls().back().samples.size();
  } while (samples < enough_samples && std::chrono::steady_clock::now() < deadline);
  traced.host.sample(false);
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

call_trace trace_calls(const body_pass& pass, bool decides, bool explains) {
  if (!is_watching_machine_code() && !cupti_is_recent()) {
    throw error("a CUPTI older than that of CUDA 12.6 cannot be detached safely, so it would disturb later timings");
  }
  tracer traced(pass);
  traced.call();  // it pays for instrumenting each kernel
  record_page_faults();
  make_plain_calls(traced, decides);
  const auto plain_end = traced.calls().size();
  const bool has_stacks = explains && is_watching_machine_code();
  if (has_stacks) {
    make_sampled_calls(traced);
    traced.call(true);  // it pays for reading the program's symbols
    traced.call(true);
    traced.fetch_records();
  }

  call_trace found;
  auto all = traced.take_calls();
  found.first_device_us = busy_us(all.front());
  all.erase(all.begin());
  prepare_calls(all);
  auto calls = whole_calls(all, 0, plain_end - 1);
  if (calls.empty()) throw error("CUPTI lost the time of an activity in every call");
  found.device_us = for_each_call(calls, busy_us);
  found.peak_bytes = median(for_each_call(calls, [](const traced_call& call) { return call.peak_bytes; }));
  found.kept_bytes = leak_in(calls, traced);
  found.profile = profile_of(calls, [&traced](const std::vector<const activity*>& launches) {
    const auto& launch = *launches.front();
    const auto function = traced.functions.find(launch.name);
    return resources_of(launch, function != traced.functions.end() ? function->second : nullptr);
  });
  traced.launches.describe(found.profile, calls);
  traced.bus.route_kernels(calls, found.profile, traced.launches);
  for (const auto& call : calls) {
    for (const auto& [series, split] : split_times(call)) found.splits[series].push_back(split);
  }
  if (explains) found.missing_evidence = add_machine_code(found.profile);
  const auto sampled = whole_calls(all, plain_end - 1, all.size() - (has_stacks ? 2 : 0));
  if (has_stacks) found.profile.callers = callers_of(all.back(), found.profile);
  found.profile.costs = costs_of(calls, sampled, found.profile);
  if (has_stacks) found.profile.spans = spans_of(calls.back(), sampled, found.profile);
  found.range_us = range_times(calls);
  const auto times = kernel_times(calls);
  for (const auto& kernel : found.profile.kernels) found.kernel_us[kernel.name] = times.at(kernel.symbol);
  if (calls.back().graph_launches > 0) found.graph_bytes = graph_bytes_of(pass);
  return found;
}

}  // namespace cugate::core

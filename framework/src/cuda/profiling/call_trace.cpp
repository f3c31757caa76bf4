#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>

#include "cuda/profiling/attachment.hpp"
#include "cuda/profiling/collectors.hpp"
#include "cuda/profiling/driver_calls.hpp"
#include "cuda/profiling/kernel_resources.hpp"
#include "cuda/runtime/owners.hpp"
#include "cuda/timing/kernels.hpp"
#include "explanation/kernel_names.hpp"
#include "statistics/summary.hpp"

namespace cugate::core {
namespace {

constexpr std::size_t fewest_calls = 3;
constexpr std::size_t most_calls = 25;
constexpr std::chrono::milliseconds time_for_calls(4);

struct traced_call {
  std::vector<activity> records;
  std::map<std::string, double> calls = {{"allocations", 0}, {"synchronisations", 0}};
  double peak_bytes = 0;
  double kept_bytes = 0;
};

class tracer {
 public:
  explicit tracer(const body_pass& pass) : pass_(pass) {}

  traced_call trace() {
    const double after_last_reset = start_bytes_;
    pass_.prepare();
    activities_.collect();
    start_bytes_ = memory_.bytes();
    growth_between_resets.push_back(start_bytes_ - after_last_reset);
    memory_.take_peak();
    call_ = {};
    in_body_ = true;
    pass_.call();
    in_body_ = false;
    wait_for_device();
    call_.peak_bytes = memory_.take_peak() - start_bytes_;
    call_.kept_bytes = memory_.bytes() - start_bytes_;
    for (auto& record : activities_.collect()) {
      if (record.start_ns == 0 || record.end_ns < record.start_ns) throw error("CUPTI lost the time of an activity");
      if (record.name != marker_kernel_name) call_.records.push_back(std::move(record));
    }
    return std::move(call_);
  }

  std::map<std::string, CUfunction, std::less<>> functions;
  std::vector<double> growth_between_resets;

 private:
  void hear(const CUpti_CallbackData& call) {
    memory_.note(call);
    if (!in_body_) return;
    if (const char* kind = kind_of(call)) ++call_.calls[kind];
    auto* const function = launched_by(call);
    if (function != nullptr && functions.count(call.symbolName) == 0) functions[call.symbolName] = function;
  }

  const body_pass& pass_;
  traced_call call_;
  memory_ledger memory_;
  double start_bytes_ = 0;
  std::atomic<bool> in_body_ = false;
  activity_trace activities_;
  driver_listener listener_{[this](const CUpti_CallbackData& call) { hear(call); }};
};

double busy_us(const traced_call& call) {
  std::uint64_t busy = 0;
  std::uint64_t reached = 0;
  for (const auto& record : call.records) {
    if (record.end_ns > reached) busy += record.end_ns - std::max(record.start_ns, reached);
    reached = std::max(reached, record.end_ns);
  }
  return static_cast<double>(busy) / 1e3;
}

timeline timeline_of(const traced_call& call) {
  timeline spent;
  double sum_us = 0;
  double span_us = 0;
  for (const auto& record : call.records) {
    const auto bytes = static_cast<double>(record.bytes);
    if (record.what == activity::kind::copy) {
      spent.copy_us += record.us();
      spent.copy_bytes += bytes;
      if (record.is_pageable) spent.pageable_bytes += bytes;
    } else if (record.what == activity::kind::memset) {
      spent.memset_us += record.us();
      spent.memset_bytes += bytes;
    }
    sum_us += record.us();
    span_us = std::max(span_us, static_cast<double>(record.end_ns - call.records.front().start_ns) / 1e3);
  }
  // To the nanosecond, or rounding would leave a trace of overlap where there is none.
  const auto excess = [busy = busy_us(call)](double us) { return std::round((us - busy) * 1e3) / 1e3; };
  spent.idle_us = excess(span_us);
  spent.overlap_us = excess(sum_us);
  return spent;
}

template <class Read>
std::vector<double> for_each_call(const std::vector<traced_call>& calls, Read read) {
  std::vector<double> values(calls.size());
  std::transform(calls.begin(), calls.end(), values.begin(), read);
  return values;
}

timeline typical_timeline(const std::vector<traced_call>& calls) {
  auto typical = timeline_of(calls.back());
  for (const auto time : {&timeline::copy_us, &timeline::memset_us, &timeline::idle_us, &timeline::overlap_us}) {
    typical.*time = median(for_each_call(calls, [time](const traced_call& call) { return timeline_of(call).*time; }));
  }
  return typical;
}

profile profile_of(const traced_call& call, const tracer& traced) {
  profile seen{{}, call.calls};
  const auto number_of = [&call](activity::kind what) {
    return static_cast<double>(std::count_if(call.records.begin(), call.records.end(),
                                             [what](const activity& record) { return record.what == what; }));
  };
  seen.calls["launches"] = number_of(activity::kind::kernel);
  seen.calls["copies"] = number_of(activity::kind::copy);
  seen.calls["memsets"] = number_of(activity::kind::memset);

  std::vector<std::string> symbols;
  for (const auto& record : call.records) {
    if (record.what != activity::kind::kernel) continue;
    const auto at = static_cast<std::size_t>(std::find(symbols.begin(), symbols.end(), record.name) - symbols.begin());
    if (at == symbols.size()) {
      symbols.push_back(record.name);
      const auto function = traced.functions.find(record.name);
      seen.kernels.push_back(resources_of(record, function != traced.functions.end() ? function->second : nullptr));
    }
    ++seen.kernels[at].launches;
    seen.kernels[at].threads +=
        record.grid[0] * record.grid[1] * record.grid[2] * record.block[0] * record.block[1] * record.block[2];
  }
  const auto names = readable_names(symbols);
  for (std::size_t i = 0; i < names.size(); ++i) seen.kernels[i].name = names[i];
  return seen;
}

// A leak grows in most calls, and is still there after the reset, which may be what frees a call's result.
double leak_in(const std::vector<traced_call>& calls, const tracer& traced) {
  const auto& growth = traced.growth_between_resets;  // the first two lead up to the warm-up and away from it
  const double past_resets = median({growth.begin() + 2, growth.end()});
  const double in_calls = median(for_each_call(calls, [](const traced_call& call) { return call.kept_bytes; }));
  return std::max(0.0, std::min(past_resets, in_calls));
}

}  // namespace

call_trace trace_calls(const body_pass& pass) {
  if (!is_watching_machine_code() && !cupti_is_recent()) {
    throw error("a CUPTI older than that of CUDA 12.6 cannot be detached safely, so it would disturb later timings");
  }
  tracer traced(pass);
  call_trace found;
  found.first_device_us = busy_us(traced.trace());  // it pays for instrumenting each kernel
  std::vector<traced_call> calls;
  const auto deadline = std::chrono::steady_clock::now() + time_for_calls;
  while (calls.size() < fewest_calls || (calls.size() < most_calls && std::chrono::steady_clock::now() < deadline)) {
    calls.push_back(traced.trace());
  }

  found.device_us = for_each_call(calls, busy_us);
  found.peak_bytes = median(for_each_call(calls, [](const traced_call& call) { return call.peak_bytes; }));
  found.kept_bytes = leak_in(calls, traced);
  found.profile = profile_of(calls.back(), traced);
  found.profile.timeline = typical_timeline(calls);
  for (auto& kernel : found.profile.kernels) {
    auto& times = found.kernel_us[kernel.name] = for_each_call(calls, [&kernel](const traced_call& call) {
      double us = 0;
      for (const auto& record : call.records) us += record.name == kernel.symbol ? record.us() : 0;
      return us;
    });
    kernel.time_us = median(times);
  }
  return found;
}

}  // namespace cugate::core

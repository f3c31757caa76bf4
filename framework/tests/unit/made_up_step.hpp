// Traces of whole steps, made up call by call.
#pragma once

#include <gtest/gtest.h>

#include <functional>

#include "core/explanation/call_costs.hpp"
#include "core/explanation/ranges.hpp"
#include "core/explanation/traced_calls.hpp"
#include "io/formats/model_json.hpp"
#include "made_up.hpp"
#include "support/text.hpp"

namespace cugate::core {

using texts = std::vector<std::string>;

// Plays a body on one stream: each call of the driver takes the host 4 us, and work starts 1 us after it can.
class made_up_step {
 public:
  explicit made_up_step(int call_number)
      : number(call_number), host_us_(1e6 * (call_number + 1)), step_(100'000 * call_number) {
    call_.body.first.us = host_us_;
  }

  driver_call& driver(const char* name, double us = 4, const char* function = "step", int line = 1) {
    const auto place = std::make_shared<code_place>(code_place{function, file, line});
    call_.driver_calls.push_back({driver_call::kind::other, host_us_, host_us_ + us, ++step_, 0, name, "", place});
    host_us_ += us;
    return call_.driver_calls.back();
  }
  activity& queue(activity::kind what, const std::string& name, double us) {
    const double start_us = std::max(host_us_, device_us_) + 1;
    device_us_ = start_us + us;
    auto& record = call_.records.emplace_back(activity{what, nanoseconds(start_us), nanoseconds(device_us_)});
    record.name = name;
    record.step = step_;
    record.grid = record.block = {128, 1, 1};
    return record;
  }
  activity& launch(const std::string& kernel, double us, int line = 1) {
    driver("cuLaunchKernel", 4, "step", line);
    return queue(activity::kind::kernel, kernel, us);
  }
  void wait(const char* function = "step", int line = 1, double after_us = 3) {
    auto& made = driver("cuStreamSynchronize", std::max(0.0, device_us_ - host_us_) + after_us, function, line);
    made.what = driver_call::kind::wait;
    made.counted_as = "synchronisations";
  }
  void compute(const code_place& place, double us) {
    for (int tens = 0; tens < static_cast<int>(us / 10); ++tens)
      call_.samples.push_back({host_us_ + 10 * tens + 5, 10, std::make_shared<code_place>(place)});
    host_us_ += us;
  }
  void range(const std::string& name, const std::function<void()>& inside, std::int64_t thread = 0) {
    const double start_us = host_us_ += 0.01;
    host_us_ += 0.01;
    inside();
    call_.ranges.push_back({name, start_us, host_us_ += 0.01, thread});
  }
  void fault_during(const activity& kernel, double us) {
    call_.page_faults.push_back(
        {activity::kind::page_faults, kernel.start_ns, kernel.start_ns + nanoseconds(us), 2 << 20});
  }
  traced_call finish() {
    call_.body.second.us = host_us_;
    call_.finished_us = std::max(host_us_, device_us_);
    return std::move(call_);
  }

  const int number;
  std::string file = "/src/model.cu";

 private:
  static std::uint64_t nanoseconds(double us) { return static_cast<std::uint64_t>(std::llround(us * 1e3)); }

  traced_call call_;
  double host_us_;
  double device_us_ = 0;
  std::int64_t step_;
};

using step_body = std::function<void(made_up_step&)>;

struct traced_step {
  profile seen;
  double call_us;
  double host_us;
  std::map<quantity, double> parts;
};

inline traced_step trace_of(const step_body& body) {
  std::vector<traced_call> calls;
  for (int number = 0; number < 2; ++number) {
    made_up_step step(number);
    body(step);
    calls.push_back(step.finish());
  }
  prepare_calls(calls);
  const auto& last = calls.back();
  traced_step traced{profile_of(calls, [](const auto& launches) { return kernel_of(*launches.front()); }),
                     last.finished_us - last.body.first.us,
                     last.body.second.us - last.body.first.us,
                     {}};
  for (auto& kernel : traced.seen.kernels) kernel.code = fingerprint(kernel.name);
  traced.seen.callers = callers_of(last, traced.seen);
  traced.seen.costs = costs_of(calls, calls, traced.seen);
  traced.seen.spans = spans_of(last, calls, traced.seen);
  for (const auto& [name, us] : kernel_times(calls))
    traced.parts[{quantity_kind::kernel_time, std::string(name)}] = us.back();
  for (const auto& [name, us] : range_times(calls)) traced.parts[{quantity_kind::range_time, name}] = us.back();
  return traced;
}

inline result measured_step(const step_body& body, const assertion& asked = {}) {
  const auto traced = trace_of(body);
  auto measured = result_of(ten_around(traced.call_us));
  measured.profile = traced.seen;
  measured.assertion = asked;
  for (auto& taken : measured.runs_to_change()) {
    for (const auto& [of, us] : traced.parts)
      taken.values[of] = round_to_digits(us * taken.samples[0] / traced.call_us, 6);
  }
  return measured;
}

inline baseline_entry through_a_file(const baseline_entry& entry) {
  const auto stored = parse_json(readable_json(json_of(entry)), "baseline");
  return read_baseline_entry(field(stored, "baseline"));
}

inline void layers(made_up_step& step, int count, const std::function<double(int)>& mlp_us) {
  for (int layer = 0; layer < count; ++layer) {
    step.range(formatted("layer {}", layer), [&] {
      step.range("attention", [&] { step.launch("gemm", 100); });
      step.range("mlp", [&] { step.launch("gemm", mlp_us(layer)); });
    });
  }
}

}  // namespace cugate::core

#include "measure/gpu/host_readings.hpp"

#include <algorithm>

#include "core/statistics/summary.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

using run_values = std::map<quantity, double>;

double sum_by(const run_values& values, quantity_kind kind, crossing by) {
  double sum = 0;
  for (const auto& way : all_routes()) sum += way.by == by ? value_in(values, {kind, way.name()}).value_or(0) : 0;
  return sum;
}

// Prefetches have no record, so they take what nothing else accounts for.
void fit_prefetches(run_values& values, double time_us) {
  const double most_us = sum_by(values, quantity_kind::transfer_time, crossing::prefetched);
  const double left_us = time_us - value_in(values, quantity_kind::device_time).value_or(0) -
                         value_in(values, quantity_kind::host_code_time).value_or(0);
  for (const auto& way : all_routes()) {
    const auto found = values.find({quantity_kind::transfer_time, way.name()});
    if (way.by == crossing::prefetched && found != values.end())
      found->second = round_to_digits(found->second * std::min(std::max(left_us, 1.0) / most_us, 1.0), 4);
  }
}

// Up to the size of all transfers of a kind together, so that a copy which was split still has its baseline's.
// Prefetches stand for faults.
void add_references(run_values& values, crossing by, device& gpu) {
  double bytes = sum_by(values, quantity_kind::transfer_bytes, by);
  if (by == crossing::prefetched) bytes += sum_by(values, quantity_kind::transfer_bytes, crossing::faulted);
  if (bytes == 0 || by == crossing::faulted) return;
  for (const auto& [way, us] : gpu.time_transfers(by, route_of(by, true, bytes).bytes))
    values[{quantity_kind::bus_reference, way.name()}] = round_to_digits(us, 4);
}

}  // namespace

void read_bus(observation& seen, device& gpu, host_machine& host) {
  auto& of_call = seen.described.runs_to_change().front().values;
  std::vector<double> loads;
  const auto read = [&](run_values& values, const std::vector<double>& samples_us) {
    const auto first = values.lower_bound(quantity_kind::transfer_bytes);
    if (first == values.end() || first->first.kind != quantity_kind::transfer_bytes) return;
    fit_prefetches(values, median(samples_us));
    for (const auto by : crossings) add_references(values, by, gpu);
    loads.push_back(host.load());
  };
  read(of_call, seen.taken.us);
  for (const auto& [name, phase] : seen.taken.phases) read(seen.of_phases[name], phase.us);
  if (!loads.empty()) of_call.emplace(quantity_kind::host_load, round_to_digits(median(loads), 4));
}

void read_mapped_references(observation& seen, device& gpu) {
  add_references(seen.described.runs_to_change().front().values, crossing::mapped, gpu);
}

void host_readings::read_load() { readings_[quantity_kind::host_load].push_back(body_.host().load()); }

void host_readings::read_references() {
  // Ever more rarely, so that they span the sampling and cost under a millisecond in all.
  const auto turn = reference_turns_++;
  if (turn > 8 && (turn & (turn - 1)) != 0) return;
  for (const auto& [name, us] : body_.host().time_cpu()) readings_[{quantity_kind::host_reference, name}].push_back(us);
  const double start = body_.host().now_us();
  body_.gpu().launch_empty(body_.stream());
  body_.gpu().wait();
  readings_[{quantity_kind::host_reference, driver_reference}].push_back(body_.host().now_us() - start);
}

void host_readings::note_round(double length_us, double preempted_us) {
  rounds_us_ += length_us;
  preempted_us_ += preempted_us;
}

std::map<quantity, double> host_readings::finish(double host_us) {
  // A shorter call cannot move enough data to be bound by memory.
  constexpr double long_call_us = 500;
  for (int copy = 0; copy < 3 && reference_turns_ > 0 && host_us > long_call_us; ++copy)
    readings_[{quantity_kind::host_reference, "memory"}].push_back(body_.host().time_memory());

  std::map<quantity, double> values;
  for (const auto& [of, readings] : readings_) {
    // A coarse clock can read zero, which no time may be.
    if (const double typical = median(readings); typical > 0 || !of.is_timed())
      values[of] = round_to_digits(typical, 4);
  }
  // A thread that waits for a core has a full host, whatever the cores that it may not use are doing.
  if (was_preempted(rounds_us_, preempted_us_))
    values[quantity_kind::host_load] = std::max(values[quantity_kind::host_load], 1.0);
  return values;
}

}  // namespace cugate::core

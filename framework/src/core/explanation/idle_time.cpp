#include "core/explanation/idle_time.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace cugate::core {
namespace {

// Finds the call of the driver that queued a record.
class queuing_calls {
 public:
  explicit queuing_calls(const traced_call& call) {
    for (const auto& made : call.driver_calls) {
      by_step_[made.step] = &made;
      if (made.launches_graph()) graphs_[made.start_us] = &made;
    }
  }

  const driver_call* of(const activity& record) const {
    const auto found = by_step_.find(record.step);
    if (found != by_step_.end() && (record.graph_node == 0 || found->second->launches_graph())) return found->second;
    if (record.graph_node == 0 || graphs_.empty()) return nullptr;
    const auto next = graphs_.upper_bound(record.start_us());
    return (next == graphs_.begin() ? next : std::prev(next))->second;
  }

 private:
  std::unordered_map<std::int64_t, const driver_call*> by_step_;
  std::map<double, const driver_call*> graphs_;
};

bool starts_earlier(const activity* a, const activity* b) { return a->start_ns < b->start_ns; }

}  // namespace

void align_clocks(traced_call& call) {
  const queuing_calls queued(call);
  double least_us = -HUGE_VAL;
  double most_us = HUGE_VAL;
  for (const auto& record : call.records) {
    const auto* made = record.graph_node == 0 ? queued.of(record) : nullptr;
    least_us = std::max(least_us, (made != nullptr ? made->start_us : call.body.first.us) - record.start_us());
    if (call.finished_us > 0) most_us = std::min(most_us, call.finished_us - record.end_us());
  }
  const auto shift_ns = static_cast<std::uint64_t>(std::llround(std::max(least_us, std::min(0.0, most_us)) * 1e3));
  for (auto* records : {&call.records, &call.page_faults}) {
    for (auto& record : *records) {
      record.start_ns += shift_ns;
      record.end_ns += shift_ns;
    }
  }
}

std::vector<activity> merged_page_faults(const traced_call& call) {
  std::vector<const activity*> in_order;
  for (const auto& fault : call.page_faults) in_order.push_back(&fault);
  std::sort(in_order.begin(), in_order.end(), starts_earlier);
  std::vector<activity> merged;
  for (const auto* fault : in_order) {
    if (merged.empty() || fault->start_ns > merged.back().end_ns) {
      merged.push_back(*fault);
      continue;
    }
    merged.back().end_ns = std::max(merged.back().end_ns, fault->end_ns);
    merged.back().bytes += fault->bytes;
  }
  return merged;
}

idle_time::idle_time(const traced_call& call) {
  const queuing_calls queued(call);
  std::vector<const activity*> work;
  for (const auto* records : {&call.records, &call.page_faults}) {
    for (const auto& record : *records) work.push_back(&record);
  }
  std::stable_sort(work.begin(), work.end(), starts_earlier);
  double reached_us = call.body.first.us;
  for (const auto* next : work) {
    if (next->start_us() > reached_us) {
      const auto* made = queued.of(*next);
      const double ready_us =
          std::clamp(made != nullptr ? made->end_us : next->start_us(), reached_us, next->start_us());
      starve(reached_us, ready_us);
      if (ready_us < next->start_us()) {
        auto& before_it = gaps_[next->range];
        before_it = {before_it.count + 1, before_it.us + next->start_us() - ready_us};
      }
    }
    reached_us = std::max(reached_us, next->end_us());
  }
  starve(reached_us, call.body.second.us);
}

void idle_time::starve(double from_us, double to_us) {
  if (to_us > from_us) starved_.push_back({from_us, to_us, starved_until(from_us)});
}

double idle_time::starved_until(double us) const {
  const auto next = std::upper_bound(starved_.begin(), starved_.end(), us,
                                     [](double moment, const stretch& one) { return moment < one.start_us; });
  if (next == starved_.begin()) return 0;
  const auto& last = *std::prev(next);
  return last.earlier_us + std::min(us, last.end_us) - last.start_us;
}

}  // namespace cugate::core

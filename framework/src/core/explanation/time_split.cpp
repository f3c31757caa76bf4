#include "core/explanation/time_split.hpp"

#include <algorithm>
#include <set>

#include "core/explanation/traced_calls.hpp"
#include "core/explanation/transfers.hpp"

namespace cugate::core {
namespace {

using host_span = std::pair<host_moment, host_moment>;

// An empty kernel and the wait for it took 9 to 12 us on the host of an H200.
constexpr double round_trip_us = 12;
// The driver staged pageable copies at 7 to 13 GB/s there. A copy that blocks for longer than this is waiting.
constexpr double slowest_staging_bytes_per_us = 2000;

std::map<std::string, std::vector<host_span>> spans_of(const traced_call& call) {
  std::map<std::string, std::vector<host_span>> spans;
  std::map<std::string, int> depth;
  for (const auto& [series, opens, at] : call.stopwatch) {
    if (opens && depth[series]++ == 0) spans[series].emplace_back(at, at);
    if (!opens && --depth[series] == 0) spans[series].back().second = at;
  }
  spans.try_emplace("", 1, call.body);
  return spans;
}

// The nodes of a graph's loop have no step, so they count only for the whole call.
traced_call work_queued_in(const std::vector<host_span>& spans, const traced_call& call) {
  traced_call part;
  const auto is_queued = [&](const activity& record) {
    return std::any_of(spans.begin(), spans.end(), [&record](const host_span& span) {
      return span.first.step < record.step && record.step <= span.second.step;
    });
  };
  std::copy_if(call.records.begin(), call.records.end(), std::back_inserter(part.records), is_queued);
  std::copy_if(call.prefetches.begin(), call.prefetches.end(), std::back_inserter(part.prefetches), is_queued);
  return part;
}

time_split split_of(const std::vector<host_span>& spans, const traced_call& call, const traced_call& queued) {
  time_split split{busy_us(queued)};
  std::set<std::int64_t> threads = {0};
  double copying_us = 0;
  double most_copying_us = 0;
  for (const auto& record : queued.records)
    most_copying_us += record.is_pageable ? static_cast<double>(record.bytes) / slowest_staging_bytes_per_us : 0;

  for (const auto& [start, end] : spans) {
    double reached_us = start.us;
    bool is_waiting = false;  // polling is one wait, with its gaps
    const auto reach = [&](double us, bool waits) {
      const double gap_us = us - reached_us;
      if (gap_us >= shortest_host_code_us) {
        split.host_code_us += gap_us;
      } else if (!waits || !is_waiting) {
        split.driver_us += gap_us;
      }
      if (waits && !is_waiting) split.driver_us += round_trip_us;
      is_waiting = waits;
    };
    for (const auto& made : call.driver_calls) {
      if (made.start_us < start.us || made.start_us >= end.us) continue;
      threads.insert(made.thread);
      if (made.thread != 0) continue;
      reach(made.start_us, made.what == driver_call::kind::wait);
      reached_us = made.end_us;
      if (made.what == driver_call::kind::other) split.driver_us += made.end_us - made.start_us;
      if (made.what != driver_call::kind::copy) continue;
      copying_us += made.end_us - made.start_us;
      most_copying_us += 2 * round_trip_us;
    }
    reach(std::max(end.us, reached_us), true);  // whoever times it waits for the rest
  }
  split.driver_us += std::min(copying_us, most_copying_us);
  split.threads = static_cast<double>(threads.size());
  split.transfers = transfers_of(queued, call, split.host_code_us);
  return split;
}

}  // namespace

std::map<std::string, time_split> split_times(const traced_call& call) {
  const bool is_started_by_hand = std::any_of(call.stopwatch.begin(), call.stopwatch.end(),
                                              [](const stopwatch_event& event) { return event.series.empty(); });
  std::map<std::string, time_split> splits;
  for (const auto& [series, spans] : spans_of(call)) {
    splits[series] = series.empty() && !is_started_by_hand ? split_of(spans, call, call)
                                                           : split_of(spans, call, work_queued_in(spans, call));
  }
  return splits;
}

}  // namespace cugate::core

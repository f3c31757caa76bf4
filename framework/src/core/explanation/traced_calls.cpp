#include "core/explanation/traced_calls.hpp"

#include <algorithm>
#include <cmath>

#include "core/explanation/idle_time.hpp"
#include "core/explanation/kernel_names.hpp"
#include "core/explanation/ranges.hpp"
#include "core/statistics/summary.hpp"

namespace cugate::core {
namespace {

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

timeline typical_timeline(const std::vector<traced_call>& calls) {
  auto typical = timeline_of(calls.back());
  for (const auto time : {&timeline::copy_us, &timeline::memset_us, &timeline::idle_us, &timeline::overlap_us}) {
    typical.*time = median(for_each_call(calls, [time](const traced_call& call) { return timeline_of(call).*time; }));
  }
  return typical;
}

// The nodes within a loop are those without a step.
void keep_last_iterations(traced_call& call) {
  if (call.graph_launches == 0) return;
  std::map<std::uint64_t, std::size_t> left;
  for (const auto& record : call.records) left[record.graph_node] += record.step == 0 ? 1 : 0;
  std::vector<activity> kept;
  for (auto& record : call.records) {
    if (record.step != 0 || left[record.graph_node]-- <= call.graph_launches) kept.push_back(std::move(record));
  }
  call.records = std::move(kept);
}

// For each key that a record has, and for each call, the time of those records.
template <class KeyOf>
auto sums_by(const std::vector<traced_call>& calls, KeyOf key_of) {
  std::map<typename std::invoke_result_t<KeyOf, const activity&>::value_type, std::vector<double>> sums;
  for (std::size_t i = 0; i < calls.size(); ++i) {
    for (const auto& record : calls[i].records) {
      if (const auto key = key_of(record)) sums.try_emplace(*key, calls.size()).first->second[i] += record.us();
    }
  }
  return sums;
}

using launch_site = std::pair<std::string_view, std::string_view>;

std::optional<launch_site> site_of(const activity& record) {
  if (record.what != activity::kind::kernel) return std::nullopt;
  return launch_site(record.name, record.range);
}

struct site_launches {
  std::vector<const activity*> launches;
  std::vector<std::size_t> ordinals;
};

// In the order of the host's calls, which side by side is not that of the starts.
std::vector<site_launches> launches_by_site(const traced_call& call) {
  std::vector<const activity*> launches;
  for (const auto& record : call.records) {
    if (site_of(record)) launches.push_back(&record);
  }
  std::stable_sort(launches.begin(), launches.end(), [](auto* a, auto* b) { return a->step < b->step; });
  std::vector<site_launches> sites;
  std::map<launch_site, std::size_t> places;
  std::map<std::string_view, std::size_t> launched;
  for (const auto* launch : launches) {
    const auto [place, is_new] = places.try_emplace(*site_of(*launch), sites.size());
    auto& site = is_new ? sites.emplace_back() : sites[place->second];
    site.launches.push_back(launch);
    site.ordinals.push_back(launched[launch->name]++);
  }
  return sites;
}

void name_kernels(std::vector<kernel_profile>& kernels) {
  std::vector<std::string> symbols;
  std::map<std::string, std::size_t> places;
  for (const auto& kernel : kernels) {
    if (places.try_emplace(kernel.symbol, symbols.size()).second) symbols.push_back(kernel.symbol);
  }
  const auto names = readable_names(symbols);
  for (auto& kernel : kernels) kernel.name = names[places.at(kernel.symbol)];
}

}  // namespace

void assign_records(std::vector<activity> records, std::vector<traced_call>& calls) {
  auto marked = calls.end();  // the call whose first marker has passed, and whose second has not
  std::set<const traced_call*> has_markers;
  for (auto& record : records) {
    auto own = std::partition_point(calls.begin(), calls.end(),
                                    [&](const auto& call) { return call.last_step < record.step; });
    if (own != calls.end() && record.step <= own->after_step) own = calls.end();
    if (record.what == activity::kind::page_faults) {
      own = std::partition_point(calls.begin(), calls.end(),
                                 [&](const auto& call) { return call.finished_us < record.start_us(); });
      if (own != calls.end() && record.is_timed() && record.start_us() >= own->body.first.us)
        own->page_faults.push_back(record);
    } else if (!record.is_timed()) {
      if (own != calls.end()) own->lost_a_time = true;
    } else if (record.is_marker()) {
      marked = own != calls.end() && has_markers.insert(&*own).second ? own : calls.end();
    } else {
      // Outside all markers, it is the reset's or belongs to a call that has none.
      const bool is_misplaced = own != calls.end() && has_markers.count(&*own) != 0;
      if (record.graph_node != 0 && (marked != calls.end() || is_misplaced)) own = marked;
      if (own != calls.end()) own->records.push_back(std::move(record));
    }
  }
  for (auto& call : calls) keep_last_iterations(call);
}

void keep_within_body(traced_call& call) {
  const auto erase_outside = [&body = call.body](auto& items, auto start, auto end) {
    const auto is_outside = [&](const auto& item) { return item.*start < body.first.us || item.*end > body.second.us; };
    items.erase(std::remove_if(items.begin(), items.end(), is_outside), items.end());
  };
  erase_outside(call.driver_calls, &driver_call::start_us, &driver_call::end_us);
  erase_outside(call.ranges, &nvtx_range::start_us, &nvtx_range::end_us);
  erase_outside(call.samples, &stack_sample::at_us, &stack_sample::at_us);
}

void prepare_calls(std::vector<traced_call>& calls) {
  for (auto& call : calls) {
    for (const auto& made : call.driver_calls) {
      if (!made.counted_as.empty()) ++call.calls[made.counted_as];
    }
    align_clocks(call);
  }
  assign_ranges(calls);
}

double busy_us(const traced_call& call) {
  std::uint64_t busy = 0;
  std::uint64_t reached = 0;
  for (const auto& record : call.records) {
    if (record.end_ns > reached) busy += record.end_ns - std::max(record.start_ns, reached);
    reached = std::max(reached, record.end_ns);
  }
  return static_cast<double>(busy) / 1e3;
}

std::map<std::string_view, std::vector<double>> kernel_times(const std::vector<traced_call>& calls) {
  return sums_by(calls, [](const activity& record) {
    return record.what == activity::kind::kernel ? std::optional<std::string_view>(record.name) : std::nullopt;
  });
}

kernel_profile kernel_of(const activity& launch) {
  kernel_profile kernel;
  kernel.symbol = launch.name;
  kernel.grid = launch.grid;
  kernel.block = launch.block;
  kernel.registers = launch.registers;
  kernel.shared_bytes = launch.shared_bytes;
  kernel.local_bytes = launch.local_bytes;
  return kernel;
}

profile profile_of(const std::vector<traced_call>& calls, const kernel_describer& describe) {
  const auto& call = calls.back();
  profile seen{{}, call.calls, typical_timeline(calls)};
  const auto number_of = [&call](activity::kind what) {
    return static_cast<double>(std::count_if(call.records.begin(), call.records.end(),
                                             [what](const activity& record) { return record.what == what; }));
  };
  seen.calls["launches"] = number_of(activity::kind::kernel);
  seen.calls["copies"] = number_of(activity::kind::copy);
  seen.calls["memsets"] = number_of(activity::kind::memset);

  const auto times = sums_by(calls, site_of);
  for (const auto& [launches, ordinals] : launches_by_site(call)) {
    auto& kernel = seen.kernels.emplace_back(describe(launches));
    kernel.range = launches.front()->range;
    kernel.ordinals = ordinals;
    kernel.launches = static_cast<std::int64_t>(launches.size());
    kernel.time_us = median(times.at(*site_of(*launches.front())));
    for (const auto* one : launches)
      kernel.threads += one->grid[0] * one->grid[1] * one->grid[2] * one->block[0] * one->block[1] * one->block[2];
  }
  name_kernels(seen.kernels);
  return seen;
}

}  // namespace cugate::core

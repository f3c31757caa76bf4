#include "core/explanation/call_costs.hpp"

#include <algorithm>
#include <filesystem>
#include <set>
#include <tuple>
#include <unordered_map>

#include "core/explanation/call_parts.hpp"
#include "core/explanation/idle_time.hpp"
#include "core/explanation/ranges.hpp"
#include "core/statistics/summary.hpp"

namespace cugate::core {
namespace {

// Fewer cannot share out a range's time.
constexpr std::size_t fewest_samples = 3;

using cost_key = std::tuple<part_kind, std::string, std::string, std::string>;

struct cost_sums : std::map<cost_key, cost> {
  cost& of(part_kind kind, const std::string& range, const std::string& name, const std::string& callee = "") {
    const auto [found, is_new] = try_emplace({kind, range, name, callee});
    if (is_new) (found->second = {kind, range, name}).callee = callee;
    return found->second;
  }
};

// A fault that a kernel waits for is part of that kernel's time, and is kept under its name.
void add_page_faults(cost_sums& sums, const traced_call& call, const record_names& names) {
  for (const auto& fault : merged_page_faults(call)) {
    const auto next = std::upper_bound(call.records.begin(), call.records.end(), (fault.start_ns + fault.end_ns) / 2,
                                       [](std::uint64_t ns, const activity& record) { return ns < record.start_ns; });
    const auto* last = next != call.records.begin() ? &*std::prev(next) : nullptr;
    const bool stalls = last != nullptr && last->what == activity::kind::kernel && last->end_ns > fault.start_ns;
    auto& spent = stalls ? sums.of(part_kind::page_faults, last->range, names.of(*last))
                         : sums.of(part_kind::page_faults, range_at(call.sections, fault.start_us()), "");
    spent.time_us += fault.us();
    spent.bytes += static_cast<double>(fault.bytes);
  }
}

cost_sums costs_in(const traced_call& call, const record_names& names) {
  cost_sums sums;
  for (const auto& record : call.records) {
    if (record.what == activity::kind::kernel) continue;
    auto& spent = sums.of(kind_of_record(record), record.range, names.of(record));
    ++spent.calls;
    spent.time_us += record.us();
    spent.bytes += static_cast<double>(record.bytes);
    if (record.is_pageable) spent.pageable_bytes += static_cast<double>(record.bytes);
  }
  add_page_faults(sums, call, names);
  const idle_time idle(call);
  for (const auto& [range, gap] : idle.gaps())
    sums.of(part_kind::gap, range, "") = {part_kind::gap, range, "", gap.count, gap.us};
  const auto add = [&idle](cost& spent, double start_us, double end_us) {
    spent.time_us += end_us - start_us;
    spent.idle_us += idle.starved_us(start_us, end_us);
  };
  for (const auto& made : call.driver_calls) {
    if (made.name.empty()) continue;
    auto& spent = sums.of(part_kind::driver_call, made.range, made.name);
    ++spent.calls;
    if (made.thread == 0) add(spent, made.start_us, made.end_us);  // the caller waits for no other thread's
  }
  for_each_stretch_of_code(call, [&](const std::string& range, double start_us, double end_us, bool is_long) {
    add(is_long ? sums.of(part_kind::host_code, range, "") : sums.of(part_kind::driver_call, range, runtime_name),
        start_us, end_us);
  });
  return sums;
}

// Sums of weights, which stand in for times.
struct range_samples {
  std::size_t count = 0;
  cost all;
  cost_sums by_function;
  std::map<std::pair<cost_key, const code_place*>, double> by_place;
};

// Python has no frames for a framework's compiled code. Its time is told from the user's own by the lines that call
// CUDA.
class callee_names {
 public:
  explicit callee_names(const profile& seen) {
    for (const auto& site : seen.callers) {
      if (std::filesystem::path(site.file).extension() == ".py") into_framework_.emplace(site.line, site.file);
    }
  }

  std::string of(const code_place& place) const {
    return place.callee.empty() && into_framework_.count({place.line, place.file}) != 0 ? "the framework"
                                                                                        : place.callee;
  }

 private:
  std::set<std::pair<std::int64_t, std::string>> into_framework_;
};

std::map<std::string, range_samples> samples_by_range(const std::vector<traced_call>& sampled,
                                                      const callee_names& callees) {
  std::map<std::string, range_samples> found;
  for (const auto& call : sampled) {
    const idle_time idle(call);
    for (const auto& [at_us, weight_us, place] : call.samples) {
      const auto& range = range_at(call.sections, at_us);
      auto& in_range = found[range];
      ++in_range.count;
      auto& function = place->is_in_cuda
                           ? in_range.by_function.of(part_kind::driver_call, range, runtime_name)
                           : in_range.by_function.of(part_kind::host_code, range, place->function, callees.of(*place));
      for (auto* sum : {&function, &in_range.all}) {
        sum->time_us += weight_us;
        sum->idle_us += weight_us * idle.starved_us(at_us - 0.5, at_us + 0.5);
      }
      if (!place->is_in_cuda)
        in_range.by_place[{{function.kind, range, function.name, function.callee}, place.get()}] += weight_us;
    }
  }
  return found;
}

void add_hottest_lines(range_samples& samples) {
  std::map<std::tuple<cost_key, std::string, std::int64_t>, double> lines;
  std::map<cost_key, double> most;
  for (const auto& [site, weight_us] : samples.by_place) {
    const auto& [key, place] = site;
    const double line_us = lines[{key, place->file, place->line}] += weight_us;
    if (line_us <= most[key]) continue;
    most[key] = line_us;
    auto& function = samples.by_function.at(key);
    function.file = place->file;
    function.line = place->line;
    function.called_from = place->called_from;
  }
}

// Sampling slows the code, so the times stay those of the calls that were not sampled.
void share_out_host_code(cost_sums& sums, const std::vector<traced_call>& sampled, const profile& seen) {
  for (auto& [range, samples] : samples_by_range(sampled, callee_names(seen))) {
    if (samples.count < fewest_samples || samples.all.time_us <= 0) continue;
    cost pool;
    for (const auto& key :
         {cost_key{part_kind::host_code, range, "", ""}, cost_key{part_kind::driver_call, range, runtime_name, ""}}) {
      if (const auto taken = sums.extract(key)) {
        pool.time_us += taken.mapped().time_us;
        pool.idle_us += taken.mapped().idle_us;
      }
    }
    add_hottest_lines(samples);
    for (auto [key, function] : samples.by_function) {
      const double share = function.time_us / samples.all.time_us;
      function.time_us = pool.time_us * share;
      function.idle_us = std::min(
          function.time_us, pool.idle_us * (samples.all.idle_us > 0 ? function.idle_us / samples.all.idle_us : share));
      sums[key] = function;
    }
  }
}

// Any call has a little of the runtime, of host code and of gaps, which would only lengthen every baseline.
bool is_worth_keeping(const cost& spent) {
  constexpr double least_us = 6;
  const bool is_counted = spent.calls > 0 && spent.kind != part_kind::gap;
  return is_counted || spent.time_us >= (spent.range.empty() ? least_us : least_us / 4);
}

}  // namespace

std::vector<cost> costs_of(const std::vector<traced_call>& calls, const std::vector<traced_call>& sampled,
                           const profile& seen) {
  const record_names names(seen);
  std::vector<cost_sums> each;
  cost_sums typical;
  for (const auto& call : calls) typical.merge(cost_sums(each.emplace_back(costs_in(call, names))));
  for (auto& [key, spent] : typical) {
    for (const auto number : {&cost::calls, &cost::time_us, &cost::idle_us, &cost::bytes, &cost::pageable_bytes}) {
      std::vector<double> values;
      for (const auto& sums : each) {
        const auto found = sums.find(key);
        values.push_back(found != sums.end() ? found->second.*number : 0);
      }
      spent.*number = median(values);
    }
  }
  share_out_host_code(typical, sampled, seen);
  std::vector<cost> costs;
  for (auto& item : typical) {
    if (is_worth_keeping(item.second)) costs.push_back(std::move(item.second));
  }
  return costs;
}

std::vector<caller> callers_of(const traced_call& call, const profile& seen) {
  const record_names names(seen);
  std::unordered_map<std::int64_t, const activity*> queued;
  for (const auto& record : call.records) {
    if (record.graph_node == 0) queued[record.step] = &record;
  }
  std::vector<caller> callers;
  std::map<std::tuple<std::string, std::string, std::string, std::string, std::string, std::int64_t>, std::size_t>
      places;
  const auto add = [&](const driver_call& made, const std::string& of, const std::string& name) {
    const auto& place = *made.place;
    const auto [at, is_new] =
        places.try_emplace({of, made.range, name, place.function, place.file, place.line}, callers.size());
    if (is_new) callers.push_back({of, place.function, place.file, place.line, 0, made.range, name, place.callee});
    ++callers[at->second].calls;
    callers[at->second].time_us += made.end_us - made.start_us;
  };
  constexpr std::array keys = {"launches", "copies", "memsets"};
  for (const auto& made : call.driver_calls) {
    if (made.name.empty() || !made.place || made.place->function.empty()) continue;
    const auto work = queued.find(made.step);
    if (work == queued.end() || !made.counted_as.empty()) add(made, made.counted_as, made.name);
    if (work == queued.end()) continue;
    const auto& record = *work->second;
    add(made, keys.at(static_cast<std::size_t>(record.what)),
        record.what == activity::kind::kernel ? names.of(record) : made.name);
  }
  return callers;
}

}  // namespace cugate::core

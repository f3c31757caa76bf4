#include "core/explanation/call_costs.hpp"

#include <algorithm>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "core/explanation/idle_time.hpp"
#include "core/explanation/ranges.hpp"
#include "core/explanation/time_split.hpp"
#include "core/statistics/summary.hpp"

namespace cugate::core {
namespace {

// Fewer cannot share out a range's time.
constexpr std::size_t fewest_samples = 3;
// A result stays at a few megabytes.
constexpr std::size_t most_spans = 60'000;

using cost_key = std::tuple<part_kind, std::string, std::string, std::string>;

struct cost_sums : std::map<cost_key, cost> {
  cost& of(part_kind kind, const std::string& range, const std::string& name, const std::string& callee = "") {
    const auto [found, is_new] = try_emplace({kind, range, name, callee});
    if (is_new) (found->second = {kind, range, name}).callee = callee;
    return found->second;
  }
};

class record_names {
 public:
  explicit record_names(const profile& seen) {
    for (const auto& kernel : seen.kernels) names_[kernel.symbol] = kernel.name;
  }

  std::string of(const activity& record) const {
    if (record.what == activity::kind::copy) return record.name.empty() ? "copies" : record.name;
    if (record.what != activity::kind::kernel)
      return record.what == activity::kind::memset ? "memsets" : page_faults_name;
    const auto found = names_.find(record.name);
    return found != names_.end() ? found->second : record.name;
  }

 private:
  std::unordered_map<std::string, std::string> names_;
};

part_kind kind_of_record(const activity& record) {
  constexpr std::array kinds = {part_kind::kernel, part_kind::copy, part_kind::memset, part_kind::page_faults};
  return kinds.at(static_cast<std::size_t>(record.what));
}

// Tells `each` of the stretches in which the body's thread was outside the driver and within one range, and whether
// they are part of one that is too long to be the runtime's.
template <class Each>
void for_each_stretch_of_code(const traced_call& call, Each each) {
  double reached_us = call.body.first.us;
  const auto reach = [&](double us) {
    const bool is_long = us - reached_us >= shortest_host_code_us;
    for (auto edge = call.sections.upper_bound(reached_us); reached_us < us;) {
      const double end_us = edge != call.sections.end() && edge->first < us ? (edge++)->first : us;
      each(range_at(call.sections, reached_us), reached_us, end_us, is_long);
      reached_us = end_us;
    }
  };
  for (const auto& made : call.driver_calls) {
    if (made.thread != 0) continue;
    reach(made.start_us);
    reached_us = std::max(reached_us, made.end_us);
  }
  reach(call.body.second.us);
}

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

std::map<std::string, range_samples> samples_by_range(const std::vector<traced_call>& sampled) {
  std::map<std::string, range_samples> found;
  for (const auto& call : sampled) {
    const idle_time idle(call);
    for (const auto& [at_us, weight_us, place] : call.samples) {
      const auto& range = range_at(call.sections, at_us);
      auto& in_range = found[range];
      ++in_range.count;
      auto& function = place->is_in_cuda
                           ? in_range.by_function.of(part_kind::driver_call, range, runtime_name)
                           : in_range.by_function.of(part_kind::host_code, range, place->function, place->callee);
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
void share_out_host_code(cost_sums& sums, const std::vector<traced_call>& sampled) {
  for (auto& [range, samples] : samples_by_range(sampled)) {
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

// Tells which stretch of one call is the same code as a stretch of another.
std::size_t calls_before(const traced_call& call, double us) {
  const auto has_ended = [us](const driver_call& made) { return made.end_us <= us; };
  return static_cast<std::size_t>(std::partition_point(call.driver_calls.begin(), call.driver_calls.end(), has_ended) -
                                  call.driver_calls.begin());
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
  share_out_host_code(typical, sampled);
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

std::vector<span> spans_of(const traced_call& call, const std::vector<traced_call>& sampled, const profile& seen) {
  const record_names names(seen);
  std::vector<span> spans;
  const auto add = [&, origin_us = call.body.first.us](span one) {
    one.start_us -= origin_us;
    one.end_us -= origin_us;
    spans.push_back(std::move(one));
  };
  // From the sections, so that the names are those of the account.
  std::vector<span> open;
  for (const auto& [us, range] : call.sections) {
    for (; !open.empty() && !is_within(range, path_of(open.back().range, open.back().name)); open.pop_back()) {
      open.back().end_us = us;
      add(open.back());
    }
    for (auto outer = open.empty() ? "" : path_of(open.back().range, open.back().name); outer != range;) {
      const auto start = outer.empty() ? 0 : outer.size() + range_separator.size();
      open.push_back({part_kind::range, outer, range.substr(start, range.find(range_separator, start) - start), 0, us});
      outer = path_of(outer, open.back().name);
    }
  }
  for (const auto& records : {call.records, merged_page_faults(call)}) {
    for (const auto& record : records)
      add({kind_of_record(record), record.range, names.of(record), record.stream, record.start_us(), record.end_us()});
  }
  for (const auto& made : call.driver_calls) {
    if (!made.name.empty())
      add({part_kind::driver_call, made.range, made.name, made.thread, made.start_us, made.end_us});
  }
  std::map<std::pair<std::size_t, std::string>, std::map<std::string, double>> functions;
  for (const auto& other : sampled) {
    for (const auto& [at_us, weight_us, place] : other.samples)
      functions[{calls_before(other, at_us), range_at(other.sections, at_us)}]
               [place->is_in_cuda ? "" : place->function] += weight_us;
  }
  for_each_stretch_of_code(call, [&](const std::string& range, double start_us, double end_us, bool is_long) {
    if (!is_long) return;
    // Samples do not tell in which order the functions of one stretch run, only their shares of it.
    auto& shares = functions[{calls_before(call, start_us), range}];
    if (shares.empty()) shares[""] = 1;
    double total = 0;
    for (const auto& share : shares) total += share.second;
    for (auto [name, us] = std::pair(shares.begin(), start_us); name != shares.end(); ++name) {
      const double from_us = std::exchange(us, us + (end_us - start_us) * name->second / total);
      add({part_kind::host_code, range, name->first.empty() ? host_code_name : name->first, 0, from_us, us});
    }
  });
  std::stable_sort(spans.begin(), spans.end(),
                   [](const span& a, const span& b) { return a.end_us - a.start_us > b.end_us - b.start_us; });
  spans.resize(std::min(spans.size(), most_spans));
  std::stable_sort(spans.begin(), spans.end(), [](const span& a, const span& b) { return a.start_us < b.start_us; });
  return spans;
}

}  // namespace cugate::core

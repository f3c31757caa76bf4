#include "core/explanation/ranges.hpp"

#include <algorithm>
#include <cctype>
#include <functional>
#include <set>
#include <string_view>
#include <unordered_map>

#include "core/model/account.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

// Of kernels within ranges, beyond one for each kernel.
constexpr std::size_t most_added_entries = 64;

using sections_of_thread = std::map<double, std::string>;
using range_namer = std::function<std::string(const std::string&)>;

std::vector<std::string> names_in(const std::string& range) {
  return split(replace_all(range, range_separator, "\n"), '\n');
}

sections_of_thread sections_of(std::vector<const nvtx_range*> ranges, const range_namer& rename) {
  // Of two that start at once, the longer is the outer.
  std::sort(ranges.begin(), ranges.end(), [](auto* a, auto* b) { return a->end_us > b->end_us; });
  std::multimap<double, const nvtx_range*> edges;
  for (const auto* range : ranges) edges.insert({{range->start_us, range}, {range->end_us, range}});
  sections_of_thread sections;
  std::vector<std::pair<const nvtx_range*, std::string>> open;  // ranges that are started and ended need not nest
  for (const auto& [us, range] : edges) {
    const auto own = std::find_if(open.begin(), open.end(), [it = range](const auto& one) { return one.first == it; });
    if (own != open.end()) {
      open.erase(own);
    } else {
      open.emplace_back(range, rename(range->name));
    }
    std::string path;
    for (const auto& one : open) path = path_of(path, one.second);
    sections[us] = std::move(path);
  }
  return sections;
}

void assign_to_host(traced_call& call, const range_namer& rename) {
  std::map<std::int64_t, std::vector<const nvtx_range*>> by_thread;
  for (const auto& range : call.ranges) by_thread[range.thread].push_back(&range);
  std::map<std::int64_t, sections_of_thread> sections;
  for (const auto& [thread, ranges] : by_thread) sections[thread] = sections_of(ranges, rename);
  call.sections = std::move(sections[0]);
  for (auto& made : call.driver_calls) {
    made.range = range_at(call.sections, made.start_us);
    if (made.thread != 0) made.range = path_of(made.range, range_at(sections[made.thread], made.start_us));
  }
}

// For each record. CUPTI's step for a graph's node may be that of any launch, and then only what all share is known.
std::vector<std::string> ranges_of_records(const traced_call& call, const range_namer& rename) {
  std::unordered_map<std::int64_t, const driver_call*> by_step;
  const driver_call* first_graph = nullptr;
  std::string of_all_graphs;
  for (const auto& made : call.driver_calls) {
    by_step[made.step] = &made;
    if (!made.launches_graph()) continue;
    if (first_graph == nullptr) of_all_graphs = (first_graph = &made)->range;
    of_all_graphs = common_range(of_all_graphs, made.range);
  }
  std::vector<std::string> ranges;
  ranges.reserve(call.records.size());
  for (const auto& record : call.records) {
    const auto found = by_step.find(record.step);
    const bool is_known = found != by_step.end() && (record.graph_node == 0 || found->second->launches_graph());
    const auto& queued_in = is_known ? found->second->range : of_all_graphs;
    std::string captured_in;
    for (const auto& name : names_in(record.range)) captured_in = path_of(captured_in, rename(name));
    ranges.push_back(is_within(captured_in, queued_in) ? captured_in : path_of(queued_in, captured_in));
  }
  return ranges;
}

// Without their numbers: the names that some calls lack.
std::set<std::string> varying_names(const std::vector<traced_call>& calls) {
  std::map<std::string_view, std::set<const traced_call*>> users;
  for (const auto& call : calls) {
    for (const auto& range : call.ranges) users[range.name].insert(&call);
  }
  std::set<std::string> varying;
  for (const auto& [name, its] : users) {
    if (its.size() < calls.size()) varying.insert(without_numbers(std::string(name)));
  }
  return varying;
}

// Likewise: those of which a call has a series, unlike "fc1" and "fc2".
std::set<std::string> counted_names(const traced_call& call) {
  constexpr std::size_t shortest_series = 4;
  std::map<std::string, std::set<std::string>> series;
  for (const auto& range : call.ranges) series[without_numbers(range.name)].insert(range.name);
  for (const auto& record : call.records) {
    for (const auto& name : names_in(record.range)) series[without_numbers(name)].insert(name);
  }
  std::set<std::string> counted;
  for (const auto& [plain, names] : series) {
    if (names.size() >= shortest_series) counted.insert(plain);
  }
  return counted;
}

bool has_too_many_entries(const traced_call& call, const range_namer& rename) {
  const auto ranges = ranges_of_records(call, rename);
  std::set<std::string_view> names;
  std::set<std::pair<std::string_view, std::string_view>> entries;
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    names.insert(call.records[i].name);
    entries.emplace(call.records[i].name, ranges[i]);
  }
  return entries.size() > names.size() + most_added_entries;
}

}  // namespace

void assign_ranges(std::vector<traced_call>& calls) {
  if (calls.empty()) return;
  auto folded = varying_names(calls);
  const auto rename = [&](const std::string& name) {
    auto plain = without_numbers(name);
    return folded.count(plain) == 0 ? name : plain;
  };
  assign_to_host(calls.back(), rename);
  if (has_too_many_entries(calls.back(), rename)) folded.merge(counted_names(calls.back()));
  for (auto& call : calls) {
    assign_to_host(call, rename);
    auto ranges = ranges_of_records(call, rename);
    for (std::size_t i = 0; i < ranges.size(); ++i) call.records[i].range = std::move(ranges[i]);
  }
}

const std::string& range_at(const std::map<double, std::string>& sections, double us) {
  static const std::string none;
  const auto next = sections.upper_bound(us);
  return next == sections.begin() ? none : std::prev(next)->second;
}

std::string without_numbers(const std::string& range) {
  std::string plain;
  for (std::size_t at = 0; at < range.size();) {
    const bool is_address = range.compare(at, 2, "0x") == 0;
    const auto end =
        std::min(range.find_first_not_of(is_address ? "0123456789abcdefABCDEFx" : "0123456789", at), range.size());
    plain += end > at ? '#' : range[at];
    at = std::max(end, at + 1);
  }
  return plain;
}

std::string pattern_of(const std::string& range, const std::string& other) {
  const auto own = names_in(range);
  const auto others = names_in(other);
  std::string pattern;
  for (std::size_t i = 0; i < own.size(); ++i)
    pattern = path_of(pattern, i < others.size() && own[i] == others[i] ? own[i] : without_numbers(own[i]));
  return pattern;
}

std::map<std::string, std::vector<double>> range_times(const std::vector<traced_call>& calls) {
  std::map<std::string, std::vector<double>> times;
  for (std::size_t i = 0; i < calls.size(); ++i) {
    std::map<std::string_view, double> own;
    for (const auto& record : calls[i].records) own[record.range] += record.us();
    for (const auto& [innermost, us] : own) {
      for (std::string range(innermost); !range.empty(); range = parent_of(range))
        times.try_emplace(range, calls.size()).first->second[i] += us;
    }
  }
  return times;
}

}  // namespace cugate::core

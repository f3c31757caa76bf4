#include <utility>

#include "core/explanation/call_costs.hpp"
#include "core/explanation/call_parts.hpp"
#include "core/explanation/idle_time.hpp"

namespace cugate::core {
namespace {

// A result stays at a few megabytes.
constexpr std::size_t most_spans = 60'000;

// Tells which stretch of one call is the same code as a stretch of another.
std::size_t calls_before(const traced_call& call, double us) {
  const auto has_ended = [us](const driver_call& made) { return made.end_us <= us; };
  return static_cast<std::size_t>(std::partition_point(call.driver_calls.begin(), call.driver_calls.end(), has_ended) -
                                  call.driver_calls.begin());
}

}  // namespace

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

#include "core/explanation/benchmark_calls.hpp"

#include <algorithm>

#include "core/explanation/arguments.hpp"
#include "core/explanation/call_costs.hpp"
#include "core/explanation/traced_calls.hpp"
#include "core/model/description.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

// Enough for medians, of a harness that makes millions.
constexpr std::size_t most_benchmark_calls = 200;

// Cuts calls out of a whole process's trace, in a time that does not grow with the rest of it.
class call_cutter {
 public:
  explicit call_cutter(const process_trace& trace) : trace_(trace) {
    for (const auto& made : trace.driver_calls) calls_.emplace(made.step, &made);
    for (const auto& range : trace.ranges) ranges_.emplace(range.start_us, &range);
    for (const auto& sample : trace.samples) samples_.emplace(sample.at_us, &sample);
    for (const auto& fault : trace.page_faults) faults_.emplace(fault.start_us(), &fault);
  }

  /// What lies after one step and before another. In a loop, a turn may begin and end within a range.
  traced_call between(std::int64_t after_step, std::int64_t end_step, bool is_turn) const {
    traced_call call;
    for (auto at = trace_.activities.upper_bound(after_step); at != trace_.activities.end() && at->first < end_step;
         ++at)
      call.records.push_back(at->second);
    std::stable_sort(call.records.begin(), call.records.end(),
                     [](auto& a, auto& b) { return a.start_ns < b.start_ns; });
    const auto first = calls_.upper_bound(after_step);
    const auto end = calls_.lower_bound(end_step);
    if (first == calls_.end() || first->first >= end_step) return call;
    copy_between(calls_, after_step + 1, end_step, call.driver_calls);
    const double start_us = first != calls_.begin() ? std::prev(first)->second->end_us : first->second->start_us;
    const double end_us = !is_turn && end != calls_.end() ? end->second->start_us : call.driver_calls.back().end_us;
    call.body = {{start_us, after_step}, {end_us, end_step}};
    copy_between(samples_, start_us, end_us, call.samples);
    copy_between(faults_, start_us, call.records.empty() ? end_us : std::max(end_us, call.records.back().end_us()),
                 call.page_faults);
    copy_between(ranges_, is_turn ? 2 * start_us - end_us : start_us, end_us, call.ranges);
    if (is_turn) cut_ranges(call);
    keep_within_body(call);
    return call;
  }

 private:
  template <class Key, class Item>
  static void copy_between(const std::multimap<Key, const Item*>& items, Key from, Key to, std::vector<Item>& copies) {
    for (auto at = items.lower_bound(from); at != items.end() && at->first < to; ++at) copies.push_back(*at->second);
  }

  // One that outlasts two turns is around the loop.
  static void cut_ranges(traced_call& call) {
    const double start_us = call.body.first.us;
    const double end_us = call.body.second.us;
    for (auto& range : call.ranges) {
      if (range.end_us <= start_us || range.end_us - range.start_us > 2 * (end_us - start_us)) continue;
      range.start_us = std::max(range.start_us, start_us);
      range.end_us = std::min(range.end_us, end_us);
    }
  }

  const process_trace& trace_;
  std::multimap<std::int64_t, const driver_call*> calls_;
  std::multimap<double, const nvtx_range*> ranges_;
  std::multimap<double, const stack_sample*> samples_;
  std::multimap<double, const activity*> faults_;
};

std::string word_for(const activity& record) {
  return record.what == activity::kind::kernel ? record.name : record.what == activity::kind::copy ? "copy" : "memset";
}

std::multiset<std::string> work_in(const traced_call& call) {
  std::multiset<std::string> words;
  for (const auto& record : call.records) words.insert(word_for(record));
  return words;
}

// By the longest beginning that is also an ending.
std::size_t period_of(const std::vector<std::string>& words) {
  std::vector<std::size_t> border(words.size());
  for (std::size_t i = 1; i < words.size(); ++i) {
    auto length = border[i - 1];
    while (length > 0 && words[i] != words[length]) length = border[length - 1];
    border[i] = length + (words[i] == words[length] ? 1 : 0);
  }
  return words.size() - border.back();
}

}  // namespace

std::vector<traced_call> timed_calls(const process_trace& trace) {
  std::vector<traced_call> calls;
  calls.reserve(trace.timed.size());
  const call_cutter cutter(trace);
  for (const auto& [start, stop] : trace.timed) calls.push_back(cutter.between(start, stop, false));
  return calls;
}

std::vector<traced_call> repeated_calls(const process_trace& trace) {
  std::map<std::int64_t, std::string> steps;
  for (const auto& [step, record] : trace.activities) steps[step] += word_for(record);
  for (const auto& made : trace.driver_calls) {
    if (!made.counted_as.empty()) steps[made.step] += made.counted_as;
  }
  // A harness tries shorter loops first, and tears down at the end.
  std::vector<std::int64_t> places;
  std::vector<std::string> words;
  std::size_t passed = 0;
  for (auto& [step, word] : steps) {
    if (++passed <= steps.size() * 6 / 10 || passed > steps.size() * 9 / 10) continue;
    places.push_back(step);
    words.push_back(std::move(word));
  }
  if (words.empty()) return {};
  const auto period = period_of(words);
  std::vector<traced_call> calls;
  const call_cutter cutter(trace);
  // Where it can, a turn ends with a wait, so that none of its work runs during the next.
  const auto wait =
      std::find_if(words.begin(), words.end(), [](const auto& word) { return contains(word, "synchronisations"); });
  const auto first = static_cast<std::size_t>(wait - words.begin()) % period;
  for (auto i = first; 2 * period <= words.size() && i + period < words.size(); i += period)
    calls.push_back(cutter.between(places[i], places[i + period] + 1, true));
  return calls;
}

std::optional<profile> benchmark_profile(std::vector<traced_call> calls, const process_trace& trace) {
  if (calls.empty() || calls.back().records.empty()) return std::nullopt;
  const auto is_unlike = [last = work_in(calls.back())](const traced_call& call) { return work_in(call) != last; };
  calls.erase(std::remove_if(calls.begin(), calls.end(), is_unlike), calls.end());
  const auto kept = std::min(std::max<std::size_t>(calls.size(), 2) - 1, most_benchmark_calls);
  calls.erase(calls.begin(), calls.end() - static_cast<std::ptrdiff_t>(kept));
  prepare_calls(calls);
  auto seen = profile_of(calls, [&trace](const std::vector<const activity*>& launches) {
    const auto& launch = *launches.front();
    auto kernel = kernel_of(launch);
    if (const auto hash = trace.code.find(launch.name); hash != trace.code.end()) kernel.code = hash->second;
    return kernel;
  });
  add_arguments(seen, calls, [&trace](std::uint64_t value) { return value_in(trace.pointers, value); });
  seen.costs = costs_of(calls, calls, seen);
  seen.callers = callers_of(calls.back(), seen);
  seen.spans = spans_of(calls.back(), calls, seen);
  return seen;
}

}  // namespace cugate::core

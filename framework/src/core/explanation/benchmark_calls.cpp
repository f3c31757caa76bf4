#include "core/explanation/benchmark_calls.hpp"

#include <algorithm>

#include "core/explanation/traced_calls.hpp"

namespace cugate::core {
namespace {

traced_call call_between(const process_trace& trace, std::int64_t first_step, std::int64_t end_step) {
  traced_call call;
  for (auto at = trace.activities.lower_bound(first_step); at != trace.activities.end() && at->first < end_step; ++at)
    call.records.push_back(at->second);
  std::stable_sort(call.records.begin(), call.records.end(), [](auto& a, auto& b) { return a.start_ns < b.start_ns; });
  for (auto at = trace.calls.lower_bound(first_step); at != trace.calls.end() && at->first < end_step; ++at)
    ++call.calls[at->second];
  return call;
}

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
  for (const auto& [start, stop] : trace.timed) calls.push_back(call_between(trace, start + 1, stop));
  return calls;
}

std::vector<traced_call> repeated_calls(const process_trace& trace) {
  std::map<std::int64_t, std::string> steps;
  for (const auto& [step, record] : trace.activities) steps[step] += word_for(record);
  for (const auto& [step, kind] : trace.calls) steps[step] += kind;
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
  for (std::size_t i = 0; 2 * period <= words.size() && i + period < words.size(); i += period)
    calls.push_back(call_between(trace, places[i], places[i + period]));
  return calls;
}

std::optional<profile> benchmark_profile(std::vector<traced_call> calls, const process_trace& trace) {
  if (calls.empty() || calls.back().records.empty()) return std::nullopt;
  const auto is_unlike = [last = work_in(calls.back())](const traced_call& call) { return work_in(call) != last; };
  calls.erase(std::remove_if(calls.begin(), calls.end(), is_unlike), calls.end());
  if (calls.size() > 1) calls.erase(calls.begin());
  return profile_of(calls, [&trace](const std::vector<const activity*>& launches) {
    const auto& launch = *launches.front();
    auto kernel = kernel_of(launch);
    if (const auto hash = trace.code.find(launch.name); hash != trace.code.end()) kernel.code = hash->second;
    return kernel;
  });
}

}  // namespace cugate::core

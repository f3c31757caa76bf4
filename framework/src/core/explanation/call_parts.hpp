// The parts of a traced call, as both its costs and its spans name them.
#pragma once

#include <algorithm>
#include <unordered_map>

#include "core/explanation/ranges.hpp"
#include "core/explanation/time_split.hpp"
#include "core/model/profile.hpp"

namespace cugate::core {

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

inline part_kind kind_of_record(const activity& record) {
  constexpr std::array kinds = {part_kind::kernel, part_kind::copy, part_kind::memset, part_kind::page_faults};
  return kinds.at(static_cast<std::size_t>(record.what));
}

/// Tells `each` of the stretches in which the body's thread was outside the driver and within one range, and whether
/// they are part of one that is too long to be the runtime's.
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

}  // namespace cugate::core

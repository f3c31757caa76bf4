// Ranges come and go with edits, and with what a trace could see. That alone must not look like a change of the work.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

namespace cugate::core {

template <class Entry>
struct range_group {
  std::vector<const Entry*> before;
  std::vector<const Entry*> now;
};

/// Groups the entries of one kernel, or of one other part, so that the two sides of each group can be compared. Each
/// range that both sides have is a group, and the other ranges are one more if both sides have such. If work may have
/// moved between the two sorts, as when some launches gain a range, all are one group.
template <class Entry, class Count>
std::vector<range_group<Entry>> group_by_range(const range_group<Entry>& all, Count Entry::*count) {
  std::map<std::string, range_group<Entry>> by_range;
  for (const auto* entry : all.before) by_range[entry->range].before.push_back(entry);
  for (const auto* entry : all.now) by_range[entry->range].now.push_back(entry);
  const auto is_shared = [&by_range](const Entry* entry) {
    return !by_range.at(entry->range).before.empty() && !by_range.at(entry->range).now.empty();
  };
  range_group<Entry> rest;
  std::remove_copy_if(all.before.begin(), all.before.end(), std::back_inserter(rest.before), is_shared);
  std::remove_copy_if(all.now.begin(), all.now.end(), std::back_inserter(rest.now), is_shared);

  std::vector<range_group<Entry>> groups;
  const bool has_rest = !rest.before.empty() || !rest.now.empty();
  for (const auto& [range, group] : by_range) {
    if (group.before.empty() || group.now.empty()) continue;
    if (has_rest && group.before.front()->*count != group.now.front()->*count) return {all};
    groups.push_back(group);
  }
  if (!rest.before.empty() && !rest.now.empty()) {
    groups.push_back(rest);
  } else {
    for (const auto* entry : rest.before) groups.push_back({{entry}, {}});
    for (const auto* entry : rest.now) groups.push_back({{}, {entry}});
  }
  return groups;
}

}  // namespace cugate::core

#include "core/model/account.hpp"

#include <map>
#include <tuple>

#include "support/text.hpp"

namespace cugate::core {

std::string path_of(const std::string& range, const std::string& name) {
  return range.empty() || name.empty() ? range + name : range + std::string(range_separator) + name;
}

bool is_within(const std::string& range, const std::string& outer) {
  if (outer.empty() || range == outer) return true;
  return starts_with(range, outer) && starts_with(std::string_view(range).substr(outer.size()), range_separator);
}

std::string parent_of(const std::string& range) {
  const auto end = range.rfind(range_separator);
  return end == std::string::npos ? "" : range.substr(0, end);
}

std::string common_range(std::string a, const std::string& b) {
  while (!is_within(b, a)) a = parent_of(a);
  return a;
}

cost merged(cost first, const cost& second) {
  if (first.calls == 0 && first.time_us == 0) return second;
  if (second.calls == 0 && second.time_us == 0) return first;
  first.range = common_range(first.range, second.range);
  for (const auto number : {&cost::calls, &cost::time_us, &cost::idle_us, &cost::bytes, &cost::pageable_bytes})
    first.*number += second.*number;
  return first;
}

std::vector<cost> merged(const std::vector<cost>& costs) {
  std::map<std::tuple<part_kind, std::string, std::string, std::string>, cost> sums;
  for (const auto& spent : costs) {
    auto& sum = sums[{spent.kind, spent.range, spent.name, spent.callee}];
    sum = merged(sum, spent);
  }
  std::vector<cost> all;
  all.reserve(sums.size());
  for (auto& item : sums) all.push_back(std::move(item.second));
  return all;
}

}  // namespace cugate::core

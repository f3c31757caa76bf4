#include "core/explanation/hot_lines.hpp"

#include <algorithm>
#include <cmath>

namespace cugate::core {

source_line line_at(const std::map<std::uint64_t, source_line>& table, std::uint64_t offset) {
  const auto next = table.upper_bound(offset);
  return next == table.begin() ? source_line() : std::prev(next)->second;
}

void line_tally::add(count of, const source_line& place, double actual, std::optional<double> ideal) {
  auto& hot = lines_[of].try_emplace(place, hot_line{of, place.file, place.line, 0, {}}).first->second;
  hot.actual += actual;
  if (ideal) hot.ideal = hot.ideal.value_or(0) + *ideal;
}

std::vector<hot_line> line_tally::hottest() const {
  constexpr std::size_t most_lines = 3;
  const auto badness = [](const hot_line& hot) { return std::abs(hot.actual - hot.ideal.value_or(0)); };
  std::vector<hot_line> all;
  for (const auto& tally : lines_) {
    std::vector<hot_line> ranked;
    for (const auto& line : tally.second) {
      if (badness(line.second) > 0) ranked.push_back(line.second);
    }
    std::stable_sort(ranked.begin(), ranked.end(),
                     [&badness](const hot_line& a, const hot_line& b) { return badness(a) > badness(b); });
    ranked.resize(std::min(ranked.size(), most_lines));
    all.insert(all.end(), ranked.begin(), ranked.end());
  }
  return all;
}

}  // namespace cugate::core

#include "core/statistics/segments.hpp"

#include <algorithm>
#include <cmath>

#include "core/statistics/summary.hpp"

namespace cugate::core {

double deviation_between_neighbours(const std::vector<double>& values) {
  std::vector<double> squares;
  for (std::size_t i = 1; i < values.size(); ++i) squares.push_back(std::pow(values[i] - values[i - 1], 2) / 2);
  // The median of few differences is robust and coarse, so it only chooses those to average.
  constexpr double median_of_a_squared_normal = 0.455;
  constexpr double most_variances = 10;
  double found = median(squares) / median_of_a_squared_normal;
  for (int round = 0; round < 2; ++round) {
    double sum = 0;
    double count = 0;
    for (const double square : squares) {
      if (square > most_variances * found) continue;
      sum += square;
      ++count;
    }
    found = sum / count;
  }
  return std::sqrt(found);
}

// Levels are taken from a grid, which makes the search linear in the length of the series.
std::vector<segment> best_segments(const std::vector<double>& values, const std::vector<bool>& may_begin,
                                   double deviation) {
  constexpr double largest_cost = 9;
  // Over one error and under two, so two values at an end can make a segment. In between it is Schwarz's criterion.
  const double penalty = std::clamp(2 * std::log(static_cast<double>(values.size())) + 2, 12.0, 16.0);
  auto levels = values;
  for (auto& level : levels) level = std::round(2 * level / deviation) / 2;
  std::sort(levels.begin(), levels.end());
  levels.erase(std::unique(levels.begin(), levels.end()), levels.end());

  // Of the best partition so far that ends at each level.
  std::vector<double> costs(levels.size());
  std::vector<std::size_t> begins(levels.size());
  std::vector<segment> last_segments;  // of the best partition up to each value
  std::size_t best = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double with_a_cut = may_begin[i] ? costs[best] + penalty : HUGE_VAL;
    const double value = values[i] / deviation;
    for (std::size_t at = 0; at < levels.size(); ++at) {
      if (with_a_cut < costs[at]) {
        costs[at] = with_a_cut;
        begins[at] = i;
      }
      costs[at] += std::min((value - levels[at]) * (value - levels[at]), largest_cost);
    }
    best = static_cast<std::size_t>(std::min_element(costs.begin(), costs.end()) - costs.begin());
    last_segments.push_back({begins[best], i + 1, levels[best] * deviation});
  }
  std::vector<segment> found;
  for (auto end = values.size(); end > 0; end = found.back().begin) found.push_back(last_segments[end - 1]);
  return {found.rbegin(), found.rend()};
}

}  // namespace cugate::core

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "core/comparison/change_points.hpp"

namespace cugate::core {
namespace {

// A moment is a commit or the gap after it, so that a step within one commit has a place too. Both ends count.
std::size_t first_moment(const cut& at) { return 2 * at.from + (at.from == at.to ? 0 : 1); }
std::size_t last_moment(const cut& at) { return 2 * at.to - (at.from == at.to ? 0 : 1); }

// Each step takes the cut that is likeliest if a moment is as likely as the number of other steps that it has.
void settle_places(std::vector<step_in_level>& steps) {
  std::map<std::size_t, double> counts;  // at the first moment of each cut
  for (const auto& step : steps) ++counts[first_moment(step.place())];
  for (int round = 0; round < 3; ++round) {
    for (auto& step : steps) {
      --counts[first_moment(step.place())];
      double least = HUGE_VAL;
      for (std::size_t i = 0; i < step.cuts.size(); ++i) {
        const double cost = step.cuts[i].cost - 2 * std::log(0.5 + counts[first_moment(step.cuts[i])]);
        if (cost < least) step.likeliest = i;
        least = std::min(least, cost);
      }
      ++counts[first_moment(step.place())];
    }
  }
}

}  // namespace

std::vector<step_group> group_steps(std::vector<step_in_level>& steps) {
  settle_places(steps);
  std::vector<std::size_t> order(steps.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](auto a, auto b) { return last_moment(steps[a].place()) < last_moment(steps[b].place()); });
  // Missing nights make cuts of different widths, which belong together if they share a moment.
  std::map<std::size_t, step_group> by_moment;
  for (const auto i : order) {
    const auto& step = steps[i];
    auto found = by_moment.lower_bound(first_moment(step.place()));
    if (found == by_moment.end())
      found = by_moment.emplace(last_moment(step.place()), step_group{{}, step.place().to, 0, SIZE_MAX}).first;
    auto& group = found->second;
    group.members.push_back(i);
    group.good = std::max(group.good, step.cuts.front().from);
    group.bad = std::min(group.bad, step.cuts.back().to);
  }
  std::vector<step_group> groups;
  groups.reserve(by_moment.size());
  for (auto& item : by_moment) groups.push_back(std::move(item.second));
  return groups;
}

}  // namespace cugate::core

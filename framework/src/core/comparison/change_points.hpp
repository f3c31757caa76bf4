// Lasting steps in the results of many commits, however small beside a tolerance. docs/history.md has the method.
#pragma once

#include <cstddef>
#include <vector>

#include "core/comparison/assumptions.hpp"

namespace cugate::core {

/// One measurement's value at one commit, on one card.
struct point_in_time {
  double value = 0;
  std::size_t commit = 0;  // its place in the history
  std::size_t card = 0;
  std::size_t software = 0;  // a step within one commit is possible only where this changes
};

/// Where a step may lie.
struct cut {
  std::size_t first = 0;  // the first point at the new level
  std::size_t from = 0;   // the commits of the point before it, and of that point
  std::size_t to = 0;
  double cost = 0;  // how much worse it fits than the best, in variances
};

struct step_in_level {
  double before = 0;
  double after = 0;
  double clarity = 0;          // its size in standard errors
  bool on_other_card = false;  // one card gave all the points of a side, and none of the other side
  std::vector<cut> cuts;       // those that the points allow, in order
  std::size_t likeliest = 0;   // of those

  const cut& place() const { return cuts.at(likeliest); }
};

/// Fewer cannot show a step.
constexpr std::size_t fewest_points = 6;

/// `points` are in the order of their commits.
std::vector<step_in_level> find_steps(const std::vector<point_in_time>& points, const quantity& of,
                                      const noise_prior& prior);

/// Steps that lie at the same commits.
struct step_group {
  std::vector<std::size_t> members;
  std::size_t commit = 0;  // the likeliest first commit that was measured at the new levels
  std::size_t good = 0;    // the steps came after this commit
  std::size_t bad = 0;     // and no later than this one; the same if something else changed
};

/// Oldest first. A step whose place is in doubt moves to where many others lie.
std::vector<step_group> group_steps(std::vector<step_in_level>& steps);

}  // namespace cugate::core

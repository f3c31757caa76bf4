// A noisy series as a few stretches of constant level.
#pragma once

#include <cstddef>
#include <vector>

namespace cugate::core {

struct segment {
  std::size_t begin = 0;
  std::size_t end = 0;
  double level = 0;
};

/// The deviation of the noise, from the differences between neighbours, so that steps and outliers hardly raise it.
/// Takes at least two values.
double deviation_between_neighbours(const std::vector<double>& values);

/// The partition with the least sum of squared errors and of a penalty for each cut. An error counts as three
/// deviations at most, so that no outlier buys a segment of its own (Fearnhead and Rigaill, "Changepoint detection in
/// the presence of outliers", 2019). A segment begins only where `may_begin` says.
std::vector<segment> best_segments(const std::vector<double>& values, const std::vector<bool>& may_begin,
                                   double deviation);

}  // namespace cugate::core

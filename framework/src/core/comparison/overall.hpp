// The change of a suite as a whole, which shows a slowdown that is too small for any one measurement to fail.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "core/model/verdict.hpp"

namespace cugate::core {

/// The geometric mean of the changes in time, as shares. It never fails a run.
struct overall_change {
  std::size_t measurements = 0;
  std::size_t slower = 0;
  std::size_t too_noisy = 0;  // left out, since their intervals would swamp the others'
  double change = 0;
  double low = 0;  // one-sided 95% bounds
  double high = 0;
  std::optional<double> by_card;  // how much a card that the baselines have not seen could explain, either way
};

/// Of the gating times that were compared with a baseline, without their phases and percentiles. Nothing if none was.
std::optional<overall_change> overall_of(const std::vector<judged>& items);

}  // namespace cugate::core

// How much slower the runs are than a baseline or a limit, in logarithms, and how well that is known.
#pragma once

#include <cstddef>
#include <vector>

#include "comparison/noise.hpp"

namespace cugate::core {

struct estimate {
  double reference_us = 0;
  double shift = 0;
  double least_shift = 0;  // that of the fastest run
  std::size_t runs = 0;
  variance of_reference;  // more runs do not shrink this part
  variance of_runs;
  variance of_cards;
  bool spread_assumed = false;
  bool on_new_card = false;

  /// The one-sided margin that the error in `shift` exceeds with probability `alpha`, had there been `run_count` runs.
  double margin(double alpha, std::size_t run_count) const;
  double margin(double alpha) const { return margin(alpha, runs); }
};

/// `interleaved` says that both sides were measured by turns, so that the machine's drift cancels.
estimate estimate_against(const baseline_entry& baseline, const std::vector<run>& runs, const noise_prior& prior,
                          bool interleaved);
/// Against each run's own limit.
estimate estimate_against_limit(const std::vector<run>& runs, const noise_prior& prior);
/// For one unchanged run on a card that the baseline has seen, or on a new one.
estimate estimate_in_advance(const baseline_entry& baseline, bool new_card);

}  // namespace cugate::core

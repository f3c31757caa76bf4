// How much times vary for no reason: what the runs show, and what is assumed where they show too little.
#pragma once

#include <vector>

#include "model/baseline.hpp"
#include "model/result.hpp"

namespace cugate::core {

/// What is known about a timing method before any run. Shares are standard deviations. docs/statistics.md gives the
/// measurements behind them.
struct noise_prior {
  double floor_us;   // the default absolute tolerance
  double offset_us;  // a constant that each process and each card adds to a launch
  double process;    // between processes, at the noisy end of what is usual
  double card;       // between cards
  double drift;      // between visits to one card
};

noise_prior prior_for(const description& measured);

/// A variance with fewer degrees of freedom than this, which ten runs give, is filled up with the prior.
constexpr double enough_df = 9;

/// Differences between cards have a heavy tail, which a few cards cannot reveal: a kernel bound by L2 atomics agreed to
/// 0.1% on four H100s, and differed by 3.3% between two others. So on an unseen card no smaller change is beyond doubt.
constexpr double odd_card_step = 0.035;

std::vector<card_runs> runs_by_card(const std::vector<run>& runs);
double log_level(const card_runs& card);
/// Cards count equally, however many runs each has.
double log_level(const std::vector<card_runs>& cards);
double level_us(const std::vector<card_runs>& cards);

variance pooled(const variance& a, const variance& b);
spread spread_of(const std::vector<card_runs>& cards);
/// Of the entry's runs and of those they replaced.
spread known_spread(const baseline_entry& entry);

variance assumed_process_variance(const variance& seen, const noise_prior& prior, double time_us);
variance assumed_card_variance(const variance& seen, const variance& process, const noise_prior& prior, double time_us);

}  // namespace cugate::core

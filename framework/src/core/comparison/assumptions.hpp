// Every figure that the engine assumes about noise, and where it comes from. docs/statistics.md has the measurements.
#pragma once

#include "core/model/description.hpp"
#include "core/model/route.hpp"

namespace cugate::core {

/// What is known about a way of measuring before any run. Shares are standard deviations.
struct noise_prior {
  double floor_us = 0;   // the default absolute tolerance
  double offset_us = 0;  // a constant that each process and each card adds to a launch
  double process = 0;    // between processes, at the noisy end of what is usual
  double card = 0;       // between cards
  double drift = 0;      // between visits to one card
};

noise_prior prior_for(const description& measured, const quantity& of);

/// How a transfer's time may differ from what its reference predicts, as shares.
struct bus_slack {
  double error;  // by this much it commonly does, so a pass allows it
  double drift;  // by more it has not been seen to
};

bus_slack slack_of(const route& way, bool on_new_host);

namespace assumed {

/// A variance with fewer degrees of freedom than this, which ten runs give, is filled up with the prior.
constexpr double enough_df = 9;
/// Identical times mean a coarse timer, not a perfect one. This is the steadiest spread seen on H100s.
constexpr double least_process_deviation = 0.0003;
/// Launch offsets shrink along with the very shortest kernels: those under 6 us varied by up to 3.4%.
constexpr double largest_offset_share = 0.03;
/// The prior on cards weighs as much as this many cards that agree with it. Fitted to replays of four H100s, so that
/// 5% is caught on an unseen card with no false alarm.
constexpr double card_prior_df = 24;
/// Differences between cards have a heavy tail, which a few cards cannot reveal: a kernel bound by L2 atomics agreed to
/// 0.1% on four H100s, and differed by 3.3% between two others. So on an unseen card no smaller change is beyond doubt.
constexpr double odd_card_step = 0.035;
/// A pipelined kernel took 4.5% longer on one H100 than on another, where it moved a sixth more through DRAM. So no
/// smaller change fails on an unseen card, if the code and its arguments are known to be the same.
constexpr double odd_card_step_of_same_work = 0.06;
/// An interval that lies wholly above this, and above three tolerances, is not excused by a baseline's having few runs
/// or cards. On an unseen card the step is larger, since a pinned copy differed by 27% between like machines.
constexpr double unmistakable_step = 0.05;
constexpr double unmistakable_step_on_new_card = 0.3;
/// Of the variance between cards, the share that comes from the host and the day. A cautious choice for transfers.
constexpr double visit_share = 0.25;
/// What drifts between visits also differs between processes, so its variance is at most this multiple of theirs.
/// Another card's runs tell of this card's spread only within the same factor. A choice: twice the deviation.
constexpr double like_variance_factor = 4;
/// A run this many deviations from the others was disturbed. Normal noise gets there once in three million runs.
constexpr double disturbed_deviations = 5;
/// A run this many of the baseline's deviations above it is a slow one, and a step of the second figure is no quirk of
/// a process. Choices: the simulation's slow mode lies a dozen out.
constexpr double slow_run_deviations = 3;
constexpr double gross_deviations = 30;
/// Cold samples that release 1.0 queued behind others read up to this much too long on an H100, and mostly 0.7 us. It
/// queued several only of calls shorter than the second figure.
constexpr double deep_queue_excess_us = 1;
constexpr double deep_queue_below_us = 500;
/// Slow calls that a baseline has may add this share more. A process sees some eight of them, give or take one. They
/// are often allocations or copies, which differed by 30 to 40% between like machines.
constexpr double slow_calls_growth = 0.2;
constexpr double slow_calls_growth_on_new_card = 0.5;
/// With every core of an H200's host copying memory, another copy took 3 to 7 times as long, and no reference showed
/// it.
constexpr double busy_factor = 10;
/// Where there is no reference. Transfers differed by up to 140% between machines with the same card.
constexpr double unknown_bus_factor = 3;
/// Host code that reads what was transferred waits for the host's memory, or for a page fault.
constexpr double host_access_slack = 1;

}  // namespace assumed
}  // namespace cugate::core

#include "comparison/noise.hpp"

#include <algorithm>
#include <cmath>

#include "statistics/summary.hpp"

namespace cugate::core {
namespace {

// Identical runs mean a coarse timer, not a perfect one.
constexpr double least_process_deviation = 0.0003;
// Launch offsets shrink along with the very shortest kernels.
constexpr double largest_offset_share = 0.03;
// The prior on cards weighs as much as this many cards that agree with it.
constexpr double card_prior_df = 24;

double squared(double x) { return x * x; }

std::vector<double> logs_of(std::vector<double> times) {
  for (auto& time : times) time = std::log(time);
  return times;
}

double offset_variance(const noise_prior& prior, double time_us) {
  return squared(std::min(prior.offset_us / time_us, std::max(largest_offset_share, 5 * prior.card)));
}

// A prior may lift a variance but never hide one that was seen, and it adds certainty only as far as the runs bear it
// out: a workload far noisier than the prior is judged by its own few degrees of freedom.
variance with_prior(const variance& seen, const variance& prior) {
  const double value = std::max(seen.value, pooled(seen, prior).value);
  return {value, seen.df + prior.df * std::sqrt(std::min(1.0, prior.value / value))};
}

}  // namespace

noise_prior prior_for(const description& measured) {
  const auto method = value_or(measured.setup, "method");
  if (method == "graph_replay") return {0.05, 0.005, 0.003, 0.003, 0};
  if (method == "cupti") return {0.1, 0.02, 0.006, 0.003, 0};
  if (method == "host_clock") {
    const bool batched = value_or(measured.setup, "cache") != "cold";
    return {batched ? 0.002 : 0.5, batched ? 0.0003 : 0.1, 0.05, 0.05, 0.02};
  }
  if (method == "wall_clock") return {2, 2, 0.02, 0.01, 0.003};
  // Events around a body that waits for the device include the host's launch and wake-up times.
  const bool ungated = value_or(measured.software, "synchronises") == "yes" || measured.setup.count("gate_kernel") != 0;
  if (ungated) return {0.5, 2, 0.02, 0.01, 0.003};
  return {0.5, 0.12, 0.006, 0.003, 0};
}

std::vector<card_runs> runs_by_card(const std::vector<run>& runs) {
  struct gathered {
    std::vector<double> times, host, clocks;
  };
  std::map<std::string, gathered> by_card;
  for (const auto& taken : runs) {
    auto& card = by_card[taken.card];
    card.times.push_back(taken.time_us);
    if (taken.host_us) card.host.push_back(*taken.host_us);
    if (!taken.clocks_mhz.empty()) card.clocks.push_back(median(taken.clocks_mhz));
  }
  const auto typical = [](const std::vector<double>& values) {
    return values.empty() ? std::nullopt : std::optional(median(values));
  };
  std::vector<card_runs> cards;
  cards.reserve(by_card.size());
  for (const auto& [id, card] : by_card) cards.push_back({id, card.times, typical(card.host), typical(card.clocks)});
  return cards;
}

double log_level(const card_runs& card) { return mean(logs_of(card.times_us)); }

double log_level(const std::vector<card_runs>& cards) {
  double sum = 0;
  for (const auto& card : cards) sum += log_level(card);
  return sum / static_cast<double>(cards.size());
}

double level_us(const std::vector<card_runs>& cards) { return std::exp(log_level(cards)); }

variance pooled(const variance& a, const variance& b) {
  const double df = a.df + b.df;
  return df > 0 ? variance{(a.value * a.df + b.value * b.df) / df, df} : variance{};
}

spread spread_of(const std::vector<card_runs>& cards) {
  spread seen;
  std::vector<double> levels;
  double from_processes = 0;
  for (const auto& card : cards) {
    const auto count = static_cast<double>(card.times_us.size());
    seen.process = pooled(seen.process, {sample_variance(logs_of(card.times_us)), count - 1});
    levels.push_back(log_level(card));
    from_processes += 1 / count / static_cast<double>(cards.size());
  }
  if (cards.size() > 1) {
    seen.card = {std::max(0.0, sample_variance(levels) - seen.process.value * from_processes),
                 static_cast<double>(cards.size() - 1)};
  }
  return seen;
}

spread known_spread(const baseline_entry& entry) {
  const auto own = spread_of(entry.cards);
  return {pooled(own.process, entry.earlier_spread.process), pooled(own.card, entry.earlier_spread.card)};
}

variance assumed_process_variance(const variance& seen, const noise_prior& prior, double time_us) {
  const variance cautious{squared(prior.process) + offset_variance(prior, time_us), std::max(0.0, enough_df - seen.df)};
  return with_prior({std::max(seen.value, squared(least_process_deviation)), seen.df}, cautious);
}

variance assumed_card_variance(const variance& seen, const variance& process, const noise_prior& prior,
                               double time_us) {
  // What differs between processes, such as a transfer, also differs between machines.
  const double usual = std::max(squared(prior.card) + offset_variance(prior, time_us), process.value / 2);
  return with_prior(seen, {usual, card_prior_df});
}

}  // namespace cugate::core

#include "comparison/estimate.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>

namespace cugate::core {
namespace {

// Of the variance seen between cards, the share that is taken to come from the host and the day, not from the card.
constexpr double visit_share = 0.25;
// A run this many deviations above the others was disturbed.
constexpr double disturbed_deviations = 5;

// Disturbances only add time, so at most the slowest quarter is set aside, and never a fast run: one fast run is
// evidence that the code can still be fast.
void set_aside_disturbed(card_runs& card, const variance& process) {
  auto& times = card.times_us;
  std::sort(times.begin(), times.end());
  const std::size_t most = times.size() / 4;
  for (std::size_t aside = most; aside > 0; --aside) {
    const card_runs others{"", {times.begin(), times.end() - static_cast<std::ptrdiff_t>(aside)}, {}, {}};
    const double deviation = std::sqrt(std::max(process.value, spread_of({others}).process.value));
    if (std::log(times[others.times_us.size()]) > log_level(others) + disturbed_deviations * deviation) {
      times = others.times_us;
      return;
    }
  }
}

// The variance of log_level(cards), in units of the variance between processes.
double weight_of(const std::vector<card_runs>& cards) {
  double sum = 0;
  for (const auto& card : cards) sum += 1 / static_cast<double>(card.times_us.size());
  return sum / static_cast<double>(cards.size() * cards.size());
}

// The baseline's runs on exactly the cards of `now`, or none if it lacks one of them.
std::vector<card_runs> same_cards(const std::vector<card_runs>& baseline, const std::vector<card_runs>& now) {
  std::vector<card_runs> found;
  for (const auto& card : now) {
    const auto match =
        std::find_if(baseline.begin(), baseline.end(), [&](const card_runs& seen) { return seen.card == card.card; });
    if (card.card.empty() || match == baseline.end()) return {};
    found.push_back(*match);
  }
  return found;
}

// Fills in all that depends on the runs alone, and returns the variance between processes.
variance weigh_runs(estimate& found, std::vector<card_runs>& now, const variance& known, const noise_prior& prior) {
  for (auto& card : now) set_aside_disturbed(card, assumed_process_variance(known, prior, found.reference_us));
  const auto own = spread_of(now).process;
  const auto seen = pooled(known, own);
  const auto process = assumed_process_variance(seen, prior, found.reference_us);
  found.spread_assumed = seen.df < enough_df;
  // Runs that disagree with each other more than the baseline's did are trusted that much less.
  found.of_runs = {std::max(process.value, own.value) * weight_of(now), process.df};
  for (const auto& card : now) found.runs += card.times_us.size();
  return process;
}

void locate(estimate& found, const std::vector<card_runs>& now, double reference) {
  found.shift = found.least_shift = log_level(now) - reference;
  for (const auto& card : now) {
    found.least_shift = std::min(found.least_shift, std::log(card.times_us.front()) - reference);
  }
}

}  // namespace

double estimate::margin(double alpha, std::size_t run_count) const {
  const double processes =
      of_reference.value + of_runs.value * static_cast<double>(runs) / static_cast<double>(run_count);
  const double total = processes + of_cards.value;
  // Welch and Satterthwaite. Both sides' process variance is one estimate, so they make one term.
  double inverse_df = processes * processes / of_runs.df;
  if (of_cards.value > 0) inverse_df += of_cards.value * of_cards.value / of_cards.df;
  using in_doubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  const boost::math::students_t_distribution<double, in_doubles> errors(total * total / inverse_df);
  return std::sqrt(total) * boost::math::quantile(boost::math::complement(errors, alpha));
}

estimate estimate_against(const baseline_entry& baseline, const std::vector<run>& runs, const noise_prior& prior,
                          bool interleaved) {
  auto now = runs_by_card(runs);
  const auto matching = same_cards(baseline.cards, now);
  const auto& reference = matching.empty() ? baseline.cards : matching;
  const auto known = known_spread(baseline);

  estimate found;
  found.reference_us = level_us(reference);
  const auto process = weigh_runs(found, now, known.process, prior);
  locate(found, now, log_level(reference));
  found.of_reference = {process.value * weight_of(reference), process.df};

  const auto card = assumed_card_variance(known.card, process, prior, found.reference_us);
  const double visits = 1 / static_cast<double>(reference.size()) + 1 / static_cast<double>(now.size());
  if (matching.empty()) {
    found.of_cards = {card.value * visits, card.df};
    found.on_new_card = true;
  } else if (!interleaved) {
    found.of_cards = {std::max(known.card.value * visit_share, prior.drift * prior.drift) * visits, card.df};
  }
  return found;
}

estimate estimate_against_limit(const std::vector<run>& runs, const noise_prior& prior) {
  std::vector<double> limits;
  std::vector<card_runs> ratios(1);
  for (const auto& taken : runs) {
    limits.push_back(taken.limit_us.value());
    ratios.front().times_us.push_back(taken.time_us / limits.back());
  }
  estimate found;
  found.reference_us = std::exp(log_level(card_runs{"", limits, {}, {}}));
  weigh_runs(found, ratios, {}, prior);
  locate(found, ratios, 0);
  return found;
}

estimate estimate_in_advance(const baseline_entry& baseline, bool new_card) {
  run unchanged;
  if (!new_card) unchanged.card = baseline.cards.front().card;
  unchanged.time_us = std::exp(new_card ? log_level(baseline.cards) : log_level(baseline.cards.front()));
  return estimate_against(baseline, {unchanged}, prior_for(baseline), false);
}

}  // namespace cugate::core

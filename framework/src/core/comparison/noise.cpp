#include "core/comparison/noise.hpp"

#include <algorithm>
#include <boost/accumulators/framework/accumulator_set.hpp>
#include <boost/accumulators/statistics/stats.hpp>
#include <boost/accumulators/statistics/variance.hpp>
#include <cmath>

#include "core/statistics/summary.hpp"

namespace cugate::core {
namespace {

double squared(double x) { return x * x; }

class running_moments {
 public:
  void add(double score) { sums_(score); }
  double level() const { return boost::accumulators::mean(sums_); }
  variance between_runs() const {
    const auto count = static_cast<double>(boost::accumulators::count(sums_));
    return {boost::accumulators::variance(sums_) * count / (count - 1), count - 1};
  }

 private:
  boost::accumulators::accumulator_set<double, boost::accumulators::stats<boost::accumulators::tag::variance>> sums_;
};

// A prior may lift a variance but never hide one that was seen, and it adds certainty only as far as the runs bear it
// out: a workload far noisier than the prior is judged by its own few degrees of freedom.
variance with_prior(const variance& seen, const variance& prior) {
  const double value = std::max(seen.value, pooled(seen, prior).value);
  return {value, seen.df + prior.df * (prior.value < value ? std::sqrt(prior.value / value) : 1)};
}

double largest_of(const std::vector<card_runs>& cards, const quantity& of) {
  double largest = 0;
  for (const auto& card : cards) {
    for (const double value : value_in(card.values, of).value_or(std::vector<double>{}))
      largest = std::max(largest, std::abs(value));
  }
  return largest;
}

// Release 1.0, which stored no run ids, queued up to sixteen cold samples of a short call at once.
double excess_us_of(const baseline_entry& entry, const quantity& of, double level) {
  const auto has_unnamed_runs = [&](const card_runs& card) { return card.run_ids.size() < card.values.at(of).size(); };
  const bool queued_deep = of.kind == quantity_kind::time && level < assumed::deep_queue_below_us &&
                           entry.setup.cache == cache_state::cold && entry.setup.method == timing::events &&
                           !entry.is_imported() && !entry.software.synchronises &&
                           !entry.setup.without_blocking_kernel &&
                           std::any_of(entry.cards.begin(), entry.cards.end(), has_unnamed_runs);
  return queued_deep ? std::min(assumed::deep_queue_excess_us, level / 2) : 0;
}

}  // namespace

double card_scores::level() const { return mean(scores); }

variance card_scores::between_runs() const { return {sample_variance(scores), static_cast<double>(scores.size() - 1)}; }

noise_model::noise_model(const noise_prior& prior, const quantity& of, double level)
    : prior_(prior),
      offset_variance_(prior.offset_us > 0 ? squared(std::min(prior.offset_us / level,
                                                              std::max(assumed::largest_offset_share, 5 * prior.card)))
                                           : 0),
      least_variance_(of.is_timed() ? squared(assumed::least_process_deviation) : 0) {}

variance noise_model::process(const variance& seen) const {
  const variance cautious{squared(prior_.process) + offset_variance_, std::max(0.0, assumed::enough_df - seen.df)};
  auto found = with_prior({std::max(seen.value, least_variance_), seen.df}, cautious);
  found.df = std::max(found.df, 1.0);
  return found;
}

variance noise_model::card(const variance& seen, const variance& process) const {
  // What differs between processes, such as a transfer, also differs between machines.
  const double usual = std::max(squared(prior_.card) + offset_variance_, process.value / 2);
  return with_prior(seen, {usual, assumed::card_prior_df});
}

bool noise_model::is_inferred_from(const variance& process, const variance& seen_between_cards) const {
  const double expected = std::max(squared(prior_.process), 2 * squared(prior_.card)) + 2 * offset_variance_;
  return process.value > std::max(expected, 2 * seen_between_cards.value);
}

variance noise_model::drift(const variance& seen_between_cards, const variance& process) const {
  const double suspected = std::max(seen_between_cards.value * assumed::visit_share, squared(prior_.drift));
  return {std::min(suspected, assumed::like_variance_factor * process.value), assumed::card_prior_df};
}

// It starts from the two thirds that agree best and takes in the nearest run for as long as that is within reach.
// From the outside in, one disturbed run would hide the next.
void noise_model::set_aside_disturbed(card_scores& runs, const variance& known, bool good_ones_too) const {
  const auto& all = runs.scores;
  const auto fewest = all.size() - all.size() / 3;
  const auto width_from = [&](std::size_t start) { return all[start + fewest - 1] - all[start]; };
  std::size_t first = 0;
  for (std::size_t start = 1; good_ones_too && start + fewest <= all.size(); ++start) {
    if (width_from(start) < width_from(first)) first = start;
  }
  running_moments kept;
  auto end = first;
  while (end < first + fewest) kept.add(all[end++]);
  while (end - first < all.size()) {
    const auto own = kept.between_runs();
    const double deviation = std::sqrt(std::max(process(pooled(known, own)).value, own.value));
    const double below = first > 0 ? kept.level() - all[first - 1] : HUGE_VAL;
    const double above = end < all.size() ? all[end] - kept.level() : HUGE_VAL;
    if (std::min(below, above) > assumed::disturbed_deviations * deviation) break;
    kept.add(below < above ? all[--first] : all[end++]);
  }
  const auto at = [&all](std::size_t place) { return all.begin() + static_cast<std::ptrdiff_t>(place); };
  runs = {runs.card, {at(first), at(end)}, all.size() - (end - first)};
}

double recorded_level::value() const { return scale.value(mean_level(cards)); }

std::size_t recorded_level::set_aside() const {
  std::size_t count = 0;
  for (const auto& card : cards) count += card.set_aside;
  return count;
}

std::optional<recorded_level> level_in(const baseline_entry& entry, const quantity& of, const description& noise_of) {
  const auto typical = median_of(entry.cards, of);
  if (!typical) return std::nullopt;
  const scale scored(of, *typical != 0 ? *typical : largest_of(entry.cards, of));
  const auto earlier = of == entry.headline ? entry.earlier_spread : spread{};
  recorded_level found{scored, {prior_for(noise_of, of), of, *typical}, scores_of(entry.cards, of, scored), {}, {}};
  for (auto& card : found.cards) found.noise.set_aside_disturbed(card, earlier.process, true);
  found.excess_us = excess_us_of(entry, of, *typical);
  found.own = spread_of(found.cards);
  found.known = {pooled(found.own.process, earlier.process), pooled(found.own.card, earlier.card)};
  return found;
}

recorded_level level_in(const baseline_entry& entry) { return level_in(entry, entry.headline, entry).value(); }

std::vector<card_runs> runs_by_card(const std::vector<run>& runs) {
  std::map<std::string, card_runs> by_card;
  for (const auto& taken : runs) {
    for (const auto& [of, value] : taken.values) by_card[taken.card].values[of].push_back(value);
  }
  std::vector<card_runs> cards;
  cards.reserve(by_card.size());
  for (auto& [name, card] : by_card) cards.emplace_back(std::move(card)).card = name;
  return cards;
}

std::vector<card_scores> scores_of(const std::vector<card_runs>& cards, const quantity& of, const scale& scored) {
  std::vector<card_scores> found;
  for (const auto& card : cards) {
    auto scores = value_in(card.values, of);
    if (!scores) continue;
    for (auto& value : *scores) value = scored.score(of.is_timed() ? std::max(value, shortest_time_us) : value);
    std::sort(scores->begin(), scores->end());
    found.push_back({card.card, std::move(*scores)});
  }
  return found;
}

std::vector<double> all_values(const std::vector<card_runs>& cards, const quantity& of) {
  std::vector<double> all;
  for (const auto& card : cards) {
    if (const auto values = value_in(card.values, of)) all.insert(all.end(), values->begin(), values->end());
  }
  return all;
}

std::optional<double> median_of(const std::vector<card_runs>& cards, const quantity& of) {
  auto all = all_values(cards, of);
  return all.empty() ? std::nullopt : std::optional(median(std::move(all)));
}

double mean_level(const std::vector<card_scores>& cards) {
  double sum = 0;
  for (const auto& card : cards) sum += card.level();
  return sum / static_cast<double>(cards.size());
}

variance pooled(const variance& a, const variance& b) {
  const double df = a.df + b.df;
  return df > 0 ? variance{(a.value * a.df + b.value * b.df) / df, df} : variance{};
}

spread spread_of(const std::vector<card_scores>& cards) {
  spread seen;
  std::vector<double> levels;
  double from_processes = 0;
  for (const auto& card : cards) {
    seen.process = pooled(seen.process, card.between_runs());
    levels.push_back(card.level());
    from_processes += 1 / static_cast<double>(card.scores.size() * cards.size());
  }
  if (cards.size() > 1) {
    seen.card = {std::max(0.0, sample_variance(levels) - seen.process.value * from_processes),
                 static_cast<double>(cards.size() - 1)};
  }
  return seen;
}

}  // namespace cugate::core

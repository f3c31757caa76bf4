// How much a quantity varies for no reason: what the runs show, and what is assumed where they show too little.
#pragma once

#include <vector>

#include "core/comparison/assumptions.hpp"
#include "core/comparison/scale.hpp"
#include "core/model/baseline.hpp"
#include "core/model/result.hpp"

namespace cugate::core {

/// One quantity's runs on one card, from the best to the worst.
struct card_scores {
  std::string card;
  std::vector<double> scores;
  std::size_t set_aside = 0;  // disturbed runs, which `scores` no longer holds

  double level() const;
  variance between_runs() const;
};

/// The prior of one quantity at one level.
class noise_model {
 public:
  noise_model(const noise_prior& prior, const quantity& of, double level);

  bool expects_noise() const { return prior_.card > 0; }
  variance process(const variance& seen) const;
  variance card(const variance& seen, const variance& process) const;
  /// Whether card() rests on `process` alone, because that is beyond the prior and the cards showed no more.
  bool is_inferred_from(const variance& process, const variance& seen_between_cards) const;
  variance drift(const variance& seen_between_cards, const variance& process) const;

  /// Sets aside up to a third of the runs, if they lie far from the rest. `known` is the spread seen elsewhere. Runs
  /// that are judged lose only bad ones, since one good run shows that the code can still be fast.
  void set_aside_disturbed(card_scores& runs, const variance& known, bool good_ones_too) const;

 private:
  noise_prior prior_;
  double offset_variance_;
  double least_variance_;
};

/// What a baseline entry shows about one of its quantities, without its disturbed runs.
struct recorded_level {
  core::scale scale;
  noise_model noise;
  std::vector<card_scores> cards;
  core::spread own;      // of these runs
  core::spread known;    // and of those that they replaced
  double excess_us = 0;  // the runs may have read this much too long

  double value() const;
  std::size_t set_aside() const;
};

/// Nothing if the entry lacks the quantity. `noise_of` is the measurement whose way of measuring counts.
std::optional<recorded_level> level_in(const baseline_entry& entry, const quantity& of, const description& noise_of);
/// Of the headline quantity.
recorded_level level_in(const baseline_entry& entry);

std::vector<card_runs> runs_by_card(const std::vector<run>& runs);
/// Of the cards that have the quantity.
std::vector<card_scores> scores_of(const std::vector<card_runs>& cards, const quantity& of, const scale& scored);
/// Of each run of each card that has the quantity.
std::vector<double> all_values(const std::vector<card_runs>& cards, const quantity& of);
/// Over all runs of all cards, if any has the quantity.
std::optional<double> median_of(const std::vector<card_runs>& cards, const quantity& of);

/// Cards count equally, however many runs each has.
double mean_level(const std::vector<card_scores>& cards);
variance pooled(const variance& a, const variance& b);
spread spread_of(const std::vector<card_scores>& cards);

}  // namespace cugate::core

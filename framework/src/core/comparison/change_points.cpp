#include "core/comparison/change_points.hpp"

#include <algorithm>
#include <array>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <map>

#include "core/comparison/noise.hpp"
#include "core/statistics/segments.hpp"
#include "core/statistics/summary.hpp"

namespace cugate::core {
namespace {

// For a whole series. Of the ways to a false step, each gets this much, which keeps their sum under 1 in 100.
constexpr double false_step_chance = 0.005;
// Many nights can prove any step, also one that the seasons make. This is how far like cards differ.
constexpr double least_timed_step = 0.003;
constexpr double least_exact_deviation = 1e-9;
constexpr double outlier_deviations = 4;
// Outliers tell of a step that is at most this factor larger or smaller.
constexpr double like_size = 3;
// A pinned copy that varied by 2% from process to process differed by 27% between like machines.
constexpr double odd_card_deviations = 14;
// A cut that fits worse than the best by this many variances is ruled out. The true one is, about once in 100.
constexpr double most_cut_cost = 9;

struct measured_step {
  double shift = 0;
  double clarity = 0;
  double chance = 1;  // that noise makes a step as clear, at one place
  bool on_other_card = false;
};

measured_step tested(double shift, const variance& of_shift) {
  const double clarity = std::abs(shift) / std::max(std::sqrt(of_shift.value), least_exact_deviation);
  const boost::math::students_t errors(of_shift.df);
  return {shift, clarity, 2 * boost::math::cdf(boost::math::complement(errors, clarity))};
}

// Each card's scores before a cut and after it.
using scores_by_side = std::map<std::size_t, std::array<std::vector<double>, 2>>;

double count_of(const std::vector<double>& values) { return static_cast<double>(values.size()); }

variance spread_among(const std::vector<double>& values) {
  return values.empty() ? variance{} : variance{sample_variance(values), count_of(values) - 1};
}

// A card that saw both sides is compared with itself, so its offset cancels.
measured_step within_cards(const scores_by_side& cards, const variance& process) {
  double weights = 0;
  double sum = 0;
  double own_variances = 0;  // a noisy card must not borrow the steadiness of the others
  for (const auto& [card, sides] : cards) {
    if (sides[0].empty() || sides[1].empty()) continue;
    const double weight = 1 / (1 / count_of(sides[0]) + 1 / count_of(sides[1]));
    weights += weight;
    own_variances += weight * pooled(spread_among(sides[0]), spread_among(sides[1])).value;
    sum += weight * (mean(sides[1]) - mean(sides[0]));
  }
  if (weights == 0) return {};
  return tested(sum / weights, {std::max(process.value, own_variances / weights) / weights, process.df});
}

// Otherwise a card counts once, however many nights it served, since all of them share its offset.
measured_step between_cards(const scores_by_side& cards, const variance& process, const noise_model& noise) {
  std::array<std::vector<double>, 2> levels;
  std::array<double, 2> nights{};
  for (const auto& [card, sides] : cards) {
    for (std::size_t side = 0; side < 2; ++side) {
      if (!sides.at(side).empty()) levels.at(side).push_back(mean(sides.at(side)));
      nights.at(side) += count_of(sides.at(side));
    }
  }
  const double shift = mean(levels[1]) - mean(levels[0]);
  const double fewest = std::min(count_of(levels[0]), count_of(levels[1]));
  const double odd_card = std::clamp(odd_card_deviations * std::sqrt(process.value), assumed::odd_card_step,
                                     assumed::unmistakable_step_on_new_card);
  if (noise.expects_noise() && std::abs(shift) <= odd_card / fewest) return {};
  const auto seen = pooled(spread_among(levels[0]), spread_among(levels[1]));
  const auto card = noise.card(seen, process);
  const double of_cards = card.value * (1 / count_of(levels[0]) + 1 / count_of(levels[1]));
  auto found = tested(shift, {of_cards + process.value * (1 / nights[0] + 1 / nights[1]),
                              std::min(card.df, seen.df + assumed::enough_df)});
  found.on_other_card = fewest == 1 && levels[0].size() + levels[1].size() == cards.size();
  return found;
}

// Proposes segments freely, and then takes back those that outliers, cards or noise explain.
class step_search {
 public:
  step_search(const std::vector<point_in_time>& points, const quantity& of, const noise_prior& prior, double typical)
      : points_(points), timed_(of.is_timed()), scale_(of, typical), noise_(prior, of, typical) {
    for (std::size_t i = 0; i < points.size(); ++i) {
      scores_.push_back(scale_.score(points[i].value));
      may_begin_.push_back(i > 0 &&
                           (points[i].commit != points[i - 1].commit || points[i].software != points[i - 1].software));
    }
    even_ = scores_;
  }

  std::vector<step_in_level> run() {
    // Offsets hide steps and steps distort offsets, so each is found in turn.
    constexpr int most_rounds = 4;
    find_segments();
    for (int round = 1; round < most_rounds && take_out_card_offsets(); ++round) find_segments();
    std::vector<step_in_level> steps;
    for (std::size_t i = 1; i < segments_.size(); ++i) {
      const auto step = step_before(i);
      const double level = segments_[i - 1].level;
      auto cuts = cuts_before(i);
      const auto best = std::min_element(cuts.begin(), cuts.end(), [](auto& a, auto& b) { return a.cost < b.cost; });
      const auto likeliest = static_cast<std::size_t>(best - cuts.begin());
      steps.push_back({scale_.value(level), scale_.value(level + step.shift), step.clarity, step.on_other_card,
                       std::move(cuts), likeliest});
    }
    return steps;
  }

 private:
  void find_segments() {
    deviation_ = std::max(deviation_between_neighbours(even_),
                          timed_ ? assumed::least_process_deviation : least_exact_deviation);
    segments_ = best_segments(even_, may_begin_, deviation_);
    is_outlier_.clear();
    for (const auto& part : segments_) {
      for (auto i = part.begin; i < part.end; ++i)
        is_outlier_.push_back(std::abs(even_[i] - part.level) > outlier_deviations * deviation_);
    }
    while (segments_.size() > 1 && drop_a_run_of_outliers()) {
    }
    drop_unproven_steps();
    for (auto& part : segments_) {
      if (const auto kept = inliers_of(part); !kept.empty()) part.level = mean(kept);
    }
  }

  std::vector<double> inliers_of(const segment& part) const {
    std::vector<double> kept;
    for (auto i = part.begin; i < part.end; ++i) {
      if (!is_outlier_[i]) kept.push_back(even_[i]);
    }
    return kept;
  }

  void join_with_previous(std::size_t i) {
    segments_[i - 1].end = segments_[i].end;
    segments_.erase(segments_.begin() + static_cast<std::ptrdiff_t>(i));
  }

  // That a segment is only outliers which came in a row, given how common those of its size are elsewhere.
  double chance_as_outliers(std::size_t index) const {
    const auto& part = segments_[index];
    const bool at_an_end = index == 0 || index + 1 == segments_.size();
    if (inliers_of(part).size() < (at_an_end ? 2U : 3U)) return HUGE_VAL;
    const double before = std::abs(part.level - segments_[index > 0 ? index - 1 : index + 1].level);
    const double after = std::abs(part.level - segments_[index + 1 < segments_.size() ? index + 1 : index - 1].level);
    double within = 0;
    double elsewhere = 0;
    for (const auto& other : segments_) {
      for (auto i = other.begin; i < other.end; ++i) {
        const double size = std::abs(even_[i] - other.level);
        if (is_outlier_[i] && like_size * size > std::min(before, after) && size < like_size * std::max(before, after))
          ++(&other == &part ? within : elsewhere);
      }
    }
    const auto all = static_cast<double>(points_.size());
    const auto length = static_cast<double>(part.end - part.begin);
    const double agreeing = length - within;
    if (2 * agreeing > all) return 0;
    // Beta-binomial, since few nights leave their rate in doubt. It starts from one bad night in ten.
    const double bad = elsewhere + 0.5;
    const double good = all - length - elsewhere + 5;
    using boost::math::lgamma;
    const auto log_beta = [](double a, double b) { return lgamma(a) + lgamma(b) - lgamma(a + b); };
    const double log_chance =
        log_beta(bad + agreeing, good + within) - log_beta(bad, good) - log_beta(agreeing + 1, within + 1);
    return (at_an_end ? 2 : all) * std::exp(log_chance) / (length + 1);
  }

  bool drop_a_run_of_outliers() {
    std::size_t likeliest = 0;
    double highest = 0;
    for (std::size_t i = 0; i < segments_.size(); ++i) {
      const double chance = chance_as_outliers(i);
      if (chance > highest) likeliest = i;
      highest = std::max(highest, chance);
    }
    if (highest <= false_step_chance) return false;
    for (auto i = segments_[likeliest].begin; i < segments_[likeliest].end; ++i) is_outlier_[i] = true;
    if (likeliest == 0) segments_[0].level = segments_[1].level;
    join_with_previous(std::max<std::size_t>(likeliest, 1));
    return true;
  }

  void drop_unproven_steps() {
    std::map<std::size_t, double> chances;  // by the first point after the step
    while (segments_.size() > 1) {
      std::size_t weakest = 1;
      for (std::size_t i = 1; i < segments_.size(); ++i) {
        if (chances.count(segments_[i].begin) == 0) chances[segments_[i].begin] = step_before(i).chance;
        if (chances[segments_[i].begin] > chances[segments_[weakest].begin]) weakest = i;
      }
      // It was chosen from all places.
      if (chances[segments_[weakest].begin] * static_cast<double>(points_.size()) <= false_step_chance) return;
      chances.erase(segments_[weakest - 1].begin);
      chances.erase(segments_[weakest].end);
      join_with_previous(weakest);
    }
  }

  measured_step step_before(std::size_t part) const {
    scores_by_side cards;
    for (auto i = segments_[part - 1].begin; i < segments_[part].end; ++i) {
      if (!is_outlier_[i]) cards[points_[i].card].at(i < segments_[part].begin ? 0 : 1).push_back(scores_[i]);
    }
    variance seen;
    for (const auto& [card, sides] : cards) seen = pooled(seen, pooled(spread_among(sides[0]), spread_among(sides[1])));
    const auto within = within_cards(cards, noise_.process(seen));
    const auto between = cards.size() > 1 ? between_cards(cards, seen, noise_) : measured_step{};
    const auto& clearer = between.chance < within.chance ? between : within;
    return timed_ && std::abs(clearer.shift) < least_timed_step ? measured_step{} : clearer;
  }

  // False if there is nothing to take out.
  bool take_out_card_offsets() {
    std::map<std::size_t, std::vector<double>> residuals;
    for (const auto& part : segments_) {
      for (auto i = part.begin; i < part.end; ++i) residuals[points_[i].card].push_back(scores_[i] - part.level);
    }
    std::map<std::size_t, double> offsets;
    for (const auto& [card, own] : residuals) {
      if (own.size() >= 3) offsets[card] = median(own);  // fewer would have their noise taken out too
    }
    if (residuals.size() < 2 || offsets.empty()) return false;
    for (std::size_t i = 0; i < even_.size(); ++i) even_[i] = scores_[i] - offsets[points_[i].card];
    return true;
  }

  std::vector<cut> cuts_before(std::size_t part) const {
    const auto cost_of = [this](std::size_t i, const segment& in) {
      const double off = std::abs(even_[i] - in.level) / deviation_;
      // An outlier leans a little to the level that it is nearer to.
      return off < outlier_deviations ? off * off
                                      : std::pow(outlier_deviations, 2) + std::log(off / outlier_deviations);
    };
    std::vector<cut> cuts;
    double cost = 0;
    double least = HUGE_VAL;
    for (auto i = segments_[part - 1].begin + 1; i < segments_[part].end; ++i) {
      cost += cost_of(i - 1, segments_[part - 1]) - cost_of(i - 1, segments_[part]);
      if (!may_begin_[i]) continue;
      cuts.push_back({i, points_[i - 1].commit, points_[i].commit, cost});
      least = std::min(least, cost);
    }
    std::vector<cut> allowed;
    for (auto one : cuts) {
      one.cost -= least;
      if (one.cost <= most_cut_cost) allowed.push_back(one);
    }
    return allowed;
  }

  const std::vector<point_in_time>& points_;
  bool timed_;
  scale scale_;
  noise_model noise_;
  std::vector<double> scores_;
  std::vector<double> even_;  // without the offsets of the cards
  std::vector<bool> may_begin_;
  std::vector<bool> is_outlier_;
  std::vector<segment> segments_;
  double deviation_ = 0;
};

}  // namespace

std::vector<step_in_level> find_steps(const std::vector<point_in_time>& points, const quantity& of,
                                      const noise_prior& prior) {
  if (points.size() < fewest_points) return {};
  std::vector<double> sizes;
  sizes.reserve(points.size());
  for (const auto& point : points) sizes.push_back(std::abs(point.value));
  return step_search(points, of, prior, median(sizes)).run();
}

}  // namespace cugate::core

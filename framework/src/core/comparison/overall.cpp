#include "core/comparison/overall.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/comparison/assumptions.hpp"
#include "core/statistics/summary.hpp"

namespace cugate::core {
namespace {

// Three pinned copies among 31 kernels would widen the interval from 1% to 4%.
constexpr double most_usual_margins = 4;
constexpr double always_counted_margin = 0.02;

double margin_of(const comparison& time) { return std::log1p(time.high) - std::log1p(time.change); }

// Where the host's share of a call is not gated, the device's time stands for it.
const comparison* time_that_counts(const judged& item) {
  const auto& decided = item.verdict;
  if (!decided.gating || !decided.comparison || decided.kind == outcome::error || !item.baseline || item.result.limit ||
      !item.result.is_time() || !item.result.id.series.empty())
    return nullptr;
  const auto* time = &*decided.comparison;
  for (const auto& other : decided.others) {
    if (!time->gating && other.gating && other.of.kind == quantity_kind::device_time) time = &other;
  }
  return time->doubt == doubt::busy || time->doubt == doubt::host ? nullptr : time;
}

// How far the measurements rise and fall together from one process to the next, from 0 to 1. A baseline does not say
// which runs shared a process, but keeps them in the order in which they were taken.
double correlation_in(const std::vector<const baseline_entry*>& baselines) {
  struct sums {
    double residuals = 0, squares = 0, deviations = 0, variances = 0;
  };
  std::map<std::pair<std::string, std::size_t>, sums> processes;
  for (const auto* entry : baselines) {
    for (const auto& card : entry->cards) {
      auto scores = card.values.at(entry->headline);
      for (auto& score : scores) score = std::log(score);
      const double level = mean(scores);
      const double spread = sample_variance(scores) * (1 - 1 / static_cast<double>(scores.size()));
      for (std::size_t i = 0; i < scores.size() && spread > 0; ++i) {
        auto& process = processes[{card.card, i}];
        process.residuals += scores[i] - level;
        process.squares += std::pow(scores[i] - level, 2);
        process.deviations += std::sqrt(spread);
        process.variances += spread;
      }
    }
  }
  double seen = 0;
  double most = 0;
  for (const auto& [run, process] : processes) {
    seen += std::pow(process.residuals, 2) - process.squares;
    most += std::pow(process.deviations, 2) - process.variances;
  }
  if (static_cast<double>(processes.size()) <= assumed::enough_df || most <= 0) return 1;
  // Twice what was seen, since ten processes show it poorly, and never less than what a day and a host add to all.
  return std::min(1.0, assumed::visit_share + 2 * std::max(0.0, seen / most));
}

}  // namespace

std::optional<overall_change> overall_of(const std::vector<judged>& items) {
  std::vector<double> margins;
  for (const auto& item : items) {
    if (const auto* time = time_that_counts(item)) margins.push_back(margin_of(*time));
  }
  if (margins.empty()) return std::nullopt;
  const double widest = std::max(always_counted_margin, most_usual_margins * median(margins));

  overall_change found;
  std::vector<const baseline_entry*> baselines;
  double shifts = 0;
  double of_cards = 0;  // margins, which add up where the errors are shared
  double of_new_cards = 0;
  double of_processes = 0;
  double squares = 0;
  for (const auto& item : items) {
    const auto* time = time_that_counts(item);
    if (time == nullptr) continue;
    const double margin = margin_of(*time);
    if (margin > widest && !item.verdict.has_moved()) {
      ++found.too_noisy;
      continue;
    }
    baselines.push_back(&*item.baseline);
    found.slower += time->change > 0 ? 1 : 0;
    shifts += std::log1p(time->change);
    const double of_card = margin * std::sqrt(time->card_share);
    of_cards += of_card;
    of_new_cards += time->on_new_card ? of_card : 0;
    of_processes += margin * std::sqrt(1 - time->card_share);
    squares += margin * margin * (1 - time->card_share);
  }
  found.measurements = baselines.size();
  const auto count = static_cast<double>(baselines.size());
  if (of_new_cards > 0) {
    of_new_cards = std::max(of_new_cards, std::log1p(assumed::odd_card_step));  // one of them may meet an odd card
    of_cards = std::max(of_cards, of_new_cards);
    found.by_card = std::expm1(of_new_cards / count);
  }
  const double shared = correlation_in(baselines);
  const double margin = std::sqrt(of_cards * of_cards + shared * of_processes * of_processes + (1 - shared) * squares);
  found.change = std::expm1(shifts / count);
  found.low = std::expm1((shifts - margin) / count);
  found.high = std::expm1((shifts + margin) / count);
  return found;
}

}  // namespace cugate::core

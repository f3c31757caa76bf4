#include "core/comparison/reasons.hpp"

#include <cmath>

#include "support/text.hpp"

namespace cugate::core {
namespace {

std::string amount_text(const comparison& numbers, double change) {
  return numbers.reference == 0 ? value_text(numbers.of, std::abs(change)) : percent_text(std::abs(change));
}

// "8.5% slower"
std::string movement_text(const comparison& numbers) {
  const bool is_time = numbers.of.is_timed();
  const char* way = numbers.now > numbers.reference ? (is_time ? "slower" : "higher") : (is_time ? "faster" : "lower");
  return formatted("{} {}", amount_text(numbers, numbers.change), way);
}

std::string why_inconclusive(const comparison& numbers, const std::string& allowed) {
  if (numbers.doubt == doubt::old_baseline) {
    return formatted(
        "it may be up to {} slower: cugate 1.0 recorded its baseline, and read cold times up to 1 us too long; cugate "
        "record --force replaces it",
        amount_text(numbers, numbers.high));
  }
  if (numbers.low <= numbers.tolerance && !numbers.is_left_open) {
    const bool flipped = numbers.of.better == better::higher;
    return formatted("too noisy to tell: the change lies between {} and {}, and the tolerance is {}",
                     change_text(numbers, flipped ? numbers.high : numbers.low),
                     change_text(numbers, flipped ? numbers.low : numbers.high), allowed);
  }
  if (numbers.within_card_noise) {
    return movement_text(numbers) +
           " on a card that the baseline has not seen, and a card can differ by that much; cugate ab tells which it "
           "is, and cugate record --add adds the card";
  }
  return formatted("probably {}, against a tolerance of {}, but not beyond doubt, since the runs vary so much",
                   movement_text(numbers), allowed);
}

}  // namespace

std::string change_text(const comparison& numbers, double change) {
  if (numbers.of.better == better::higher) change = -change;
  if (numbers.reference != 0) return change_text(change);
  return (change < 0 ? '-' : '+') + amount_text(numbers, change);
}

std::string step_text(const comparison& numbers) {
  return formatted("{} -> {} ({})", value_text(numbers.of, numbers.reference), value_text(numbers.of, numbers.now),
                   change_text(numbers, numbers.change));
}

std::string reason_for(const comparison& numbers) {
  if (!numbers.card.empty()) {
    auto alone = numbers;
    alone.card.clear();
    return formatted("on card {}, {}", numbers.card, reason_for(alone));
  }
  const auto allowed = amount_text(numbers, numbers.tolerance);
  const bool is_time = numbers.of.is_timed();
  switch (numbers.kind) {
    case outcome::regressed:
      if (numbers.of.kind == quantity_kind::host_time) {
        return formatted("the call keeps the CPU for {}, up from {}", duration_text(numbers.now),
                         duration_text(numbers.reference));
      }
      return formatted("{}, against a tolerance of {}", movement_text(numbers), allowed);
    case outcome::improved:
      return movement_text(numbers);
    case outcome::pass:
      if (numbers.reference == 0) return "no worse than its baseline of zero";
      return formatted("{}; a {} of {} would have been caught",
                       numbers.change >= -numbers.tolerance ? "within " + allowed
                       : is_time                            ? "perhaps faster"
                                                            : "perhaps better",
                       is_time ? "slowdown" : "change", amount_text(numbers, numbers.detectable));
    default:
      return why_inconclusive(numbers, allowed);
  }
}

}  // namespace cugate::core

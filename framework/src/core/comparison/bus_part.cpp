#include "core/comparison/bus_part.hpp"

#include <algorithm>
#include <cmath>

#include "core/comparison/host_part.hpp"
#include "core/comparison/roles.hpp"
#include "core/comparison/transfer_evidence.hpp"
#include "core/explanation/transfers.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

using card_list = std::vector<card_runs>;

double recorded_in(const card_list& runs, const quantity& of) { return median_of(runs, of).value_or(0); }

bool has_transfers(const card_list& runs) {
  return std::any_of(runs.begin(), runs.end(), [](const card_runs& card) {
    return std::any_of(card.values.begin(), card.values.end(),
                       [](const auto& item) { return item.first.kind == quantity_kind::transfer_time; });
  });
}

// Of the slowest host, if the runs are from several.
std::optional<double> reference_ratio(route way, const card_list& before, const card_list& now) {
  // A reference that faults fell into modes 70% apart, which the body's faults did not follow.
  if (way.by == crossing::faulted) way.by = crossing::prefetched;
  const quantity of(quantity_kind::bus_reference, way.name());
  const auto recorded = median_of(before, of);
  std::optional<double> slowest;
  for (const auto& card : now) slowest = std::max(slowest, median_of({card}, of));
  return recorded > 0.0 && slowest ? std::optional(*slowest / *recorded) : std::nullopt;
}

// The transfers within one time. Hidden ones run beside other work, and show only over a slower bus.
struct transfers {
  std::vector<std::pair<route, double>> shares;
  double level_us = 0;
  double shown_us = 0;
  double hidden_us = 0;
  double overlapped_us = 0;  // of the hidden time, what the trace showed beside kernels

  template <class OfRoute>
  double mean(OfRoute of_route) const {
    double sum = 0;
    for (const auto& [way, share] : shares) sum += share * of_route(way);
    return sum;
  }
};

// Of the time of one kernel or range.
bool may_hold(const profile& seen, const quantity& of, crossing by) {
  if (of.kind == quantity_kind::range_time) {
    const auto is_its_copy = [&](const cost& spent) {
      return spent.kind == part_kind::copy && is_within(spent.range, of.name);
    };
    if (by == crossing::pinned || by == crossing::pageable)
      return seen.costs && std::any_of(seen.costs->begin(), seen.costs->end(), is_its_copy);
  } else if (of.kind != quantity_kind::kernel_time) {
    return false;
  }
  return std::any_of(seen.kernels.begin(), seen.kernels.end(), [&](const kernel_profile& kernel) {
    const bool is_its =
        of.kind == quantity_kind::kernel_time ? kernel.name == of.name : is_within(kernel.range, of.name);
    return is_its && may_cross_by(kernel, by);
  });
}

transfers transfers_in(const description& measured, const card_list& runs, const quantity& of) {
  const bool waits = waits_for_host(measured);
  const bool is_call = of.kind == quantity_kind::time || (of.kind == quantity_kind::host_time && waits);
  transfers found{{}, recorded_in(runs, of)};
  double total_us = 0;
  for (const auto& way : all_routes()) {
    const bool is_within = is_call || (of.kind == quantity_kind::device_time && way.by != crossing::prefetched) ||
                           (measured.profile && may_hold(*measured.profile, of, way.by));
    const double us = is_within ? recorded_in(runs, {quantity_kind::transfer_time, way.name()}) : 0;
    if (us > 0) found.shares.emplace_back(way, us);
    total_us += us;
  }
  for (auto& item : found.shares) item.second /= total_us;
  double other_us =
      is_call || of.kind == quantity_kind::device_time ? recorded_in(runs, quantity_kind::compute_time) : 0;
  if (is_call && waits) other_us += recorded_in(runs, quantity_kind::host_code_time);
  found.shown_us = std::clamp(found.level_us - other_us, 0.0, total_us);
  found.hidden_us = std::min(total_us - found.shown_us, std::min(other_us, found.level_us));
  found.overlapped_us = std::min(found.hidden_us, recorded_in(runs, quantity_kind::overlap_time));
  return found;
}

double mean_ratio(const transfers& part, const card_list& before, const card_list& now) {
  return 1 + part.mean([&](const route& way) { return reference_ratio(way, before, now).value_or(1) - 1; });
}

// Transfers that outlast the kernels beside them set the whole time.
double scaled_level_us(const transfers& part, double ratio) {
  return std::max(part.level_us + part.shown_us * (ratio - 1), (part.shown_us + part.overlapped_us) * ratio);
}

void scale_to_bus(card_runs& card, const description& measured, const card_list& now) {
  const card_list recorded = {card};
  for (auto& [of, values] : card.values) {
    if (of.traits().effect == effect::informs) continue;
    const auto part = transfers_in(measured, recorded, of);
    if (part.shares.empty()) continue;
    double factor = scaled_level_us(part, mean_ratio(part, recorded, now)) / part.level_us;
    if (of.kind == quantity_kind::host_time) factor = std::max(factor, 1.0);  // it has no bounds but its tolerance
    for (auto& us : values) us *= factor;
  }
}

// For a baseline that knows only the bytes of its copies. None unless they are those of the runs.
card_list with_transfers_of(const card_list& now, const baseline_entry& recorded) {
  const auto spent = recorded.profile ? recorded.profile->timeline : std::nullopt;
  const auto is_about = [](double a, double b) { return std::abs(a - b) <= 1e-3 * b; };
  if (!spent || !is_about(bytes_by(now, {crossing::pinned, crossing::pageable}), spent->copy_bytes) ||
      !is_about(bytes_by(now, {crossing::pageable}), spent->pageable_bytes) || spent->copy_bytes == 0)
    return {};
  auto known = recorded.cards;
  const auto& values = now.front().values;
  known.front().values.insert(values.lower_bound(quantity_kind::transfer_time),
                              values.lower_bound(quantity_kind::overlap_time));
  return known;
}

}  // namespace

bus_comparison::bus_comparison(const baseline_entry& recorded, const card_list& now, evidence source)
    : recorded_(recorded), now_(now), cancels_(source == evidence::interleaved) {
  if (!has_transfers(recorded.cards) && !has_transfers(now)) return;
  before_ = cards_to_compare(recorded, now);
  is_new_ = before_.empty();
  if (is_new_) before_ = recorded.cards;
  if (!has_transfers(recorded.cards)) {
    before_ = is_new_ ? with_transfers_of(now, recorded) : card_list{};
    return;
  }
  if (cancels_) return;
  scaled_ = recorded;
  scaled_->earlier_spread.card = {};  // which was of the buses
  for (auto& card : scaled_->cards) scale_to_bus(card, recorded, now);
}

std::optional<bus_part> bus_comparison::part_of(const quantity& of, double tolerance, bool host_is_busy) const {
  if (before_.empty() || of.kind == quantity_kind::host_time) return std::nullopt;
  const auto part = transfers_in(recorded_, before_, of);
  const bool has_host_code = of.kind == quantity_kind::time && waits_for_host(recorded_) && !cancels_;
  const double access_us = has_host_code ? recorded_in(before_, {quantity_kind::transfer_time, host_access}) : 0;
  if (part.shares.empty() && access_us == 0) return std::nullopt;

  const auto ratio = [&](const route& way) { return cancels_ ? 1 : reference_ratio(way, before_, now_); };
  const auto slack = [&](const route& way) { return slack_of(way, is_new_); };
  const auto scaled = [&](auto share) {
    return part.shown_us * part.mean([&](const route& way) { return ratio(way).value_or(1) * share(way); });
  };
  // Time alone convicts only a call that is slower than it was, however much faster the references are.
  const double slowest = part.mean([&](const route& way) {
    if (host_is_busy) return assumed::busy_factor;
    return ratio(way) ? std::max(*ratio(way), 1.0) * (1 + slack(way).drift) : assumed::unknown_bus_factor;
  });
  const double fastest = part.mean([&](const route& way) {
    return ratio(way) ? std::min(*ratio(way), 1.0) / (1 + slack(way).drift) : 1 / assumed::unknown_bus_factor;
  });
  const double error_us = scaled([&](const route& way) { return slack(way).error; });
  const double level_us = scaled_level_us(part, cancels_ ? 1 : mean_ratio(part, before_, now_));
  const double longest_us = std::max(scaled_level_us(part, slowest), (part.shown_us + part.hidden_us) * slowest);
  bus_part found{error_us, scaled([&](const route& way) { return slack(way).drift; }) - error_us,
                 longest_us - level_us - error_us,
                 level_us - (part.level_us + part.shown_us * (fastest - 1)) - error_us};
  found.saving_us = std::max(found.saving_us, found.drift_us);
  if (cancels_ && !host_is_busy) found = {0, found.drift_us + error_us};

  const double least_us = tolerance * part.level_us;
  if (part.shown_us > 0) {
    const double saving_us = found.saving_us + found.error_us;
    if (auto how = more_bytes(before_, now_, least_us / part.shown_us)) found = {0, 0, 0, saving_us, std::move(how)};
    if (auto how = found.witness || host_is_busy ? std::nullopt : lost_means(before_, now_, least_us))
      found = {0, 0, found.error_us, saving_us, std::move(how)};
  }
  found.growth_us += access_us * assumed::host_access_slack;
  found.saving_us += access_us * assumed::host_access_slack / (1 + assumed::host_access_slack);
  return found;
}

double bus_comparison::compute_tolerance(double tolerance) const {
  const auto part =
      transfers_in(recorded_, before_, waits_for_host(recorded_) ? quantity_kind::device_time : quantity_kind::time);
  // A kernel that runs beside transfers can grow for free, until it outlasts them.
  const double free_us = std::min(part.shown_us, part.overlapped_us);
  return std::max(tolerance,
                  (tolerance * part.level_us + free_us) / recorded_in(recorded_.cards, quantity_kind::compute_time));
}

double bus_comparison::host_time_slack() const {
  const double host_us = recorded_in(before_, quantity_kind::host_time);
  double spent_us = 0;
  double slack_us = 0;
  for (const auto& way : all_routes()) {
    if (way.by != crossing::pageable && !waits_for_host(recorded_)) continue;
    const double us = recorded_in(before_, {quantity_kind::transfer_time, way.name()});
    spent_us += us;
    slack_us += us * slack_of(way, is_new_).drift;
  }
  return cancels_ || spent_us == 0 ? 0 : slack_us / std::max(spent_us, host_us);
}

profile bus_comparison::profile_beside(const profile& now, bool copies_are_cleared) const {
  auto seen = recorded_.profile.value();
  if (!scaled_ || !seen.timeline || !now.timeline) return seen;
  auto& spent = *seen.timeline;
  const bool are_same = std::abs(spent.copy_bytes - now.timeline->copy_bytes) < 1e-4 * spent.copy_bytes;
  const double ratio = copies_are_cleared && are_same && spent.copy_us > 0
                           ? now.timeline->copy_us / spent.copy_us
                           : mean_ratio(transfers_in(recorded_, before_, quantity_kind::device_time), before_, now_);
  // Copies within the device do not follow the bus.
  const double copied = bytes_by(before_, {crossing::pinned, crossing::pageable});
  if (copied < spent.copy_bytes / 2) return seen;
  spent.copy_us *= ratio;
  if (!seen.costs) return seen;
  for (auto& cost : *seen.costs) cost.time_us *= cost.kind == part_kind::copy ? ratio : 1;
  return seen;
}

std::optional<std::string> bus_comparison::note() const {
  if (!scaled_) return std::nullopt;
  const auto level_of = [this](const baseline_entry& entry) {
    return recorded_in(is_new_ ? entry.cards : cards_to_compare(entry, now_), entry.headline);
  };
  const double change = level_of(*scaled_) / level_of(recorded_) - 1;
  if (!(std::abs(change) >= 0.01)) return std::nullopt;
  return formatted("its baseline of {} is scaled by {}, since reference transfers are {} here",
                   duration_text(level_of(recorded_)), change_text(change), change > 0 ? "slower" : "faster");
}

double bus_allowance(const baseline_entry& entry, const quantity& of, const std::string& card) {
  card_list now = {entry.cards.front()};
  now.front().card = card;
  const auto part = bus_comparison(entry, now, evidence::stored).part_of(of, 0, false);
  return part ? (part->error_us + part->drift_us) / recorded_in(entry.cards, of) : 0;
}

}  // namespace cugate::core

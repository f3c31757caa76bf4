#include "core/comparison/transfer_evidence.hpp"

#include <algorithm>

#include "core/comparison/noise.hpp"
#include "support/text.hpp"

namespace cugate::core {

double bytes_by(const std::vector<card_runs>& runs, std::initializer_list<crossing> ways) {
  double bytes = 0;
  for (const auto& way : all_routes()) {
    if (std::count(ways.begin(), ways.end(), way.by) != 0)
      bytes += median_of(runs, {quantity_kind::transfer_bytes, way.name()}).value_or(0);
  }
  return bytes;
}

std::optional<std::string> more_bytes(const std::vector<card_runs>& before, const std::vector<card_runs>& now,
                                      double least_share) {
  const auto all = {crossing::pinned, crossing::pageable};
  const double was = bytes_by(before, all);
  const auto growth = [&](std::initializer_list<crossing> ways) {
    return bytes_by(now, ways) - bytes_by(before, ways);
  };
  // Staging makes a copy at least twice as slow.
  if (const double moved = std::min(growth({crossing::pageable}), -growth({crossing::pinned}));
      moved > least_share * was)
    return formatted("{} of its copies went from pinned memory to pageable", size_text(moved));
  if (was > 0 && growth(all) > least_share * was)
    return formatted("it copies {}, up from {}", size_text(was + growth(all)), size_text(was));
  return std::nullopt;
}

std::optional<std::string> lost_means(const std::vector<card_runs>& before, const std::vector<card_runs>& now,
                                      double least_us) {
  const double prefetched = bytes_by(before, {crossing::prefetched});
  if (const double left = bytes_by(now, {crossing::prefetched}); left != prefetched)
    return formatted("it prefetches {}, where it prefetched {}", size_text(left), size_text(prefetched));
  // Traced launches are slow, so a short overlap can vanish on any host.
  constexpr double least_overlap_us = 20;
  const auto share_in = [](const std::vector<card_runs>& runs) {
    return median_of(runs, quantity_kind::overlap_time).value_or(0) /
           std::max(median_of(runs, quantity_kind::device_time).value_or(0), 1.0);
  };
  const double lost_us = (share_in(before) - share_in(now)) * median_of(before, quantity_kind::device_time).value_or(0);
  // Over a slower bus, a kernel hides as much time as before, but a smaller share of it.
  const bool is_shorter = median_of(now, quantity_kind::overlap_time).value_or(0) <
                          2 * median_of(before, quantity_kind::overlap_time).value_or(0) / 3;
  if (is_shorter && share_in(now) < 2 * share_in(before) / 3 && lost_us > std::max(least_us, least_overlap_us)) {
    return formatted("overlap saves {} of the device's time, down from {}",
                     percent_text(share_in(now) / (1 + share_in(now))),
                     percent_text(share_in(before) / (1 + share_in(before))));
  }
  return std::nullopt;
}

}  // namespace cugate::core

#include "core/comparison/roles.hpp"

#include <algorithm>

#include "core/comparison/noise.hpp"

namespace cugate::core {

bool is_bound_by_launches(double host_us, double device_us) {
  // Any one tiny kernel takes longer to launch than to run, and that is no trait of the body.
  constexpr double several_launches_us = 20;
  return host_us > std::max(several_launches_us, device_us);
}

bool is_bound_by_launches(const description& measured, const std::vector<card_runs>& cards) {
  return !measured.software.synchronises && measured.setup.method == timing::events &&
         is_bound_by_launches(median_of(cards, quantity_kind::host_time).value_or(0),
                              median_of(cards, measured.headline).value_or(0));
}

bool waits_for_host(const description& measured) {
  const auto& taken = measured.setup;
  return measured.is_time() && measured.is_on_gpu() &&
         (measured.software.synchronises || taken.without_blocking_kernel || taken.method == timing::wall_clock ||
          taken.method == timing::host_clock);
}

bool has_page_faults(const std::vector<card_runs>& cards) {
  return std::any_of(route::sizes.begin(), route::sizes.end(), [&cards](std::size_t bytes) {
    return median_of(cards, {quantity_kind::transfer_time, route{crossing::faulted, true, bytes}.name()}).has_value();
  });
}

quantity main_quantity(const description& measured, const std::vector<card_runs>& cards) {
  if (!(median_of(cards, quantity_kind::device_time) > 0.0)) return measured.headline;
  const bool depends_on_host = waits_for_host(measured) || is_bound_by_launches(measured, cards);
  return depends_on_host && !has_page_faults(cards) ? quantity_kind::device_time : measured.headline;
}

}  // namespace cugate::core

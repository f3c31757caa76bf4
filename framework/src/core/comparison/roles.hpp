// Which of a measurement's quantities says how fast it is.
#pragma once

#include <vector>

#include "core/model/baseline.hpp"

namespace cugate::core {

/// The host takes longer to launch the work than the device to do it, so the caller waits for the host.
bool is_bound_by_launches(double host_us, double device_us);
bool is_bound_by_launches(const description& measured, const std::vector<card_runs>& cards);

/// The host's own work, or its waiting, lies within the measured time.
bool waits_for_host(const description& measured);

/// A kernel waits for managed memory. Its traced time then varies threefold between processes, and its timed one
/// little.
bool has_page_faults(const std::vector<card_runs>& cards);

/// The one that is held to the tolerance most exactly: device time, where the time of the call depends on the host and
/// the runs have a steady one. Otherwise the headline.
quantity main_quantity(const description& measured, const std::vector<card_runs>& cards);

}  // namespace cugate::core

// How a body's transfers changed for the worse, by evidence that is the same on every host.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/model/baseline.hpp"
#include "core/model/route.hpp"

namespace cugate::core {

double bytes_by(const std::vector<card_runs>& runs, std::initializer_list<crossing> ways);

/// More is copied, or staged, which surely takes time. Under `least_share` of the bytes does not matter.
std::optional<std::string> more_bytes(const std::vector<card_runs>& before, const std::vector<card_runs>& now,
                                      double least_share);
/// A prefetch changed or overlap was lost, which may take time. Under `least_us` of overlap does not matter.
std::optional<std::string> lost_means(const std::vector<card_runs>& before, const std::vector<card_runs>& now,
                                      double least_us);

}  // namespace cugate::core

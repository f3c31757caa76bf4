#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "core/model/result.hpp"

namespace cugate::core {

/// From a table of the offsets at which the line changes. Empty before the first.
source_line line_at(const std::map<std::uint64_t, source_line>& table, std::uint64_t offset);

/// Adds up what a kernel's instructions did, by line.
class line_tally {
 public:
  void add(count of, const source_line& place, double actual, std::optional<double> ideal = std::nullopt);
  /// For each count, the few lines that lie farthest from their ideal, or have the most.
  std::vector<hot_line> hottest() const;

 private:
  std::map<count, std::map<source_line, hot_line>> lines_;
};

}  // namespace cugate::core

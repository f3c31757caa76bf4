// Results of many commits, read into a history and put in the order of those commits.
#pragma once

#include <optional>
#include <vector>

#include "drive/upkeep/baseline_log.hpp"
#include "drive/upkeep/history.hpp"

namespace cugate::core {

/// The commits that a history's results were measured at.
struct commit_line {
  std::vector<commit_stamp> commits;               // oldest first
  std::vector<std::optional<std::size_t>> places;  // in those, for each origin that has one
  bool is_from_git = false;                        // and not from the names of the files
};

/// Fills in the results of `all`, and the origins and warnings of `past`.
commit_line add_kept_results(series_map& all, history& past, const history_request& request, const fs::path& repository,
                             const std::optional<commit_stamp>& since, const settings& given);

}  // namespace cugate::core

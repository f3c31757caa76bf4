// Commits, as the commands that read a repository's past need them.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace cugate::core {

struct commit_stamp {
  std::string commit;
  std::string date;  // ISO 8601
  std::int64_t seconds = 0;
};

std::optional<commit_stamp> find_commit(const fs::path& folder, const std::string& revision);
/// Throws input_error if the repository lacks it.
commit_stamp require_commit(const fs::path& folder, const std::string& revision);

/// HEAD and its ancestors, each after its parents. None outside a repository.
std::vector<commit_stamp> commits_up_to_head(const fs::path& folder);

/// The commits in `range` that changed any of `paths`, oldest first. A merge stands for all that it brought in.
std::vector<commit_stamp> commits_changing(const fs::path& folder, const std::string& range,
                                           const std::set<std::string>& paths);

}  // namespace cugate::core

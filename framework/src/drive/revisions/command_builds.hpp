#pragma once

#include <optional>
#include <string>
#include <vector>

#include "drive/revisions/own_code.hpp"
#include "drive/revisions/revision_options.hpp"

namespace cugate::core {

/// Builds commits of any project with the user's own command, or with none. The head is a copy of the working tree,
/// built in the same way, so that the user's files stay as they are.
///
/// Each build starts from a clean checkout: nothing tells what such a command depends on, or whether it would notice a
/// change. A second one of these for the same repository waits until the first is gone.
class command_builds {
 public:
  /// Throws input_error outside a git repository.
  command_builds(revision_options asked, settings given);

  const fs::path& repository() const { return head_.folders().checkout; }

  /// Both throw input_error.
  built_tests build_head();
  built_tests build(side where, const std::string& commit, const name_filter& wanted);

 private:
  watched_side side_in(const char* name, std::string title) const;
  void prepare(const watched_side& side) const;
  void build_in(const watched_side& side) const;
  built_tests tests_in(const watched_side& side, bool is_watched, const name_filter& wanted) const;

  revision_options asked_;
  settings given_;
  fs::path start_;  // where the user would run the commands
  head_files head_;
  fs::path folder_;
  std::optional<file_lock> lock_;
  kept_paths kept_;
};

}  // namespace cugate::core

#pragma once

#include <optional>
#include <set>
#include <string>

#include "drive/gate/paired.hpp"
#include "drive/project/cmake_build.hpp"
#include "drive/revisions/kept_paths.hpp"
#include "drive/revisions/revision_options.hpp"
#include "drive/revisions/revision_tree.hpp"

namespace cugate::core {

using names = std::set<std::string>;

/// A setting of the head that no command line explains, and whose default differs between a commit and the user's
/// files. It may be the user's choice, or a default that the head's cache has kept from an earlier day.
struct disputed_setting {
  std::string name;
  std::string in_head;
  std::string fresh;  // in a fresh tree of the user's files
  std::string in_commit;
};

/// Builds commits of a project with the settings of the user's build tree, the head, in its folder cugate-revisions.
/// A second one of these for the same head waits until the first is gone.
class revision_builds {
 public:
  /// Throws input_error unless the head is a configured tree of a project in git.
  revision_builds(const revision_options& asked, settings given);

  /// The top of the user's checkout.
  const fs::path& repository() const { return head_->files.folders().checkout; }
  /// With the variables that its processes get.
  const build_options& head() const { return options_; }

  built_tests build_head();
  /// Once the base is built, lists the head's tests again if it needs other variables. See own_code_first().
  void match_head_to(const built_tests& base, built_tests& head);

  std::vector<disputed_setting> disputed_at(side where, const std::string& commit);
  /// From now on each commit has its own default for it.
  void leave_to_commits(const std::string& setting);
  /// NAME=value, for each setting that commits get from the head although no command line set it.
  std::vector<std::string> unexplained_settings();

  /// All of its perf targets, or only those named. What was built before on that side is replaced. Throws input_error.
  built_tests build(side where, const std::string& commit, const name_filter& wanted, const names& only);

 private:
  revision_settings& settings_of_revisions();
  revision_tree tree_for(side where);

  build_options options_;
  settings given_;
  fs::path folder_;
  std::optional<file_lock> lock_;
  std::optional<head_build> head_;
  kept_paths kept_;
  std::optional<revision_settings> settings_;
};

/// The variables that point into the tree, and those of its preset.
variable_changes variables_of_tree(const cmake_cache& tree);

}  // namespace cugate::core

// Makes sure that a revision builds and runs its own code, by watching which files are opened while it does. Nothing
// else would show that an editable install, or a path deep in a script, leads both sides to one file.
#pragma once

#include <functional>
#include <string>

#include "drive/gate/paired.hpp"
#include "drive/revisions/kept_paths.hpp"

namespace cugate::core {

enum class built_by {
  command,  // --build, or nothing, in a checkout of ours
  cmake,    // whose rules have told all about the compiled code and the data
  user,
};

/// One side of a comparison, and the files that it must keep clear of.
struct watched_side {
  const head_files& head;
  const kept_paths& kept;
  tree_folders folders;
  std::string title;
  built_by how = built_by::command;
  const char* other_side = "head";  // where the user built both, the head is watched too, and `head` is the base

  /// Either side's folders may lie in the other's.
  bool owns(const fs::path& path) const;
  /// It is there and not from git. A link counts as itself, wherever it leads, as bazel-bin does.
  bool has_made(const fs::path& path) const;
};

/// Runs both, and again if one of the head's files was opened during `build`, since that may have been an editor's
/// doing. Throws input_error if it is the build's.
void build_watched(const watched_side& side, const std::function<void()>& check_out,
                   const std::function<void()>& build);

/// Lists the target's cases, and runs those that are wanted once. Throws input_error if they use the head's code, an
/// installed copy of the revision's own, or nothing of the revision at all.
listed_target list_watched(const watched_side& side, const build_tree& tree, const target& declared,
                           const name_filter& wanted, const settings& given);
/// For a target of a CMake tree. Only one that starts a script or an interpreter needs to be watched.
listed_target list_configured(const watched_side& side, const build_tree& tree, const target& declared,
                              const name_filter& wanted, const settings& given);

}  // namespace cugate::core

// The targets of a project: those of a CMake build tree, or the one that a command line gives.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "drive/project/build_location.hpp"
#include "drive/supervisor/supervisor.hpp"

namespace cugate::core {

struct build_options {
  std::string folder;
  std::string config;               // for multi-config generators
  variable_changes variables{};     // for what builds, lists or measures its tests
  std::vector<std::string> axes{};  // what follows each --axis
};

struct build_tree {
  build_location location;
  std::string config;  // empty unless the generator has several
  std::vector<target> targets;
  bool is_bare = false;       // it has one target, from a command line, and is the folder in which that runs
  bool can_be_built = false;  // CMake cannot build a tree that was moved, and another machine may have no compiler

  /// By the name of target::as_one_case(). Throws input_error.
  const target& target_named(const std::string& name) const;
  /// For messages.
  std::string name() const;
  std::set<std::string> baseline_folders() const;
};

/// The command of a bare tree has wrong arguments, or cannot be started.
class unusable_command : public input_error {
 public:
  using input_error::input_error;
};

/// It starts nothing. Throws input_error.
build_tree read_build(const build_options& build);
build_tree bare_tree(target declared);

/// Starts the target's program. In a CMake tree, one that cannot list its cases does not stop the others: see
/// listed_target::unlisted. A bare one may throw unusable_command.
listed_target list_in(const build_tree& tree, const target& declared, const settings& given);
std::vector<listed_target> list_all(const build_tree& tree, const settings& given);
/// Throws input_error with the error of the first that could not list its cases.
void require_listed(const std::vector<listed_target>& targets);

}  // namespace cugate::core

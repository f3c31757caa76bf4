// What `ab` and `bisect` are told about the project.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "drive/project/build_tree.hpp"

namespace cugate::core {

/// Each side has one checkout and one build tree, which move from commit to commit.
enum class side { base, step };

struct revision_options {
  build_options tree;                 // the head's, or else
  std::optional<target> benchmark{};  // with the folder of the head in which it runs
  std::string build{};                // a shell command
  std::vector<std::string> kept{};

  /// As opposed to CMake, with the settings of the head's tree.
  bool is_built_by_command() const { return benchmark || !build.empty(); }
  /// "PYTHONPATH=src ", where a benchmark finds the project's code by such a variable. It may have been set for this
  /// one command.
  std::string as_variables() const;
  /// The end of a command that has them, but for the tree's folder. `more` are other options.
  std::string as_options(const std::string& more) const;
};

}  // namespace cugate::core

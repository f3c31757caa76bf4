// Running CMake to bring a tree's perf tests up to date.
#pragma once

#include <string>
#include <vector>

#include "drive/project/build_tree.hpp"
#include "drive/project/cmake_cache.hpp"
#include "support/process.hpp"

namespace cugate::core {

/// The CMake that configured `head`, with these arguments.
command cmake_command(const cmake_cache& head, std::vector<std::string> arguments);

/// The line of a build's output that best says why it failed.
std::string first_error(const std::string& output);
/// Unless it succeeded, keeps its output in `log`, and throws an input_error: `failure`, then its first error.
void require_success(const process_result& ended, const std::string& failure, const fs::path& log);

/// `targets`, and "all" if there is no telling what they run: one is a benchmark that starts a script, or one of the
/// build's variables, such as LD_PRELOAD, leads into the tree.
std::vector<std::string> with_what_they_may_run(const build_options& build, std::vector<std::string> targets);

/// With the build's variables, and those of the preset that configured it.
command build_command(const build_options& build, const std::vector<std::string>& targets);

/// Builds them with what they may run, even if they were never built. Throws as require_success() does.
void build_targets(const build_options& build, const std::vector<std::string>& targets, const std::string& failure,
                   const fs::path& log);

/// Builds the tree's targets that are out of date: measuring an old executable would vouch for code that never ran.
void bring_up_to_date(const build_options& build);
/// read_build(), after that.
build_tree read_current_build(const build_options& build);

}  // namespace cugate::core

// A step of a revision's build, which writes only in the revision's folder and in the caches of tools.
#pragma once

#include <functional>
#include <set>
#include <vector>

#include "drive/revisions/head_files.hpp"
#include "support/process.hpp"

namespace cugate::core {

struct build_bounds {
  const head_files& head;
  fs::path folder;                     // the revision's
  std::vector<fs::path> caches{};      // besides known_caches()
  std::set<fs::path> never_written{};  // even where they lie in a cache
};

process_result run_fenced(command call, const build_bounds& bounds,
                          const std::function<process_result(const command&)>& run = run_process);

/// Runs the user's `--build`, which is `call`, and ends it if it neither prints nor computes for the time limit of
/// `call`. Throws an input_error that starts with `title` if it fails, or changes code in `bounds.never_written`.
void run_build_command(command call, const build_bounds& bounds, const std::string& title);

}  // namespace cugate::core

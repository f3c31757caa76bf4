#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace cugate::core {

struct command {
  std::vector<std::string> words;                               // the program, looked up on PATH, and its arguments
  std::map<std::string, std::optional<std::string>> variables;  // set, or with no value removed
  std::chrono::seconds timeout{600};
  std::string folder{};               // to run in; by default ours
  std::function<void()> meanwhile{};  // called a few times a second while it runs
  /// It gets no terminal, and if it must end early, all that it started is first asked to clean up.
  bool has_own_session = false;
};

struct process_result {
  std::optional<int> exit_status;  // none if it did not start, was killed or timed out
  std::string ending;              // "exited with 1"
  std::string out;
  std::string err;

  bool succeeded() const { return exit_status == 0; }
  /// With the last line of its errors. The rest of a log may hold anything, and is never passed on.
  std::string ending_and_cause() const;
};

std::filesystem::path own_executable();
/// Tells a living process from an earlier one with its number. Nothing if there is none.
std::optional<std::string> start_time_of(long process);

/// Runs a program to its end, with no shell and no standard input.
process_result run_process(const command& to_run);

}  // namespace cugate::core

#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace cugate::core {

class fork_server;
class guardian;

/// Each is set, or with no value removed.
using variable_changes = std::map<std::string, std::optional<std::string>>;

struct command {
  std::vector<std::string> words;  // the program, looked up on its own PATH, and its arguments
  variable_changes variables;
  std::chrono::seconds timeout{600};
  std::string folder{};  // to run in; by default ours
  /// Is asked twenty times a second. Each time that it says yes, the time limit starts again.
  std::function<bool()> has_progressed{};
  /// Standard output goes to this file, and not into the result, so that it may be of any size up to 4 GiB.
  std::filesystem::path output_file{};
  /// What it started and left running is ended with it. A build is spared that, for the sake of a compiler cache.
  bool ends_leftovers = false;
  /// Runs in the new process before its program starts, where it may only make system calls. False stops it.
  std::function<bool()> before_start{};
  /// Has started the program already, in its folder, and gives a copy of it the variables.
  fork_server* server = nullptr;
};

enum class process_end { exited, killed, timed_out, not_started };

struct process_result {
  process_end how = process_end::not_started;
  std::optional<int> exit_status;  // only if it exited
  std::string ending;              // "exited with 1"
  std::string out{};
  std::string err{};  // its last 16 MiB
  double seconds = 0;

  bool succeeded() const { return exit_status == 0; }
  /// With the last line of its errors.
  std::string ending_and_cause() const;
};

std::filesystem::path own_executable();
/// Tells a living process from an earlier one with its number. Nothing if there is none.
std::optional<std::string> start_time_of(long process);
/// The words that a living process was started with.
std::vector<std::string> command_line_of(long process);

/// Runs a program to its end, with no shell, terminal or standard input. If it runs out of time, or we are interrupted
/// or killed, it is ended with all that it started.
process_result run_process(const command& to_run);
/// Only starts it, with no time limit.
std::unique_ptr<guardian> start_process(const command& to_run, const std::filesystem::path& output,
                                        const std::filesystem::path& errors);

}  // namespace cugate::core

// A program whose start is slow, as Python's is with PyTorch, gets that over with once. It then makes a copy of itself
// for each process that is wanted of it.
#pragma once

#include <array>
#include <functional>
#include <memory>

#include "support/guardian.hpp"
#include "support/process.hpp"

namespace cugate::core {

constexpr const char* fork_server_variable = "CUGATE_INTERNAL_FORKS";

/// Our end. run_process() uses it for a command that names it. It ends with the thread that made it.
class fork_server {
 public:
  /// Starts the program, and does not wait for it.
  explicit fork_server(command program);
  fork_server(const fork_server&) = delete;
  fork_server& operator=(const fork_server&) = delete;
  ~fork_server();

  /// Whether it can take a command.
  bool is_ready();

  void start_copy(const variable_changes& variables, const std::filesystem::path& output,
                  const std::filesystem::path& errors);
  /// If the program itself ends, as on a wrong argument, that is the copy's end too.
  std::optional<program_end> wait_for(std::chrono::milliseconds patience);
  /// Ends the server too.
  void end_program() const { running_->end_program(); }

 private:
  // The program opens these through /proc, so they pass any wrapper, and leave no file behind.
  std::array<int, 2> requests_{};
  std::array<int, 2> replies_{};
  int errors_;  // of the program itself
  std::filesystem::path errors_of_copy_;
  std::unique_ptr<guardian> running_;
  bool has_ended_ = false;
};

/// The program's end. It may also run a command itself, in place of a copy, which is then its last.
class fork_service {
 public:
  /// `address` is the value of fork_server_variable. Throws input_error.
  explicit fork_service(const std::string& address);

  /// Waits for a command, takes over its standard output and errors, and returns its variables.
  variable_changes next_command() const;
  /// True in the copy. False in the server, once the copy and all that it started have ended.
  bool fork_copy();
  /// Tells of that end.
  void reply(bool takes_more) const;

 private:
  int requests_;
  int replies_;
  program_end ended_;
};

}  // namespace cugate::core

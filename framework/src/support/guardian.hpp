// A process between us and a program that we start. It does what a killed parent cannot: it ends the program and all
// its descendants, daemons included. It also learns the program's status where our own process ignores SIGCHLD.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <optional>

namespace cugate::core {

/// As exec() wants them, since a fork of a process with threads must not allocate.
struct program_start {
  char** words;  // null for a copy of this process, in which the constructor returns too
  char** environment;
  const char* folder;  // or empty
  const char* output;
  const char* errors;
  bool ends_leftovers;
  const std::function<bool()>& before_start;
};

struct program_end {
  int start_error = 0;  // the errno with which it failed to start
  int status = 0;       // as waitpid() gives it
};

class guardian {
 public:
  /// Throws std::system_error.
  explicit guardian(const program_start& program);
  guardian(const guardian&) = delete;
  guardian& operator=(const guardian&) = delete;
  /// Ends the program if it still runs, and waits for that.
  ~guardian();

  bool is_in_the_copy() const { return process_ == 0; }
  /// It also stops waiting when the descriptor `or_readable` has something to read.
  std::optional<program_end> wait_for(std::chrono::milliseconds patience, int or_readable = -1);
  /// The program gets a second to clean up, in which a build tool removes the files that it had half written.
  void end_program() const;

 private:
  pid_t process_;
  int report_;
  bool has_reported_ = false;
};

}  // namespace cugate::core

#pragma once

#include <unistd.h>

#include <chrono>
#include <iostream>
#include <string>

namespace cugate::cli {

/// Reports long work on stderr: in place on a terminal, and a line every few seconds in a log.
class progress {
 public:
  progress() = default;
  progress(const progress&) = delete;
  progress& operator=(const progress&) = delete;
  ~progress() {
    if (terminal_) std::cerr << clear_line;
  }

  void operator()(const std::string& state) {
    const auto now = std::chrono::steady_clock::now();
    if (now - last_ < std::chrono::milliseconds(terminal_ ? 100 : 3000)) return;
    last_ = now;
    std::cerr << (terminal_ ? clear_line : "") << state << (terminal_ ? "" : "\n");
  }

 private:
  static constexpr const char* clear_line = "\r\033[K";
  bool terminal_ = isatty(STDERR_FILENO) != 0;
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

}  // namespace cugate::cli

#pragma once

#include <stdexcept>

namespace cugate::core {

/// Wrong usage or unreadable input. The tool exits with 2 on it.
class input_error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A signal is waiting to end the process, which may first save what it has. See deferred_signals.
class interrupted : public std::runtime_error {
 public:
  interrupted() : std::runtime_error("interrupted") {}
};

}  // namespace cugate::core

#pragma once

#include <stdexcept>

namespace cugate::core {

/// Wrong usage or unreadable input. The tool exits with 2 on it.
class input_error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace cugate::core

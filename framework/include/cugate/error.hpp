#pragma once

#include <stdexcept>

namespace cugate {

/// A measurement that cannot be trusted, or a call that makes no sense. GoogleTest turns it into a failure.
class error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace cugate

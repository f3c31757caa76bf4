#pragma once

#include <string>
#include <vector>

#include "model/identity.hpp"

namespace cugate::core {

struct test_case {
  std::string name;  // GoogleTest's full name
  identity id;       // with no label
};

/// What a test executable says about itself, without running a test or touching a GPU.
struct inventory {
  std::string executable;
  std::string target;
  std::string baselines;
  bool needs_gpu = false;
  std::vector<test_case> tests;  // the enabled ones
};

}  // namespace cugate::core

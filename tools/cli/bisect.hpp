#pragma once

#include "commands.hpp"

namespace cugate::cli {

struct bisect_options {
  build_options build;
  std::string good;
  std::string bad = "HEAD";
  std::string only;
  std::string tolerance;
};
int bisect(const bisect_options& options, const core::settings& given);

}  // namespace cugate::cli

#pragma once

#include "commands.hpp"
#include "show.hpp"

namespace cugate::cli {

struct run_options {
  build_options build;
  std::string only;
  std::vector<std::string> axes;
  unsigned runs = 1;
  table_options table;
  std::string json;
};
int run(const run_options& options, const core::settings& given);

}  // namespace cugate::cli

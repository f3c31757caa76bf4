#pragma once

#include "commands.hpp"

namespace cugate::cli {

struct table_options {
  std::string as;
  std::string down;
  std::string across;
  std::string relative_to;
  std::string format = "text";
};

struct show_options {
  std::vector<std::string> paths;
  std::string only;
  table_options table;
  bool samples = false;
};
int show(const show_options& options, const core::settings& given);

}  // namespace cugate::cli

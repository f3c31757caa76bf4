#pragma once

#include "commands.hpp"

namespace cugate::cli {

struct ab_options {
  std::string base;
  std::string base_revision;
  std::string head;
  std::string config;
  output_options output;
  std::string only;
  std::vector<std::string> axes;
  std::string tolerance;
  bool gate_advisory = false;
};
int ab(const ab_options& options, const core::settings& read);

}  // namespace cugate::cli

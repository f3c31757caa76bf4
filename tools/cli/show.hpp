#pragma once

#include "commands.hpp"
#include "present/tables.hpp"

namespace cugate::cli {

inline const std::vector<std::string> table_formats = {"text", "markdown", "csv"};

struct table_options {
  std::string as;
  std::string down;
  std::string across;
  std::string relative_to;
  std::string format = "text";
};

/// Throws input_error for options that do not go together.
core::pivot_request pivot_request_of(const table_options& table, bool every_sample = false);
core::table_format format_of(const table_options& table);
/// Throws input_error if no result has what is asked for.
std::string pivoted(const std::vector<core::result>& results, const table_options& table, bool every_sample = false);

struct show_options {
  std::vector<std::string> paths;
  std::string only;
  table_options table;
  bool samples = false;
};
int show(const show_options& options, const core::settings& given);

}  // namespace cugate::cli

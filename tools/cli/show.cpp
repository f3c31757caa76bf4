#include "show.hpp"

#include <iostream>

#include "present/speedups.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugate::cli {

core::pivot_request pivot_request_of(const table_options& table, bool every_sample) {
  const auto shown = table.as.empty() ? core::view::time : core::views().at(table.as);
  const bool counters = shown == core::view::counters;
  if (!table.down.empty() && table.down == table.across)
    throw core::input_error("--down and --across name the same axis");
  if (counters && every_sample) throw core::input_error("counters have no samples; leave out --samples");
  if (core::parse_reference(table.relative_to) && (counters || every_sample))
    throw core::input_error("--relative-to compares times, so it goes with neither --as counters nor --samples");
  return {shown, table.down, table.across, table.relative_to, every_sample};
}

core::table_format format_of(const table_options& table) {
  using core::table_format;
  return table.format == "csv"        ? table_format::csv
         : table.format == "markdown" ? table_format::markdown
                                      : table_format::text;
}

std::string pivoted(const std::vector<core::result>& results, const table_options& table, bool every_sample) {
  const auto request = pivot_request_of(table, every_sample);
  const auto tables = core::pivot(results, request);
  if (!tables.empty()) return core::tables_as(format_of(table), tables);
  throw core::input_error(request.shown == core::view::counters
                              ? "no result has counters"
                              : core::formatted("no result declares the work that --as {} needs", table.as));
}

int show(const show_options& options, const core::settings& given) {
  const auto results = selected_results({options.paths, options.only, {}}, given);
  if (results.empty()) throw core::input_error("there are no results in " + core::join(options.paths, ", "));
  std::cout << pivoted(results, options.table, options.samples);
  return gate_holds;
}

void add_show(command_line& line) {
  auto [sub, options] = line.add("show", "Print results as tables, pivoted by their axes",
                                 "build/cugate-results --only Matmul --as GB/s --format markdown", show);
  sub.add_option("results", options.paths, results_help)->required();
  add_only(sub, options.only);
  add_table(sub, options.table);
  sub.add_option("--format", options.table.format, "The tables' format: " + join(table_formats, ", "))
      ->check(CLI::IsMember(table_formats))
      ->capture_default_str();
  sub.add_flag("--samples", options.samples, "Every sample, in place of their mean and deviation");
}

}  // namespace cugate::cli

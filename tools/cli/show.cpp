#include "show.hpp"

#include <iostream>

#include "presentation/tables.hpp"
#include "selection.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugate::cli {

int show(const show_options& options, const core::settings& given) {
  const auto as = options.table.as.empty() ? "time" : options.table.as;
  const core::pivot_request request{core::views().at(as), options.table.down, options.table.across, options.samples};
  if (!request.down.empty() && request.down == request.across) {
    throw core::input_error("--down and --across name the same axis");
  }
  const bool counters = request.shown == core::view::counters;
  if (counters && request.every_sample) throw core::input_error("counters have no samples; leave out --samples");
  const auto results = selected_results({options.paths, options.only, {}}, given);
  if (results.empty()) throw core::input_error("there are no results in " + core::join(options.paths, ", "));
  const auto tables = core::pivot(results, request);
  if (tables.empty()) {
    throw core::input_error(counters ? "no result has counters"
                                     : core::formatted("no result declares the work that --as {} needs", as));
  }
  const auto render = options.table.format == "csv"        ? core::tables_csv
                      : options.table.format == "markdown" ? core::tables_markdown
                                                           : core::tables_text;
  std::cout << render(tables);
  return gate_holds;
}

}  // namespace cugate::cli

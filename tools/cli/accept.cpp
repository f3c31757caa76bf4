#include "baseline_writer.hpp"
#include "commands.hpp"
#include "selection.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugate::cli {

int accept(const accept_options& options, const core::settings& given) {
  if (options.write.reason.find_first_not_of(". \t") == std::string::npos) {
    throw core::input_error("--reason: say why the baseline moves; it is stored with the entry");
  }
  const auto results = selected_results(options.input, given);
  if (results.empty()) throw core::input_error("there are no results in " + core::join(options.input.paths, ", "));
  return write_baselines(results, options.baselines, options.write, !options.input.only.empty(), given.policy);
}

}  // namespace cugate::cli

#include "workers/results_folder.hpp"

#include "support/text.hpp"
#include "support/variables.hpp"

namespace cugate::core {
namespace {

// Made up each time that CTest starts.
constexpr const char* run_variable = "CUGATE_INTERNAL_RUN";

fs::path marker_of(const fs::path& results) {
  return results / formatted(".run-{}", variable(run_variable).value_or(""));
}

}  // namespace

fs::path results_in(const fs::path& build) { return build / "cugate-results"; }

fs::path local_baselines(const fs::path& results) { return results.parent_path() / "cugate-baselines"; }

void begin_ctest_run(const fs::path& results, const revision& measured) {
  fs::remove_all(results);
  write_file(marker_of(results), formatted("{}{}", measured.dirty ? '+' : '=', measured.commit));
}

std::optional<revision> ctest_run_revision(const fs::path& results) {
  if (!fs::exists(marker_of(results))) return std::nullopt;
  const auto marker = read_file(marker_of(results));
  return revision{marker.substr(1), marker.front() == '+'};
}

}  // namespace cugate::core

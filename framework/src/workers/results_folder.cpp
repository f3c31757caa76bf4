#include "workers/results_folder.hpp"

#include "formats/baseline_file.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

constexpr const char* marker_name = ".running";

}  // namespace

void begin_ctest_run(const fs::path& results, const revision& measured) {
  fs::remove_all(results);
  write_file(results / marker_name, cat(measured.dirty ? '+' : '=', measured.commit));
}

void end_ctest_run(const fs::path& results) { fs::remove(results / marker_name); }

std::optional<revision> ctest_run_revision(const fs::path& results) {
  if (!fs::exists(results / marker_name)) return std::nullopt;
  const auto marker = read_file(results / marker_name);
  return revision{marker.substr(1), marker.front() == '+'};
}

fs::path local_baselines(const fs::path& results) { return results.parent_path() / "cugate-baselines"; }

fs::path baselines_for(const std::string& device, const fs::path& checked_in, const fs::path& results, bool strict) {
  const auto local = local_baselines(results);
  const bool stands_in = !strict && !baseline_store(checked_in).knows(device) && baseline_store(local).knows(device);
  return stands_in ? local : checked_in;
}

}  // namespace cugate::core

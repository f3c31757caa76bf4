#include <algorithm>
#include <iostream>

#include "baseline_writer.hpp"
#include "build_tree.hpp"
#include "commands.hpp"
#include "comparison/differences.hpp"
#include "comparison/noise.hpp"
#include "comparison/update.hpp"
#include "evidence/worker.hpp"
#include "formats/baseline_store.hpp"
#include "kernel_checks.hpp"
#include "model/kernel.hpp"
#include "progress.hpp"
#include "selection.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugate::cli {
namespace {

using core::formatted;

class recorder {
 public:
  recorder(const core::inventory& target, const core::build_location& tree, const record_options& options)
      : target_(target), options_(options), checked_in_(target.baselines), local_(tree.local_baselines()) {}

  std::vector<core::result> measure(core::evidence_pool pool) {
    progress working;
    core::gather({&pool}, 0, [&](std::size_t runs) {
      auto tests =
          runs == 0 ? pool.tests() : tests_where(pool, [&](const auto& so_far) { return wants_run(so_far, runs); });
      working(formatted("{}: run {} of {}, {}", target_.target, runs + 1, options_.runs,
                        core::counted(tests.size(), "test")));
      return tests;
    });
    if (target_.needs_gpu) {
      working(formatted("{}: counting work", target_.target));
      pool.diagnose(tests_where(pool, [this](const auto& measured) { return can_be_recorded(measured); }), false);
    }
    auto results = pool.results();
    results.erase(std::remove_if(results.begin(), results.end(), [this](const auto& it) { return !is_wanted(it); }),
                  results.end());
    return results;
  }

 private:
  template <class Predicate>
  static core::test_set tests_where(const core::evidence_pool& pool, Predicate holds) {
    core::test_set tests;
    for (const auto& test : pool.tests()) {
      const auto& results = pool.results_of(test);
      if (std::any_of(results.begin(), results.end(), holds)) tests.insert(test);
    }
    return tests;
  }

  bool can_be_recorded(const core::result& measured) {
    return !measured.runs().empty() && !measured.limit && !measured.setup.debug_build && is_wanted(measured);
  }

  // A run that was disturbed is taken again, up to a third as many in all.
  bool wants_run(const core::result& so_far, std::size_t runs) {
    if (!can_be_recorded(so_far)) return false;
    if (runs < options_.runs) return true;
    if (runs >= options_.runs + options_.runs / 3 || core::why_refused(so_far) || so_far.assertion.advisory)
      return false;
    const auto entry = core::entry_from(so_far);
    return entry.run_count() - core::level_in(entry).set_aside() < options_.runs;
  }

  bool is_wanted(const core::result& measured) {
    if (!options_.local) return true;
    if (measured.runs().empty() || measured.limit || checked_in_.knows(measured.device)) return false;
    const auto* entry = local_.suite(measured.device, measured.id).find(measured.id);
    return entry == nullptr || !core::incomparable_differences(*entry, measured).empty();
  }

  const core::inventory& target_;
  const record_options& options_;
  core::baseline_store checked_in_;
  core::baseline_store local_;
};

}  // namespace

int record(const record_options& options, const core::settings& given) {
  const name_filter wanted(options.only);
  const auto tree = read_current_build(options.build, given);
  std::map<fs::path, std::vector<core::result>> by_folder;
  bool matched = false;
  for (const auto& target : tree.targets) {
    const auto tests = tests_matching(target, wanted);
    matched |= !tests.empty();
    auto source =
        std::make_unique<core::worker_source>(given, std::vector{target.executable}, tree.location.source(), true);
    const auto folder = options.local ? tree.location.local_baselines() : fs::path(target.baselines);
    for (auto& item : recorder(target, tree.location, options).measure({std::move(source), tests}))
      by_folder[folder].push_back(std::move(item));
  }
  for (const auto& check : tree.kernel_checks) {
    if (!wanted(core::kernel_check_name(check.target))) continue;
    matched = true;
    const auto folder = options.local ? tree.location.local_baselines() : fs::path(check.baselines);
    for (auto& item : kernels_to_record(check, tree.location, options.local))
      by_folder[folder].push_back(std::move(item));
  }
  if (!matched)
    throw core::input_error(formatted("no perf test in {} matches '{}'", options.build.folder, options.only));

  int status = gate_holds;
  for (const auto& [folder, measured] : by_folder) {
    std::set<std::string> devices;
    for (const auto& item : measured) {
      if (options.local && devices.insert(item.device).second) {
        std::cout << "No baseline is checked in for " << core::one_line(item.device) << ", so one is recorded in "
                  << core::display_path(folder) << ".\n";
      }
    }
    status = std::max(status, write_baselines(measured, folder, options.write, !options.only.empty(), given.policy));
  }
  return status;
}

}  // namespace cugate::cli

// What CTest runs before and after the perf tests, as a fixture, so that a plain `ctest -L perf` is a whole gate.
#include <algorithm>
#include <iostream>

#include "branch_diff.hpp"
#include "build_tree.hpp"
#include "commands.hpp"
#include "comparison/judge.hpp"
#include "formats/baseline_file.hpp"
#include "formats/inputs.hpp"
#include "formats/result_file.hpp"
#include "presentation/ci_outputs.hpp"
#include "presentation/message.hpp"
#include "presentation/summary.hpp"
#include "publish.hpp"
#include "support/cpu.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "support/variables.hpp"
#include "workers/build_judge.hpp"
#include "workers/results_folder.hpp"
#include "workers/worker.hpp"

namespace cugate::cli {
namespace {

using core::formatted;

fs::path summary_folder(const build_tree& tree) { return tree.results.parent_path() / "cugate-summary"; }

void judge_results(core::gate_report& report, const build_tree& tree, core::build_judge& judge) {
  std::map<std::string, fs::path> folders;
  for (const auto& target : tree.targets) folders[target.target] = target.baselines;
  for (auto& measured : core::read_results({tree.results})) {
    const auto& folder = folders[measured.id.target];
    report.results.push_back(judge(folder, std::move(measured)));
  }
}

// From the executables' lists and not from what ran, so that a deliberate subset has none. Returns whether one fails.
bool add_orphans(core::gate_report& report, const build_tree& tree, const core::policy& rules) {
  std::set<std::string> devices = {core::cpu_device()};
  for (const auto& item : report.results) {
    if (!item.result.device.empty()) devices.insert(item.result.device);
  }
  bool fails = false;
  for (const auto& folder : baseline_folders(tree)) {
    const orphan_finder orphan(tree, folder);
    core::baseline_store store(folder);
    for (const auto& device : devices) {
      for (const auto* suite : store.suites_of(device)) {
        for (const auto& [id, entry] : suite->entries) {
          if (orphan(id) == orphan_kind::none) continue;
          auto missing = core::unmeasured_result(entry, device, orphan_reason(orphan(id), id));
          report.results.push_back(core::judge_against(std::move(missing), *suite, rules));
          // Among the results too, so that checking a CI artifact finds it again.
          core::write_result(tree.results, report.results.back());
          fails |= report.results.back().verdict.fails;
        }
      }
    }
  }
  return fails;
}

void add_branch_changes(core::gate_report& report, const build_tree& tree, const core::policy& rules) {
  const auto against = core::variable("CUGATE_AGAINST");
  if (!against) return;
  for (const auto& folder : baseline_folders(tree)) {
    for (auto& line : baseline_changes(folder, *against)) report.baseline_changes.push_back(std::move(line));
  }
  add_policy_changes(report, rules);
}

int ctest_begin(const build_options& build) {
  const auto tree = locate_build(build);
  fs::remove_all(summary_folder(tree));
  core::begin_ctest_run(tree.results, core::revision_at(tree.source));
  return gate_holds;
}

int ctest_unlisted(const build_options& build, const std::string& executable) {
  const auto name = fs::path(executable).filename().string();
  auto broken = core::result_for_test({name, {name, name, {}, "", ""}});
  try {
    core::inventory_of(executable);
    broken.error = formatted("{} could not list its tests when CTest started", executable);
  } catch (const core::input_error& failure) {
    broken.error = failure.what();
  }
  const auto item = core::judge_against(broken, {}, {});
  core::write_result(locate_build(build).results, item);
  std::cout << core::verdict_message(item) << '\n';
  return gate_fails;
}

int ctest_summary(const build_options& build) {
  const auto tree = read_build(build, true);
  if (!core::ctest_run_revision(tree.results)) {
    std::cout << "No perf test ran before this summary, and results of an earlier run do not count: ctest -L perf\n";
    return gate_fails;
  }
  fs::current_path(tree.source);  // commands are shown as they are typed there
  core::build_judge judge(core::own_executable(), tree.results.parent_path(), build.config);
  const auto& rules = judge.rules();

  core::gate_report report;
  report.strict = rules.strict;
  bool orphan_fails = false;
  try {
    judge_results(report, tree, judge);
    core::require_a_comparison(report);
    orphan_fails = add_orphans(report, tree, rules);
    add_branch_changes(report, tree, rules);
  } catch (const core::input_error& failure) {
    report.problems.emplace_back(failure.what());
  }

  const auto folder = summary_folder(tree);
  publish(report, {folder / "verdicts.json", folder / "summary.md", folder / "junit.xml", false});
  core::write_file(folder / "summary.txt", core::summary_text(report));
  core::write_file(folder / "annotations.txt", core::annotations(report));
  // A failed measurement has failed its own test. This one fails for what no test can see.
  const bool unfinished = std::any_of(report.results.begin(), report.results.end(), [](const core::judged& item) {
    return item.result.error == core::unfinished_error;  // with _exit(0), CTest takes it for a pass
  });
  return orphan_fails || unfinished || !report.problems.empty() ? gate_fails : gate_holds;
}

}  // namespace

int ctest_step(const ctest_options& options) {
  if (options.step == "begin") return ctest_begin(options.build);
  if (options.step == "unlisted") return ctest_unlisted(options.build, options.executable);
  return ctest_summary(options.build);
}

}  // namespace cugate::cli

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
#include "support/errors.hpp"
#include "support/text.hpp"
#include "support/variables.hpp"
#include "workers/results_folder.hpp"
#include "workers/worker.hpp"

namespace cugate::cli {
namespace {

using core::cat;

fs::path summary_folder(const build_tree& tree) { return tree.results.parent_path() / "cugate-summary"; }

void judge_results(core::gate_report& report, const build_tree& tree, const core::policy& rules) {
  std::map<std::string, fs::path> folders;
  for (const auto& target : tree.targets) folders[target.target] = target.baselines;
  const auto accept = cat(core::shell_word(core::display_path(fs::read_symlink("/proc/self/exe"))), " accept ",
                          core::shell_word(core::display_path(tree.results)));
  std::map<fs::path, core::baseline_store> stores;
  for (auto& measured : fs::exists(tree.results) ? core::read_results({tree.results}) : std::vector<core::result>{}) {
    if (measured.runs.empty()) {
      report.results.push_back(core::judge_against(std::move(measured), {}, rules));
      continue;
    }
    const auto folder = core::baselines_for(measured.device, folders[measured.id.target], tree.results, rules.strict);
    const auto& suite = stores.try_emplace(folder, folder).first->second.suite(measured.device, measured.id);
    report.results.push_back(core::judge_against(std::move(measured), suite, rules));
    core::offer_accept(report.results.back(), accept, folder);
  }
}

// From the executables' lists and not from what ran, so that a deliberate subset has none. Returns whether one fails.
bool add_orphans(core::gate_report& report, const build_tree& tree, const core::policy& rules) {
  std::set<std::string> devices;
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
    broken.error = cat(executable, " could not list its tests when CTest started");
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
  core::end_ctest_run(tree.results);
  fs::current_path(tree.source);  // paths are shown, and annotations resolved, from there
  auto rules = core::policy_from_environment();
  rules.runs_to_fail = 2;

  core::gate_report report;
  report.strict = rules.strict;
  bool orphan_fails = false;
  try {
    judge_results(report, tree, rules);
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
  return orphan_fails || !report.problems.empty() ? gate_fails : gate_holds;
}

}  // namespace

int ctest_step(const ctest_options& options) {
  if (options.step == "begin") return ctest_begin(options.build);
  if (options.step == "unlisted") return ctest_unlisted(options.build, options.executable);
  return ctest_summary(options.build);
}

}  // namespace cugate::cli

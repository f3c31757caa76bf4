#include "drive/gate/check.hpp"

#include "core/comparison/judge.hpp"
#include "drive/gate/gate.hpp"
#include "drive/project/orphans.hpp"
#include "drive/project/selection.hpp"
#include "drive/upkeep/branch_diff.hpp"
#include "io/formats/imported.hpp"
#include "present/message.hpp"
#include "support/progress.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

std::string accept_command(const input_options& input, const settings& given) {
  auto command = given.as_command_prefix() + "cugate accept";
  for (const auto& path : input.paths) command += ' ' + shell_word(path);
  for (const double percentile : input.percentiles) command += " --percentile " + shortest(percentile);
  return command;
}

void add_unmeasured(std::vector<judged>& items, baseline_store& store, const name_filter& wanted, const policy& rules) {
  std::map<std::string, std::set<identity>> seen;
  for (const auto& item : items) {
    if (!item.result.device.empty()) seen[item.result.device].insert(item.result.id);
  }
  for (const auto& on_device : seen) {
    const auto why_missing = [&](const baseline_entry& entry) -> std::optional<std::string> {
      if (on_device.second.count(entry.id) != 0 || !wanted(entry.name)) return std::nullopt;
      return "it has a baseline and no result";
    };
    for (const auto* suite : store.suites_of(on_device.first)) {
      for (auto& item : judge_missing(*suite, rules, why_missing)) items.push_back(std::move(item));
    }
  }
}

}  // namespace

gate_report report_on_part(std::vector<judged> items, const settings& given) {
  gate_report report;
  report.results = std::move(items);
  report.strict = given.policy.strict;
  return report;
}

gate_report report_on(std::vector<judged> items, const settings& given, const std::set<std::string>& folders) {
  auto report = report_on_part(std::move(items), given);
  report.is_shard = given.shard.count > 1 || given.sharded;
  require_a_comparison(report);
  if (given.against && !folders.empty()) add_branch_changes(report, folders, given);
  return report;
}

gate_report check_results(const input_options& input, const std::string& baselines, const settings& given) {
  baseline_store store(baselines);
  std::vector<judged> items;
  {
    progress working;
    auto results = selected_results(input, given);
    const auto accept = accept_command(input, given);
    edit_finder edits(fs::absolute(baselines));
    const auto head = git(baselines, {"rev-parse", "HEAD"});
    items.reserve(results.size());
    for (auto& measured : results) {
      working(formatted("judging {} of {}", items.size(), results.size()), items.size(), results.size());
      const auto& suite = store.suite(measured.device, measured.id);
      fit_to_baseline(measured, suite);
      offer_accept(items.emplace_back(judge_against(std::move(measured), suite, given.policy)), accept, baselines);
      if (items.back().result.commit + '\n' == head) edits.add_to(items.back());
    }
  }
  if (given.policy.complete) add_unmeasured(items, store, name_filter(input.only), given.policy);
  auto report = report_on(std::move(items), given, {baselines});
  // A lost shard may have been the only one of its device.
  for (const auto& path : input.paths) {
    if (given.policy.complete && fs::is_directory(path) && files_below(path, {".json", ".jsonl"}).empty())
      report.problems.push_back(formatted("{} holds no results, so the run is not complete", path));
  }
  return report;
}

gate_report check_benchmark(const build_tree& tree, const std::string& only, const settings& given) {
  const name_filter wanted(only);
  const auto targets = list_all(tree, given);
  const auto& target = targets.front();
  const auto cases = target.unlisted ? target.cases : cases_matching(target, wanted);
  if (cases.empty()) throw input_error(formatted("no benchmark matches '{}'", only));

  gate judging(tree, target, given, {"cugate", {revision_at(tree.location.source())}});
  auto items = all_verdicts(judging.judge(cases));
  // The folder may hold the baselines of other programs too.
  for (auto& orphan : judge_orphans(tree, targets, items, given)) {
    const auto& id = orphan.result.id;
    if (id.target == target.name && id.is_kernel() == target.is_kernel_check() && wanted(orphan.result.name))
      items.push_back(std::move(orphan));
  }
  return report_on(std::move(items), given, tree.baseline_folders());
}

}  // namespace cugate::core

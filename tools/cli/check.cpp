#include <set>

#include "branch_diff.hpp"
#include "commands.hpp"
#include "comparison/judge.hpp"
#include "formats/baseline_file.hpp"
#include "formats/imported.hpp"
#include "presentation/message.hpp"
#include "progress.hpp"
#include "publish.hpp"
#include "selection.hpp"
#include "support/text.hpp"
#include "support/variables.hpp"

namespace cugate::cli {
namespace {

using core::formatted;

std::string accept_command(const input_options& input) {
  const auto runner = core::variable("CUGATE_RUNNER");  // part of the device's name in other tools' files
  auto command = formatted("{}cugate accept", runner ? formatted("CUGATE_RUNNER={} ", core::shell_word(*runner)) : "");
  for (const auto& path : input.paths) command += ' ' + core::shell_word(path);
  for (const double percentile : input.percentiles) command += " --percentile " + core::shortest(percentile);
  return command;
}

void add_missing_results(core::gate_report& report, core::baseline_store& store, const name_filter& wanted,
                         const core::policy& rules) {
  std::map<std::string, std::set<core::identity>> seen;
  for (auto& item : report.results) {
    item.verdict.fails |= item.verdict.kind == core::outcome::skipped && item.result.required && item.verdict.gating;
    if (!item.result.device.empty()) seen[item.result.device].insert(item.result.id);
  }
  for (const auto& [device, ids] : seen) {
    for (const auto* suite : store.suites_of(device)) {
      for (const auto& [id, entry] : suite->entries) {
        if (ids.count(id) != 0 || !wanted(entry.name)) continue;
        auto missing = core::unmeasured_result(entry, device, "it has a baseline and no result");
        report.results.push_back(core::judge_against(std::move(missing), *suite, rules));
        report.results.back().verdict.fails = true;
      }
    }
  }
}

}  // namespace

int check(const check_options& options) {
  require_folder(options.baselines, "--baselines");
  const auto rules = policy_with(options.tolerance);
  core::baseline_store store(options.baselines);
  core::gate_report report;
  report.strict = rules.strict;
  {
    progress working;
    auto results = selected_results(options.input);
    const auto accept = accept_command(options.input);
    report.results.reserve(results.size());
    for (auto& measured : results) {
      working(formatted("judging {} of {}", report.results.size(), results.size()));
      const auto& suite = store.suite(measured.device, measured.id);
      core::fit_to_baseline(measured, suite);
      report.results.push_back(core::judge_against(std::move(measured), suite, rules));
      core::offer_accept(report.results.back(), accept, options.baselines);
    }
  }
  if (options.complete) add_missing_results(report, store, name_filter(options.input.only), rules);
  core::require_a_comparison(report);
  if (!options.against.empty()) {
    report.baseline_changes = baseline_changes(options.baselines, options.against);
    add_policy_changes(report, rules);
  }
  return publish(report, options.output);
}

}  // namespace cugate::cli

#include "drive/ctest/steps.hpp"

#include <unistd.h>

#include <algorithm>
#include <future>

#include "drive/ctest/ctest_run.hpp"
#include "drive/gate/check.hpp"
#include "drive/gate/gate.hpp"
#include "drive/project/orphans.hpp"
#include "drive/project/results_folder.hpp"
#include "drive/project/selection.hpp"
#include "drive/project/work_split.hpp"
#include "drive/sources/sources.hpp"
#include "drive/supervisor/gpu_access.hpp"
#include "io/formats/inputs.hpp"
#include "io/formats/protocol.hpp"
#include "io/formats/result_file.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

// Each benchmark starts at a shard of its own, or else many small programs would all fall to the first.
std::vector<test_case> share_of_shard(const listed_target& listed, const shard& ours) {
  if (ours.count == 1 || listed.is_kernel_check()) return listed.cases;
  std::vector<double> loads(ours.count);
  const auto first = std::stoul(fingerprint(listed.name), nullptr, 16);
  return split_by_cost(listed.cases, case_costs(listed), loads).at((first + ours.number) % ours.count);
}

// With only the cases of the test.
listed_target cases_of_test(const build_tree& tree, const target& declared, const ctest_request& asked,
                            const std::optional<ctest_run>& run, const settings& given) try {
  if (!asked.one_case.empty()) return with_known_cases(declared, {parse_case(asked.one_case)});
  auto listed = list_in(tree, declared, given);
  if (listed.unlisted) return listed;
  if (run) run->keep_cases(declared, listed.cases);
  if (!asked.only.empty()) {
    listed.cases = share_of_shard(listed, given.shard);
    listed.cases = cases_matching(listed, name_filter(asked.only));
    return listed;
  }
  if (asked.members.empty())
    throw input_error(declared.command.front() + " could not list its tests when CTest started");
  const auto members = parse_members(asked.members, names_of(listed.cases));
  const auto is_other = [&members](const test_case& test) { return members.count(test.name) == 0; };
  listed.cases.erase(std::remove_if(listed.cases.begin(), listed.cases.end(), is_other), listed.cases.end());
  return listed;
} catch (const input_error& failure) {
  return unlisted_target(declared, failed_case(declared.as_one_case(), {failure.what()}));
}

// A benchmark that did not run is not started for this.
std::vector<listed_target> targets_after(const ctest_run& run, const build_tree& tree, const settings& given) {
  std::vector<listed_target> targets;
  for (const auto& declared : tree.targets) {
    if (auto cases = run.kept_cases(declared)) {
      targets.push_back({declared, std::move(*cases)});
    } else if (declared.kind == googletest_kind || declared.is_kernel_check()) {
      targets.push_back(list_in(tree, declared, given));
    } else {
      targets.push_back(unlisted_target(declared, {declared.as_one_case()}));
    }
  }
  return targets;
}

std::vector<judged> judge_stored(const build_tree& tree, const settings& given) {
  baseline_lookup baselines(given, tree.location);
  const next_commands commands(tree, given, baselines, own_executable());
  std::vector<judged> items;
  for (auto& measured : read_results({tree.location.results()}, given)) {
    const auto& owner = tree.target_named(measured.id.target + (measured.id.is_kernel() ? kernel_test : ""));
    commands.offer_baseline(items.emplace_back(baselines.judge(owner.baselines, std::move(measured))), owner);
    items.back().trace = trace_path(tree.location.results(), items.back());
  }
  return items;
}

}  // namespace

void begin_ctest_run(const build_tree& tree, const std::string& id) {
  const long ctest = getppid();
  if (std::any_of(tree.targets.begin(), tree.targets.end(), std::mem_fn(&target::needs_gpu)))
    hold_gpu_driver_for(ctest);
  ctest_run::begin(tree.location, id, ctest);
}

ctest_plan list_for_ctest(const build_tree& tree, const std::string& target, std::vector<double> shard_loads,
                          const settings& given) {
  const auto& declared = tree.target_named(target);
  const auto filter = filter_among(command_line_of(getppid()), tree.location.source());
  if (declared.kind != googletest_kind) return plan_for_whole(declared, std::move(shard_loads), filter);
  const auto listed = list_in(tree, declared, given);
  require_listed({listed});
  return plan_for_ctest(listed, given, std::move(shard_loads), filter);
}

std::optional<std::vector<case_verdicts>> run_ctest_test(const build_tree& tree, const ctest_request& asked,
                                                         const settings& given,
                                                         const std::function<void(const std::string&)>& show) {
  const auto& declared = tree.target_named(asked.target);
  const auto run = ctest_run::find(tree.location, asked.run);
  if (!run) ctest_run::require_none(tree.location);
  if (const auto earlier = run ? run->earlier_try_of(asked.name) : std::nullopt) {
    if (!earlier->has_ended || !earlier->failed_cases.empty()) return std::nullopt;
  }
  ctest_test_state state{asked.name, declared.name};
  if (run) run->note(state);
  const results_folder results(tree.location.results(), declared.name);
  results.note_start({asked.name, {declared.name, asked.name, {}, "", ""}});

  const auto listed = cases_of_test(tree, declared, asked, run, given);
  gate_options options{own_executable(), {run ? run->measured() : revision_at(tree.location.source())}, asked.name};
  options.processes.on_log = show;
  if (run && !asked.one_case.empty()) options.slice_cache = run->folder();
  std::vector<case_verdicts> answers;
  if (given.purpose != purpose::profile) {
    answers = gate(tree, listed, given, options).judge(listed.cases);
  } else if (!declared.is_kernel_check()) {
    supervisor(listed, given, options.processes).run({listed.cases, purpose::profile});
  }

  in_parallel(answers.size(), [&](std::size_t i) { results.replace(answers[i].name, answers[i].items); });
  bool replaced_the_note = false;
  for (const auto& answer : answers) {
    replaced_the_note |= answer.name == asked.name;
    if (answer.fails()) state.failed_cases.insert(answer.name);
  }
  if (!replaced_the_note) results.replace(asked.name, {});
  state.has_ended = true;
  if (run) run->note(state);
  return answers;
}

std::optional<ctest_summary> summarise_ctest_run(const build_tree& tree, const std::string& id, const settings& given) {
  const auto run = ctest_run::find(tree.location, id);
  if (!run) return std::nullopt;
  std::vector<judged> items;
  gate_report report;
  try {
    auto targets = std::async(std::launch::async, [&] { return targets_after(*run, tree, given); });
    items = judge_stored(tree, given);
    // Among the results too, so that checking a CI artifact finds them again.
    for (auto& orphan : judge_orphans(tree, targets.get(), items, given))
      write_result(tree.location.results(), items.emplace_back(std::move(orphan)));
    report = report_on(items, given, tree.baseline_folders());
  } catch (const input_error& failure) {
    report = report_on(std::move(items), given);
    report.problems.emplace_back(failure.what());
  }

  std::set<std::pair<std::string, std::string>> heard;
  for (const auto& test : run->tests()) {
    for (const auto& name : test.failed_cases) heard.emplace(test.target, name);
  }
  const bool any_unheard = std::any_of(report.results.begin(), report.results.end(), [&heard](const judged& item) {
    return item.verdict.fails && heard.count({item.result.id.target, item.result.test_case}) == 0;
  });
  const bool fails = any_unheard || !report.problems.empty();
  return ctest_summary{std::move(report), fails};
}

}  // namespace cugate::core

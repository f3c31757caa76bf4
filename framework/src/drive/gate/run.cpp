#include "drive/gate/run.hpp"

#include <algorithm>

#include "core/comparison/judge.hpp"
#include "drive/gate/check.hpp"
#include "drive/project/next_commands.hpp"
#include "drive/project/selection.hpp"
#include "drive/supervisor/run_pool.hpp"
#include "io/settings/axis_request.hpp"
#include "support/progress.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

std::vector<result> measure_for_table(const listed_target& target, const run_request& asked, const revision& measured,
                                      const settings& given) {
  progress working;
  std::size_t runs = 0;
  const auto cases = target.cases.size();
  const auto tell = [&](std::size_t finished) {
    working(formatted("{}: run {} of {}, {}", target.name, std::min<std::size_t>(runs + 1, asked.runs), asked.runs,
                      counted(cases, "test")),
            runs * cases + finished, asked.runs * cases);
  };
  supervisor processes(target, given, {measured, std::nullopt, tell});
  run_pool pool(processes, target.cases, false);
  auto pending = pool.names();
  for (; runs < asked.runs; ++runs) {
    pool.measure(pending);
    pending = pool.where(pending, any_measurement(has_runs));
  }
  if (asked.shows_counters)
    pool.diagnose(pool.where(pending, [](const case_result& one) { return one.wants_counters; }), purpose::count);
  return pool.results(pool.names());
}

// A baseline that cannot be read costs only the comparison.
judged beside_baseline(result measured, const target& owner, baseline_lookup& baselines) {
  if (owner.baselines.empty()) return judge_against(std::move(measured), {}, baselines.rules());
  auto item = baselines.judge(owner.baselines, measured);
  const auto* failure = item.result.failure();
  if (failure == nullptr || failure->code != error_code::unreadable_baseline) return item;
  measured.warnings.push_back({failure->why});
  return judge_against(std::move(measured), {}, baselines.rules());
}

}  // namespace

gate_report run_tests(const build_tree& tree, const run_request& asked, settings given) {
  given.policy.strict = false;
  auto timed = tree;
  timed.targets.erase(std::remove_if(timed.targets.begin(), timed.targets.end(), std::mem_fn(&target::is_kernel_check)),
                      timed.targets.end());
  auto targets = list_all(timed, given);
  choose_cases({&targets}, name_filter(asked.only));
  if (!has_any_case(targets)) throw input_error(formatted("no perf test in {} matches '{}'", tree.name(), asked.only));

  const auto measured = revision_at(tree.location.source());
  baseline_lookup baselines(given, tree.location);
  const next_commands commands(tree, given, baselines, own_executable());
  std::vector<judged> items;
  for (const auto& target : targets) {
    for (auto& one : measure_for_table(target, asked, measured, given)) {
      one.rerun = commands.rerun(target, one.test_case, "");
      auto& item = items.emplace_back(beside_baseline(std::move(one), target, baselines));
      if (!item.baseline) commands.offer_baseline(item, target);  // these results are in no folder to accept from
    }
  }
  auto report = report_on_part(std::move(items), given);
  if (!targets.front().axes.empty()) report.problems.emplace_back(taken_with_axes);
  return report;
}

}  // namespace cugate::core

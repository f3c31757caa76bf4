#include "ab.hpp"

#include <algorithm>
#include <utility>

#include "build_tree.hpp"
#include "comparison/judge.hpp"
#include "comparison/update.hpp"
#include "evidence/sources.hpp"
#include "progress.hpp"
#include "project/build_judge.hpp"
#include "publish.hpp"
#include "selection.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugate::cli {
namespace {

using core::formatted;
using results = std::vector<core::result>;
using verdicts = std::vector<core::judged>;

core::judged one_sided(core::result measured, const char* which, const core::policy& rules) {
  measured.state = core::skipped{formatted("{} is only in the {} build", measured.name, which)};
  return core::judge_against(std::move(measured), {}, rules);
}

// If either side of a test is broken, its other results say nothing.
verdicts errors_of(const results& base, const results& head, const core::policy& rules) {
  verdicts errors;
  for (const auto& measured : head) {
    if (measured.failure() != nullptr) errors.push_back(core::judge_against(measured, {}, rules));
  }
  for (auto measured : errors.empty() ? base : results{}) {
    // Both sides share the load of a busy card, but not evenly enough to compare.
    const bool busy = !measured.runs().empty() && core::entry_from(measured).cards.empty();
    if (measured.failure() == nullptr && !busy) continue;
    measured.state =
        core::failed{"in the base build: " + (busy ? "another process was using the GPU" : measured.failure()->why)};
    errors.push_back(core::judge_against(std::move(measured), {}, rules));
  }
  return errors;
}

verdicts judge_test(const results& base, const results& head, const core::policy& rules) {
  auto items = errors_of(base, head, rules);
  if (!items.empty()) return items;
  core::baseline_suite suite;
  for (const auto& measured : base) {
    if (measured.runs().empty()) continue;
    if (!measured.limit) suite.entries[measured.id] = core::entry_from(measured);
    const auto is_it = [&](const core::result& other) { return other.id == measured.id; };
    if (std::none_of(head.begin(), head.end(), is_it)) items.push_back(one_sided(measured, "base", rules));
  }
  for (const auto& measured : head) {
    const bool alone = !measured.runs().empty() && !measured.limit && suite.find(measured.id) == nullptr;
    items.push_back(alone ? one_sided(measured, "head", rules) : core::judge_against(measured, suite, rules));
  }
  return items;
}

// One target in both builds.
verdicts compare(core::evidence_pool base, core::evidence_pool head, bool needs_gpu, const core::policy& rules) {
  verdicts items;
  auto shared = head.tests();
  const auto in_base = base.tests();
  for (const auto& id : head.tests()) {
    if (in_base.count(id) == 0 && shared.erase(id) != 0)
      items.push_back(one_sided(core::result_for_test(head.test(id)), "head", rules));
  }
  for (const auto& id : in_base) {
    if (shared.count(id) == 0) items.push_back(one_sided(core::result_for_test(base.test(id)), "base", rules));
  }

  const auto judge = [&](const core::identity& id) {
    return judge_test(base.results_of(id), head.results_of(id), rules);
  };
  const auto tests_where = [&](core::test_set tests, const auto& holds) {
    for (auto at = tests.begin(); at != tests.end();) {
      const auto so_far = judge(*at);
      at = std::any_of(so_far.begin(), so_far.end(), holds) ? std::next(at) : tests.erase(at);
    }
    return tests;
  };
  progress working;
  auto pending = shared;
  std::size_t done = 0;
  core::gather({&base, &head}, 0, [&](std::size_t runs) {
    if (runs > 0) {
      pending = tests_where(pending, [&](const core::judged& item) {
        return item.verdict.comparison &&
               (runs < core::confirming_runs || core::wants_another_run(item.verdict, runs, rules));
      });
    }
    // Each of them needs at least this round, and all of those that confirm.
    const auto left = pending.size() * (std::max(runs + 2, core::confirming_runs) - runs);
    working(formatted("up to run {}, {}", runs + 2, core::counted(pending.size(), "test")), done, done + left);
    done += pending.size() * 2;
    return pending;
  });
  const auto to_diagnose = tests_where(needs_gpu ? shared : core::test_set{}, [](const core::judged& item) {
    return item.verdict.kind == core::outcome::regressed || item.verdict.kind == core::outcome::inconclusive;
  });
  base.diagnose(to_diagnose, false);
  head.diagnose(to_diagnose, true);

  for (const auto& id : shared) {
    for (auto& item : judge(id)) items.push_back(std::move(item));
  }
  return items;
}

std::string rerun_command(const ab_options& options, core::settings given, const std::string& test) {
  using core::shell_word;
  const auto tolerance = std::exchange(given.policy.tolerance, {});
  return formatted("{}cugate ab --base {} --head {}{}{}{}{}", given.as_command_prefix(), shell_word(options.base),
                   shell_word(options.head), core::config_option(options.config),
                   tolerance == core::tolerance{} ? "" : " --tolerance " + core::tolerance_text(tolerance),
                   options.gate_advisory ? " --gate-advisory" : "", core::only_test_option(test));
}

}  // namespace

int ab(const ab_options& options, const core::settings& read) {
  auto given = with_tolerance(read, options.tolerance);
  given.policy.evidence = core::evidence::interleaved;
  given.policy.gate_advisory = options.gate_advisory;
  const name_filter wanted(options.only);
  const auto base = read_current_build({options.base, options.config}, given);
  const auto head = read_current_build({options.head, options.config}, given);

  std::map<std::string, bool> needs_gpu;  // by target
  for (const auto* tree : {&base, &head}) {
    for (const auto& target : tree->targets) needs_gpu[target.target] = target.needs_gpu;
  }
  const auto pool_of = [&](const build_tree& tree, const std::string& name) -> core::evidence_pool {
    for (const auto& target : tree.targets) {
      if (target.target != name) continue;
      core::worker_options how;
      how.folder = tree.location.source();
      how.measured = core::revision_at(how.folder);
      return {core::source_of(target, given, how), tests_matching(target, wanted)};
    }
    return {nullptr, {}};
  };

  core::gate_report report;
  report.strict = given.policy.strict;
  for (const auto& [name, on_gpu] : needs_gpu) {
    for (auto& item : compare(pool_of(base, name), pool_of(head, name), on_gpu, given.policy)) {
      item.result.rerun = rerun_command(options, given, item.result.test_case);
      report.results.push_back(std::move(item));
    }
  }
  if (report.results.empty() && !options.only.empty())
    throw core::input_error(formatted("no perf test matches '{}'", options.only));
  core::require_a_comparison(report);
  return publish(report, options.output);
}

}  // namespace cugate::cli

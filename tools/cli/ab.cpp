#include <algorithm>
#include <random>

#include "build_tree.hpp"
#include "commands.hpp"
#include "comparison/judge.hpp"
#include "comparison/update.hpp"
#include "formats/inputs.hpp"
#include "progress.hpp"
#include "publish.hpp"
#include "selection.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "workers/build_judge.hpp"
#include "workers/worker.hpp"

namespace cugate::cli {
namespace {

using core::formatted;
using results = std::vector<core::result>;

// One build's half of the comparison of one target.
struct side {
  std::string executable;
  std::string source;
  std::map<core::identity, core::test_case> tests;
  core::result_set gathered;

  results run(const std::set<core::identity>& ids, core::worker_task task) const {
    core::worker_job job{{executable}, {}, task, source};
    for (const auto& id : ids) job.tests.push_back(tests.at(id));
    return task == core::worker_task::measure ? core::run_in_company(job) : core::run_worker(job);
  }

  void measure(const std::set<core::identity>& ids) {
    for (auto& measured : run(ids, core::worker_task::measure)) gathered.add(std::move(measured));
  }

  results so_far() const { return core::result_set(gathered).take(); }
};

struct target_pair {
  side base;
  side head;
  bool needs_gpu = false;
};

core::judged one_sided(core::result measured, const char* which, const core::policy& rules) {
  measured.runs.clear();
  measured.skipped = formatted("{} is only in {}", measured.name, which);
  return core::judge_against(std::move(measured), {}, rules);
}

std::vector<core::judged> judge_sides(const results& base, results head, const core::policy& rules,
                                      bool gate_advisory) {
  std::vector<core::judged> items;
  std::set<core::identity> broken;  // tests, whose other results then say nothing
  const auto add_error = [&](const core::result& measured) {
    broken.insert(measured.id.test_case());
    items.push_back(core::judge_against(measured, {}, rules));
  };
  std::set<core::identity> in_head;
  for (const auto& measured : head) {
    in_head.insert(measured.id);
    if (!measured.error.empty()) add_error(measured);
  }
  const auto broken_in_head = broken;
  for (auto measured : base) {
    // Both sides share the load of a busy card, but not evenly enough to compare.
    const bool busy = !measured.runs.empty() && core::entry_from(measured).cards.empty();
    if ((measured.error.empty() && !busy) || broken_in_head.count(measured.id.test_case()) != 0) continue;
    measured.error = formatted("in the base build: {}", busy ? "another process was using the GPU" : measured.error);
    add_error(measured);
  }

  core::baseline_suite suite;
  for (const auto& measured : base) {
    if (measured.runs.empty() || broken.count(measured.id.test_case()) != 0) continue;
    if (measured.limit.empty()) suite.entries[measured.id] = core::entry_from(measured);
    if (in_head.count(measured.id) == 0) items.push_back(one_sided(measured, "the base build", rules));
  }
  for (auto& measured : head) {
    if (broken.count(measured.id.test_case()) != 0) continue;
    if (gate_advisory) measured.assertion.advisory.reset();
    const bool alone = !measured.runs.empty() && measured.limit.empty() && suite.find(measured.id) == nullptr;
    items.push_back(alone ? one_sided(measured, "the head build", rules) : core::judge_against(measured, suite, rules));
  }
  return items;
}

template <class Predicate>
std::set<core::identity> tests_where(const std::vector<core::judged>& items, Predicate holds) {
  std::set<core::identity> tests;
  for (const auto& item : items) {
    if (holds(item)) tests.insert(item.result.id.test_case());
  }
  return tests;
}

std::vector<core::judged> compare(target_pair& pair, std::set<core::identity> pending, const core::policy& rules,
                                  bool gate_advisory) {
  std::mt19937 random(std::random_device{}());
  progress working;
  std::vector<core::judged> items;
  for (std::size_t runs = 2; runs <= core::most_runs && !pending.empty(); runs += 2) {
    // ABBA or BAAB: each side goes first equally often, and a steady drift cancels within the block.
    const bool base_first = random() % 2 == 0;
    for (const bool is_base : {base_first, !base_first, !base_first, base_first}) {
      working(formatted("{}: up to run {}, {}", pending.begin()->target, runs, core::counted(pending.size(), "test")));
      (is_base ? pair.base : pair.head).measure(pending);
    }
    items = judge_sides(pair.base.so_far(), pair.head.so_far(), rules, gate_advisory);
    pending = tests_where(items, [&](const core::judged& item) {
      return item.verdict.comparison &&
             (runs < core::confirming_runs || core::wants_another_run(item.verdict, runs, rules));
    });
  }

  const auto slower =
      tests_where(items, [](const core::judged& it) { return it.verdict.kind == core::outcome::regressed; });
  if (slower.empty() || !pair.needs_gpu) return items;
  const auto diagnosed = [&slower](const side& build) {
    auto measured = build.so_far();
    core::attach_diagnoses(measured, build.run(slower, core::worker_task::diagnose));
    return measured;
  };
  return judge_sides(diagnosed(pair.base), diagnosed(pair.head), rules, gate_advisory);
}

std::string rerun_command(const ab_options& options, const std::string& test) {
  using core::shell_word;
  return formatted("cugate ab --base {} --head {}{}{}{}{}", shell_word(options.base), shell_word(options.head),
                   core::config_option(options.config),
                   options.tolerance.empty() ? "" : " --tolerance " + shell_word(options.tolerance),
                   options.gate_advisory ? " --gate-advisory" : "", core::only_test_option(test));
}

}  // namespace

int ab(const ab_options& options) {
  auto rules = policy_with(options.tolerance);
  rules.interleaved = true;
  const name_filter wanted(options.only);
  std::map<std::string, target_pair> pairs;
  for (const bool is_base : {true, false}) {
    for (const auto& target : read_build({is_base ? options.base : options.head, options.config}).targets) {
      auto& pair = pairs[target.target];
      auto& build = is_base ? pair.base : pair.head;
      pair.needs_gpu = target.needs_gpu;
      build.executable = target.executable;
      build.source = target.source;
      for (const auto& test : target.tests) {
        if (wanted(test.name)) build.tests[test.id] = test;
      }
    }
  }

  core::gate_report report;
  report.strict = rules.strict;
  for (auto& named : pairs) {
    auto& pair = named.second;
    std::set<core::identity> shared;
    for (const auto& [id, test] : pair.base.tests) {
      if (pair.head.tests.count(id) != 0) {
        shared.insert(id);
      } else {
        report.results.push_back(one_sided(core::result_for_test(test), "the base build", rules));
      }
    }
    for (const auto& [id, test] : pair.head.tests) {
      if (shared.count(id) == 0)
        report.results.push_back(one_sided(core::result_for_test(test), "the head build", rules));
    }
    for (auto& item : compare(pair, shared, rules, options.gate_advisory)) report.results.push_back(std::move(item));
  }
  if (report.results.empty() && !options.only.empty()) {
    throw core::input_error(formatted("no perf test matches '{}'", options.only));
  }
  for (auto& item : report.results) item.result.rerun = rerun_command(options, item.result.test_case);
  core::require_a_comparison(report);
  return publish(report, options.output);
}

}  // namespace cugate::cli

#include "runner/case_judge.hpp"

#include <algorithm>

#include "backend/gpu_services.hpp"
#include "comparison/causes.hpp"
#include "comparison/judge.hpp"
#include "evidence/worker.hpp"
#include "support/cpu.hpp"
#include "support/errors.hpp"

namespace cugate::core {

case_judge::case_judge(const session& tests, std::vector<std::string> program, std::optional<fs::path> slice_cache)
    : tests_(tests),
      program_(std::move(program)),
      baselines_(tests.tree.of(tests.target.baselines)),
      judge_(tests.given, tests.tree.of(tests.target.tool), tests.tree, tests.target.config, std::move(slice_cache)) {}

evidence_pool case_judge::pool_for(const test_case& test) const {
  return {std::make_unique<worker_source>(tests_.given, program_), {test}};
}

std::vector<judged> case_judge::judge(const case_record& record, registered measured) {
  auto& results = measured.results;
  // Load cannot make a run pass, so the check is saved for runs that do not.
  const auto passes = [this](const result& one) { return judge_one(one).verdict.kind == outcome::pass; };
  if (!std::all_of(results.begin(), results.end(), passes)) tests_.check_load(results);
  auto pool = pool_for(record.test());
  pool.add(record.test().id, std::move(results));
  return confirm(pool, record.whole(), measured.wants_counters);
}

std::vector<judged> case_judge::judge_apart(const case_record& record) {
  auto first = pool_for(record.test());
  first.measure(first.tests());
  const auto& answer = first.results_of(record.test().id).front();
  if (!answer.id.label.empty()) return confirm(first, record.whole(), false);
  auto none = pool_for(record.test());
  const bool is_ordinary_test = answer.skip() != nullptr && answer.skip()->why == no_assertion;
  return confirm(none, is_ordinary_test ? record.whole() : answer, false);
}

std::vector<judged> case_judge::confirm(evidence_pool& pool, const result& whole, bool wants_counters) {
  std::vector<judged> items;
  const auto tests_if_any = [&](const auto& wants) {
    items.clear();
    for (const auto& one : pool.results_of(whole.id)) items.push_back(judge_one(one));
    return std::any_of(items.begin(), items.end(), wants) ? pool.tests() : test_set{};
  };
  // Counting costs as much as three runs, and often saves the rest.
  constexpr std::size_t runs_before_counting = 3;
  bool diagnosed = false;
  const auto diagnose_if = [&](const auto& wants) {
    const auto tests = diagnosed ? test_set{} : tests_if_any(wants);
    pool.diagnose(tests, true);
    diagnosed |= !tests.empty();
  };
  gather({&pool}, 1, [&](std::size_t runs) {
    if (runs == runs_before_counting)
      diagnose_if(
          [](const judged& item) { return item.verdict.kind == outcome::inconclusive && wants_diagnosis(item); });
    return tests_if_any([&](const judged& item) { return wants_another_run(item.verdict, runs, rules()); });
  });
  diagnose_if(
      [&](const judged& item) { return wants_diagnosis(item) || (wants_counters && !item.result.runs().empty()); });
  tests_if_any([](const judged&) { return false; });

  if (whole.failure() == nullptr) add_missing(items, whole);
  if (items.empty() && !std::holds_alternative<measured>(whole.state)) items.push_back(judge_one(whole));
  return items;
}

void case_judge::add_missing(std::vector<judged>& items, const result& whole) try {
  const auto why_missing = [&](const baseline_entry& entry) -> std::optional<std::string> {
    const auto is_it = [&entry](const judged& item) { return item.result.id == entry.id; };
    if (!entry.id.same_test_case(whole.id) || std::any_of(items.begin(), items.end(), is_it)) return std::nullopt;
    if (whole.skip() != nullptr) return "it has a baseline, but its test was skipped: " + whole.skip()->why;
    return "it has a baseline, but its test no longer measures it; remove that with cugate prune --only";
  };
  std::vector<std::string> models = {cpu_model()};
  if (tests_.target.gpu != nullptr) models.push_back(tests_.target.gpu->model());
  for (const auto& model : models) {
    const auto& suite = judge_.suite_for(baselines_, tests_.given.device_class(model), whole.id);
    for (auto& item : judge_missing(suite, rules(), why_missing)) {
      item.result.test_case = whole.test_case;
      item.result.file = whole.file;
      item.result.line = whole.line;
      items.push_back(std::move(item));
    }
  }
} catch (const input_error& failure) {
  const auto says_so = [&](const judged& item) { return item.verdict.reason == failure.what(); };
  if (std::any_of(items.begin(), items.end(), says_so)) return;
  auto broken = whole;
  broken.state = failed{failure.what()};
  items.push_back(judge_one(broken));
}

}  // namespace cugate::core

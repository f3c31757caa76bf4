#include "runner/case_judge.hpp"

#include <algorithm>

#include "backend/gpu_services.hpp"
#include "comparison/judge.hpp"

namespace cugate::core {

case_judge::case_judge(const session& tests, std::vector<std::string> program, std::optional<fs::path> slice_cache)
    : test_judge(
          tests.given,
          {tests.given, tests.tree.of(tests.target.tool), tests.tree, tests.target.config, std::move(slice_cache)},
          tests.tree.of(tests.target.baselines)),
      tests_(tests),
      program_(std::move(program)) {}

std::vector<judged> case_judge::judge(const case_record& record, registered measured) {
  auto& results = measured.results;
  // Load cannot make a run pass, so the check is saved for runs that do not.
  const auto passes = [this](const result& one) { return judge_one(one).verdict.kind == outcome::pass; };
  if (!std::all_of(results.begin(), results.end(), passes)) tests_.check_load(results);
  for (auto& one : results) one.wants_counters = measured.wants_counters;
  auto pool = pool_for({record.test()}, {});
  pool.add(record.test().id, std::move(results));
  confirm(pool, pool.tests());
  return complete(verdicts(pool, record.test().id), record.whole());
}

bool case_judge::is_in_doubt(const std::vector<result>& results) {
  return std::any_of(results.begin(), results.end(), [this](const result& one) {
    return !one.runs().empty() && wants_another_run(judge_one(one).verdict, 1, rules());
  });
}

std::unique_ptr<run_source> case_judge::source(worker_options options) const {
  options.measured = tests_.measured();
  return std::make_unique<worker_source>(tests_.given, program_, std::move(options));
}

// A group's own process has not started CUDA, which takes long, and does so only if no result names the GPU.
std::optional<std::string> case_judge::gpu_device(const std::optional<std::string>& named) const {
  auto* const gpu = tests_.target.gpu;
  if (gpu == nullptr) return std::nullopt;
  const bool must_ask = !tests_.given.group || (!named && !gpu->unavailable());
  return must_ask ? tests_.given.device_class(gpu->model()) : named;
}

}  // namespace cugate::core

#include "gtest/test_gate.hpp"

#include <algorithm>

#include "comparison/judge.hpp"
#include "gtest/confirmation.hpp"
#include "gtest/gpu_services.hpp"
#include "support/cpu.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "workers/worker.hpp"

namespace cugate::core {

test_gate::test_gate(const detail::target_info& target, std::vector<std::string> program)
    : target_(target), program_(std::move(program)), judge_(target.tool, target.build, target.config) {}

void test_gate::check_load(std::vector<result>& results) const {
  const auto measured_on_gpu = [](const result& one) { return is_on_gpu(one) && !one.runs.empty(); };
  if (target_.gpu == nullptr || std::none_of(results.begin(), results.end(), measured_on_gpu) ||
      !target_.gpu->is_busy())
    return;
  for (auto& measured : results) {
    if (measured_on_gpu(measured)) measured.runs.front().busy = true;
  }
}

void test_gate::diagnose(const test_case& test, std::vector<judged>& items, bool wants_counters) {
  const auto needs_it = [wants_counters](const judged& item) {
    // What may be accepted needs its kernels listed too, for the failures of the future.
    const bool moved = item.verdict.fails || (item.verdict.gating && item.verdict.kind == outcome::improved);
    return is_on_gpu(item.result) && item.verdict.kind != outcome::error && !item.result.runs.empty() &&
           (wants_counters || moved || item.result.runs.size() == most_runs);
  };
  if (std::none_of(items.begin(), items.end(), needs_it)) return;
  std::vector<result> results;
  results.reserve(items.size());
  for (auto& item : items) results.push_back(std::move(item.result));
  attach_diagnoses(results, run_worker({program_, {test}, worker_task::diagnose, {}}));
  std::transform(results.begin(), results.end(), items.begin(), [this](const result& one) { return judge_one(one); });
}

void test_gate::add_unmeasured(std::vector<judged>& items, const result& whole) try {
  std::vector<std::string> devices = {cpu_device()};
  if (target_.gpu != nullptr) devices.push_back(target_.gpu->device());
  for (const auto& device : devices) {
    for (const auto& [id, entry] : judge_.suite_for(target_.baselines, device, whole.id).entries) {
      const auto is_it = [&, &wanted = id](const judged& item) { return item.result.id == wanted; };
      if (!id.same_test_case(whole.id) || std::any_of(items.begin(), items.end(), is_it)) continue;
      auto missing = unmeasured_result(
          entry, device,
          whole.skipped.empty()
              ? "it has a baseline, but its test no longer measures it; remove that with cugate prune --only"
              : formatted("it has a baseline, but its test was skipped: {}", whole.skipped));
      missing.test_case = whole.test_case;
      missing.file = whole.file;
      missing.line = whole.line;
      items.push_back(judge_one(missing));
    }
  }
} catch (const input_error& failure) {
  const auto says_so = [&](const judged& item) { return item.result.error == failure.what(); };
  if (std::any_of(items.begin(), items.end(), says_so)) return;
  auto broken = whole;
  broken.error = failure.what();
  items.push_back(judge_one(broken));
}

std::vector<judged> test_gate::judge_test(const test_case& test, registered measured, const result& whole) {
  auto& results = measured.results;
  const auto judge_it = [this](const result& one) { return judge_one(one); };
  // Load cannot make a run pass, so the check is saved for runs that do not.
  const auto passes = [this](const result& one) { return judge_one(one).verdict.kind == outcome::pass; };
  if (!std::all_of(results.begin(), results.end(), passes)) check_load(results);

  auto items = confirm(std::move(results), rules(), judge_it, [&] {
    return run_worker({program_, {test}, worker_task::measure, {}});
  });
  diagnose(test, items, measured.wants_counters);
  if (whole.error.empty()) add_unmeasured(items, whole);
  if (items.empty() && (!whole.error.empty() || !whole.skipped.empty())) items.push_back(judge_one(whole));
  return items;
}

std::vector<judged> unjudged(std::vector<result> results, const result& whole) {
  if (results.empty()) {
    results.push_back(whole);
    if (whole.error.empty() && whole.skipped.empty())
      results.back().skipped = formatted("{} has no cugate assertion", whole.name);
  }
  std::vector<judged> items;
  items.reserve(results.size());
  for (auto& series : results) items.push_back(judge_against(std::move(series), {}, {}));
  return items;
}

}  // namespace cugate::core

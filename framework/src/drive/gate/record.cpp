#include "drive/gate/record.hpp"

#include <algorithm>
#include <future>
#include <mutex>

#include "drive/gate/recorder.hpp"
#include "drive/project/kernel_targets.hpp"
#include "drive/project/selection.hpp"
#include "drive/project/work_split.hpp"
#include "support/progress.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

using results_by_folder = std::map<fs::path, std::vector<result>>;

// Each test stays on one card, so its baseline is as it would be with one GPU.
std::vector<std::vector<test_case>> share_for_each_gpu(const listed_target& listed, const settings& given) {
  if (!listed.needs_gpu || listed.unlisted || given.gpus == 1) return {listed.cases};
  target sharing_processes = listed;
  sharing_processes.group = grouping::target;
  std::vector<double> loads(given.gpus);
  return split_by_cost(listed.cases, case_costs(sharing_processes), loads);
}

void require_one_model(const std::vector<result>& results, const settings& given) {
  std::set<std::string> models;
  for (const auto& one : results) {
    if (one.is_on_gpu() && !one.id.is_kernel() && !one.device.empty()) models.insert(one.device);
  }
  if (given.gpus == 1 || models.size() < 2) return;
  throw input_error(formatted(
      "CUGATE_GPUS would leave each of {} with only some baselines; choose one model with CUDA_VISIBLE_DEVICES",
      join({models.begin(), models.end()}, " and ")));
}

std::vector<result> kernels_to_record(const build_tree& tree, const target& checked, bool local) {
  auto kernels = kernels_of(tree, checked, local, false);
  if (!local) return kernels;
  const baseline_store checked_in(checked.baselines);
  baseline_store in_tree(tree.location.local_baselines());
  const auto is_left_alone = [&](const result& kernel) {
    return !has_runs(kernel) ||  // the gate, which comes next, says why
           checked_in.knows(kernel.device) || in_tree.suite(kernel.device, kernel.id).find(kernel.id) != nullptr;
  };
  kernels.erase(std::remove_if(kernels.begin(), kernels.end(), is_left_alone), kernels.end());
  return kernels;
}

// If a signal is waiting at the end, it has returned only the tests that were finished.
std::vector<result> runs_to_record(const build_tree& tree, const listed_target& target, const record_request& asked,
                                   const settings& given, const baseline_recorder::listener& tell) {
  const auto measured = revision_at(tree.location.source());
  const auto shares = share_for_each_gpu(target, given);
  const bool is_split = shares.size() > 1;
  std::vector<std::future<std::vector<result>>> running;
  running.reserve(shares.size());
  for (std::size_t gpu = 0; gpu < shares.size(); ++gpu) {
    running.push_back(std::async(is_split ? std::launch::async : std::launch::deferred, [&, gpu] {
      return baseline_recorder(target, tree.location, asked, given, tell)
          .measure(shares[gpu], {measured, is_split ? std::optional(gpu) : std::nullopt});
    }));
  }
  std::vector<result> results;
  for (auto& share : running) {
    for (auto& item : share.get()) {
      // Or else a GPU that is not there would leave its share unrecorded, with the others making it a success.
      if (const auto* skip = item.skip(); is_split && skip != nullptr && skip->required)
        item.state = failed{formatted("on one of the {} GPUs of CUGATE_GPUS: {}", shares.size(), skip->why)};
      results.push_back(std::move(item));
    }
  }
  return results;
}

results_by_folder measure_all(const build_tree& tree, const std::vector<listed_target>& targets,
                              const record_request& asked, const settings& given) {
  std::size_t runs_wanted = 0, runs_over = 0;
  for (const auto& target : targets) runs_wanted += target.is_kernel_check() ? 0 : target.cases.size() * asked.runs;
  progress working;
  std::mutex one_at_a_time;
  const auto tell = [&](const std::string& state, std::size_t runs) {
    const std::lock_guard lock(one_at_a_time);
    working(state, runs_over += runs, runs_wanted);
  };
  results_by_folder by_folder;
  for (const auto& target : targets) {
    if (target.cases.empty() || deferred_signals::is_pending()) continue;
    auto results = target.is_kernel_check() ? kernels_to_record(tree, target, asked.local)
                                            : runs_to_record(tree, target, asked, given, tell);
    if (deferred_signals::is_pending() && (results.empty() || target.is_kernel_check())) continue;
    if (asked.local && results.empty()) continue;
    auto& of_its_folder = by_folder[asked.local ? tree.location.local_baselines() : target.baselines];
    std::move(results.begin(), results.end(), std::back_inserter(of_its_folder));
  }
  return by_folder;
}

}  // namespace

bool recording::succeeded() const {
  return !was_interrupted && std::all_of(writes.begin(), writes.end(), std::mem_fn(&write_report::succeeded));
}

recording record(const build_tree& tree, const record_request& asked, const settings& given,
                 const std::function<void(const recording&)>& tell) {
  auto targets = list_all(tree, given);
  choose_cases({&targets}, name_filter(asked.only));
  if (!has_any_case(targets)) {
    const auto place = tree.is_bare ? tree.targets.front().name : display_path(tree.location.build());
    throw input_error(formatted("no perf test in {} matches '{}'", place, asked.only));
  }
  return record_cases(tree, targets, !asked.only.empty(), asked, given, tell);
}

recording record_cases(const build_tree& tree, const std::vector<listed_target>& targets, bool are_chosen,
                       const record_request& asked, const settings& given,
                       const std::function<void(const recording&)>& tell) {
  std::optional<deferred_signals> until_written(std::in_place);
  const auto by_folder = measure_all(tree, targets, asked, given);
  recording done;
  done.was_interrupted = deferred_signals::is_pending();
  if (!done.was_interrupted) until_written.reset();

  for (const auto& item : by_folder) require_one_model(item.second, given);
  for (const auto& [folder, results] : by_folder) {
    for (const auto& one : asked.local ? results : std::vector<result>{}) done.local_devices.insert(one.device);
    done.writes.push_back(write_baselines(results, folder, asked.write, are_chosen, given.policy));
  }
  tell(done);
  return done;
}

}  // namespace cugate::core

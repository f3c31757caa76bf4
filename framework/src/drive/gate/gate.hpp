// Cases to verdicts, with the processes that this takes. CTest, `check` and an executable that is run by hand all come
// here.
#pragma once

#include <string>
#include <vector>

#include "core/model/case_verdicts.hpp"
#include "drive/gate/confirmation.hpp"
#include "drive/gate/edited_lines.hpp"
#include "drive/project/next_commands.hpp"

namespace cugate::core {

struct gate_options {
  fs::path tool;
  supervisor_options processes{};
  std::string ctest_name{};
  std::optional<fs::path> slice_cache{};
};

/// For the cases of one target.
class gate {
 public:
  /// `tree`, `target` and `given` must outlive it.
  gate(const build_tree& tree, const listed_target& target, const settings& given, gate_options options);

  /// The answers are in the order of the cases.
  ///
  /// 1. One process runs them all. A pass stands, and so do an error and the run of a case with no baseline.
  /// 2. Unless a trace clears them or leaves them open for their card, the others start afresh, without that run and
  /// without the neighbours that passed, and share each process.
  /// 3. Those that then fail may still have disturbed each other, so they are tried alone.
  std::vector<case_verdicts> judge(const std::vector<test_case>& cases);
  /// From the second step on, for cases whose first run was doubtful.
  std::vector<case_verdicts> judge_afresh(const std::vector<test_case>& cases);
  /// For a case that has run in our own process. If others ran there too and it is doubtful, there is no answer.
  std::optional<case_verdicts> judge_own_run(case_result taken, bool among_others);

 private:
  using ended_cases = std::map<std::string, case_result>;

  std::vector<judged> verdicts_on(const case_result& so_far);
  bool put_off(const std::string& name, const std::vector<judged>& items);
  void settle(run_pool& pool, const name_set& cases, std::size_t fewest_runs, ended_cases& ended);
  void settle_afresh(const std::vector<test_case>& cases, const std::vector<case_result>& traces, ended_cases& ended);
  void try_failures_alone(const std::vector<test_case>& cases, ended_cases& ended);
  case_verdicts conclude(const case_result& ended, std::vector<judged> items);
  void add_missing(std::vector<judged>& items, const case_result& ended);
  case_result read_kernels() const;

  const build_tree& tree_;
  const listed_target& target_;
  const settings& given_;
  gate_options options_;
  baseline_lookup baselines_;
  next_commands commands_;
  supervisor processes_;
  verdicts_of_case judge_ = [this](const case_result& so_far) { return verdicts_on(so_far); };
  edit_finder edits_{tree_.location.source()};
  name_set were_beyond_tolerance_;  // of the cases that were put off; one fresh run can clear the others
};

}  // namespace cugate::core

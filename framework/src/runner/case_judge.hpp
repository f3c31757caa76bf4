#pragma once

#include <string>
#include <vector>

#include "evidence/worker.hpp"
#include "project/build_judge.hpp"
#include "runner/session.hpp"

namespace cugate::core {

/// For putting tests in order. One that was not compared comes below all that were.
double worst_change(const std::vector<judged>& items);

/// Turns tests into verdicts, with the further processes that this takes.
class case_judge {
 public:
  /// `program` is the command line that starts this executable again.
  case_judge(const session& tests, std::vector<std::string> program, std::optional<fs::path> slice_cache);

  const policy& rules() const { return judge_.rules(); }

  /// For a test that has run in this process.
  std::vector<judged> judge(const case_record& record, registered measured);

  // The steps of that, for tests that run only in other processes.
  evidence_pool pool_for(const std::vector<test_case>& tests, worker_options options) const;
  /// The verdicts on what the pool holds so far.
  std::vector<judged> verdicts(const evidence_pool& pool, const identity& test);
  /// For tests that have had one run, and are to have at least `fewest_runs`. All that want another share its process.
  void confirm(evidence_pool& pool, const test_set& tests, std::size_t fewest_runs = 1);
  /// Adds verdicts for what the test should have measured, and for `whole` if nothing else says how it ended.
  std::vector<judged> complete(std::vector<judged> items, const result& whole);

 private:
  judged judge_one(const result& measured) { return judge_(baselines_, measured); }
  void diagnose(evidence_pool& pool, const test_set& tests);
  std::vector<std::string> devices();
  void add_missing(std::vector<judged>& items, const result& whole);

  const session& tests_;
  std::vector<std::string> program_;
  fs::path baselines_;
  build_judge judge_;
  std::optional<std::string> gpu_;  // the device of the results, once one has named it
};

}  // namespace cugate::core

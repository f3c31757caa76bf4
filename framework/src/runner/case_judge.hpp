#pragma once

#include <string>
#include <vector>

#include "evidence/loop.hpp"
#include "project/build_judge.hpp"
#include "runner/session.hpp"

namespace cugate::core {

/// Turns one test into verdicts, with the further processes that this takes.
class case_judge {
 public:
  /// `program` is the command line that starts this executable again.
  case_judge(const session& tests, std::vector<std::string> program, std::optional<fs::path> slice_cache);

  const policy& rules() const { return judge_.rules(); }

  /// For a test that has run in this process.
  std::vector<judged> judge(const case_record& record, registered measured);
  /// For one that runs only in other processes.
  std::vector<judged> judge_apart(const case_record& record);

 private:
  judged judge_one(const result& measured) { return judge_(baselines_, measured); }
  evidence_pool pool_for(const test_case& test) const;
  std::vector<judged> confirm(evidence_pool& pool, const result& whole, bool wants_counters);
  void add_missing(std::vector<judged>& items, const result& whole);

  const session& tests_;
  std::vector<std::string> program_;
  fs::path baselines_;
  build_judge judge_;
};

}  // namespace cugate::core

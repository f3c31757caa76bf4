#pragma once

#include <cugate/detail/runner.hpp>
#include <string>
#include <vector>

#include "api/registry.hpp"
#include "model/inventory.hpp"
#include "model/verdict.hpp"
#include "workers/build_judge.hpp"

namespace cugate::core {

/// Turns what one test measured into verdicts, with the further processes that this takes.
class test_gate {
 public:
  test_gate(const detail::target_info& target, std::vector<std::string> program);

  const policy& rules() const { return judge_.rules(); }
  /// `whole` stands for the test itself, and has the error or the reason for a skip, if there is one.
  std::vector<judged> judge_test(const test_case& test, registered measured, const result& whole);
  /// Notes on GPU runs that another process is using the device, if one is.
  void check_load(std::vector<result>& results) const;

 private:
  judged judge_one(const result& measured) { return judge_(target_.baselines, measured); }
  void diagnose(const test_case& test, std::vector<judged>& items, bool wants_counters);
  void add_unmeasured(std::vector<judged>& items, const result& whole);

  const detail::target_info& target_;
  std::vector<std::string> program_;
  build_judge judge_;
};

/// What a worker stores, since it leaves judging to its parent. A test that measures nothing still answers, so that it
/// is not taken for lost.
std::vector<judged> unjudged(std::vector<result> results, const result& whole);

}  // namespace cugate::core

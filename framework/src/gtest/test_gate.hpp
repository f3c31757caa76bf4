#pragma once

#include <cugate/detail/runner.hpp>
#include <map>
#include <string>
#include <vector>

#include "comparison/policy.hpp"
#include "formats/baseline_file.hpp"
#include "gtest/registry.hpp"
#include "model/inventory.hpp"
#include "model/verdict.hpp"

namespace cugate::core {

/// Turns what one test measured into verdicts, with the further processes that this takes.
class test_gate {
 public:
  test_gate(const detail::target_info& target, std::vector<std::string> program, fs::path results);

  const policy& rules() const { return rules_; }
  /// `whole` stands for the test itself, and has the error or the reason for a skip, if there is one.
  std::vector<judged> judge_test(const test_case& test, registered measured, const result& whole);
  /// Notes on GPU runs that another process is using the device, if one is.
  void check_load(std::vector<result>& results) const;

 private:
  fs::path folder_for(const std::string& device) const;
  const baseline_suite& suite_for(const std::string& device, const identity& id);
  judged judge_one(const result& measured);
  void diagnose(const test_case& test, std::vector<judged>& items, bool wants_counters);
  void add_unmeasured(std::vector<judged>& items, const result& whole);

  const detail::target_info& target_;
  std::vector<std::string> program_;
  fs::path results_;
  policy rules_;
  std::map<fs::path, baseline_store> stores_;
};

}  // namespace cugate::core

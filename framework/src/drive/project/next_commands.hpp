// The commands that a verdict suggests.
#pragma once

#include <string>

#include "core/model/verdict.hpp"
#include "drive/project/baseline_lookup.hpp"
#include "drive/project/build_tree.hpp"

namespace cugate::core {

class next_commands {
 public:
  /// `tree`, `given` and `baselines` must outlive it.
  next_commands(const build_tree& tree, const settings& given, baseline_lookup& baselines, const fs::path& tool);

  /// The one that runs a case again. `ctest_name` is its CTest test, where that differs from the case's own name.
  std::string rerun(const target& owner, const std::string& test_case, const std::string& ctest_name) const;
  /// Sets the one that would make `item` its baseline, where that makes sense.
  void offer_baseline(judged& item, const target& owner) const;

 private:
  std::string bare_command(const char* verb, const std::string& options) const;

  const build_tree& tree_;
  const settings& given_;
  baseline_lookup& baselines_;
  std::string tool_;  // with the variables that make it judge as this run does
};

/// " --benchmark sort --format google", then the options `more`, then the command.
std::string benchmark_options_of(const target& bare, const std::string& more);
/// " -C Release", or nothing.
std::string config_option(const std::string& config);
/// " -R '^Sort\.Keys$'"
std::string only_test_option(const std::string& test);

}  // namespace cugate::core

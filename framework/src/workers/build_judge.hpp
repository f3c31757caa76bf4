#pragma once

#include <map>
#include <string>

#include "comparison/policy.hpp"
#include "formats/baseline_file.hpp"
#include "model/verdict.hpp"

namespace cugate::core {

/// Judges a build tree's results, so that a test and the summary give the same verdict and the same next command.
class build_judge {
 public:
  /// `config` is empty unless the generator has several. The policy is the environment's.
  build_judge(fs::path tool, fs::path build, std::string config);

  const policy& rules() const { return rules_; }

  /// From `checked_in`, unless that lacks the device and a run that is not strict has a local stand-in.
  /// Throws input_error on a malformed file.
  const baseline_suite& suite_for(const fs::path& checked_in, const std::string& device, const identity& id);

  /// A malformed baseline becomes the measurement's error.
  judged operator()(const fs::path& checked_in, result measured);

 private:
  fs::path folder_for(const fs::path& checked_in, const std::string& device) const;
  void offer_next_command(judged& item, const fs::path& checked_in) const;

  fs::path tool_;
  fs::path build_;
  std::string config_;
  policy rules_;
  std::map<fs::path, baseline_store> stores_;
};

/// " -C Release", or nothing.
std::string config_option(const std::string& config);
/// " -R '^Sort\.Keys$'"
std::string only_test_option(const std::string& test);

}  // namespace cugate::core

// A test executable as a source of runs. Started as a worker, it measures and writes results, and judges nothing.
#pragma once

#include <string>
#include <vector>

#include "evidence/loop.hpp"
#include "settings/settings.hpp"
#include "support/files.hpp"

namespace cugate::core {

/// The result that a test writes when it starts, and replaces when it ends, has this error.
constexpr const char* unfinished_error = "the test did not finish: it crashed, timed out or was killed";
/// A worker skips an ordinary test for this reason, so that it is not taken for lost.
constexpr const char* no_assertion = "the test has no cugate assertion";

/// Throws input_error if the executable is unbuilt or does not answer.
inventory inventory_of(const fs::path& executable, const settings& given);

/// Stands for a test as a whole, where it has no measurement to speak for it.
result result_for_test(const test_case& test);

/// Runs many tests in one process, since starting CUDA costs more than most of them. A crash or a spoiled CUDA context
/// takes the later ones with it, so a test that failed among others is run again alone before it is blamed.
class worker_source final : public run_source {
 public:
  /// `program` is the executable and the user's own arguments, and `folder` is where it runs, by default ours. With
  /// `shuffled`, each process has another order, so that what a neighbour leaves behind counts as spread and not level.
  worker_source(settings given, std::vector<std::string> program, fs::path folder = {}, bool shuffled = false);

  std::vector<result> measure(const std::vector<test_case>& tests) override { return run_each(tests, mode::measure); }
  std::vector<result> diagnose(const std::vector<test_case>& tests, bool with_lines) override {
    return run_each(tests, with_lines ? mode::explain : mode::diagnose);
  }

 private:
  std::vector<result> run_each(const std::vector<test_case>& tests, mode purpose);
  std::vector<result> run(const std::vector<test_case>& tests, mode purpose);

  settings given_;
  std::vector<std::string> program_;
  fs::path folder_;
  bool shuffled_;
  unsigned processes_ = 0;
};

}  // namespace cugate::core

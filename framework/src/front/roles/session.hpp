#pragma once

#include <cugate/detail/runner.hpp>
#include <map>
#include <memory>

#include "core/model/case_result.hpp"
#include "drive/project/build_location.hpp"
#include "io/settings/settings.hpp"

namespace cugate::core {

/// A test that is to run.
struct chosen_test {
  test_case test;
  source_line source;
  std::string alone;                   // the command that runs it under a profiler
  std::optional<std::string> unfit{};  // why it cannot have a baseline
};

/// What every role does with the tests of one process: takes the GPU, and names what they measure.
class session {
 public:
  session(detail::gpu_services* services, build_location where, const settings& read)
      : gpu(services), given(read), tree(std::move(where)) {}

  detail::gpu_services* const gpu;  // null if the tests use none
  const settings& given;
  const build_location tree;

  void select(std::vector<chosen_test> tests);
  bool is_selected(const std::string& name) const { return selected_.count(name) != 0; }

  /// Why no test can run, if none can.
  std::optional<std::string> why_no_gpu() const;
  /// Waits for the GPU's lock, if the target needs one. Returns the device.
  std::string take_gpu();

  void start(const std::string& name);
  /// Where times are the purpose, its runs say whether another process is using the GPU.
  case_result finish(const detail::test_ending& ending);

  /// The test that has started and not finished, if any.
  const std::optional<std::string>& running() const { return running_; }
  /// Whether a test has left a CUDA error or a profiler, which may disturb those that are still waiting.
  bool is_spoiled_for_others() const { return is_spoiled_ && !waiting_.empty(); }
  /// The selected tests that have not started, and now never will.
  std::vector<case_result> take_waiting();
  /// The full path of a result's file.
  std::string path_of(const std::string& file) const;

 private:
  std::string located(const fs::path& file) const;
  void name_measurements(case_result& ended) const;
  case_result blank_of(const std::string& name) const;

  std::map<std::string, chosen_test> selected_;
  name_set waiting_;
  std::optional<std::string> running_;
  std::chrono::steady_clock::time_point started_;
  bool is_spoiled_ = false;
  std::string gpu_;
  std::unique_ptr<file_lock> gpu_lock_;
};

/// A harness's message on one short line.
std::string brief(const std::string& message);

}  // namespace cugate::core

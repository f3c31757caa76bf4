// What the programs of other harnesses have in common as sources. They know nothing of cugate, so this takes the GPU
// for them, names the device, and loads the collector into them. A subclass knows one harness's flags and output.
#pragma once

#include <limits>
#include <string>
#include <vector>

#include "drive/supervisor/source.hpp"

namespace cugate::core {

using command_words = std::vector<std::string>;

/// One process of a benchmark's program.
struct planned_call {
  command call;
  std::vector<std::string> order{};  // the cases that it will run, wanted or not
  // It has come a step further each time that it writes `mark` to `progress_file`, or by default to its output.
  std::string mark{};
  fs::path progress_file{};
  std::size_t marks_for_a_case = 1;
  std::size_t most_marks = std::numeric_limits<std::size_t>::max();  // so that an endless loop is no progress
};

/// What a process left, however it ended.
struct harness_output {
  std::vector<result> results;  // each has the name of its case in `test_case`
  name_set put_off{};
  std::optional<std::string> running{};  // if it broke or left in the middle of that case
};

class benchmark_source : public source {
 public:
  explicit benchmark_source(const target& declared);

  listing list(process_starter& start) final;
  std::size_t most_at_once(const request& asked) const final;
  bool can_patch() const final { return false; }
  attempt run(const request& asked, process_starter& start) const final;

 protected:
  /// Runs a command to a good end, or throws. Its output is then in start.output().
  process_result run_to_list(command call, process_starter& start) const;
  /// The end of that output.
  static std::string printed(const process_starter& start);

 private:
  /// The cases that the user's own arguments select. One that had to run them for that puts its results into
  /// `measured`.
  virtual std::vector<test_case> list_cases(process_starter& start, std::vector<result>& measured) = 0;
  virtual std::size_t most_to_measure(const request& asked) const { return asked.cases.size(); }
  virtual planned_call measuring(const request& asked, const fs::path& folder) const = 0;
  /// Throws input_error if there is nothing to read.
  virtual harness_output read(const request& asked, const planned_call& planned, const process_result& ended,
                              const process_starter& start) const = 0;
  /// Whether a process refused a flag of ours before it ran anything. That flag is then left out.
  virtual bool drops_refused_flag(const process_result& /*ended*/) const { return false; }
  /// A process for the collector to watch.
  virtual planned_call tracing(const request& asked, const fs::path& folder) const = 0;
  /// Whether that times exactly one call for each item of its order, so that cases can share it.
  virtual bool traces_in_order() const { return false; }
  /// Throws input_error if such a process ran more than it was asked to.
  virtual void require_only_those_asked(const process_starter& /*start*/) const {}
  /// The index of the GPU, if the user's arguments choose one.
  virtual std::optional<int> chosen_gpu() const { return std::nullopt; }

  const gpu_identity* take_gpu(process_starter& start) const;
  attempt measure(const request& asked, process_starter& start) const;
  attempt trace(const request& asked, process_starter& start) const;
  attempt as_attempt(std::vector<result> results, double seconds, process_starter& start) const;

  std::string program_;  // as messages name it
  bool needs_gpu_;
  bool debug_build_;
  fs::path checkout_;  // of its sources
};

}  // namespace cugate::core

// Turns a source's attempts into results. Nothing else decides what a crash, a hang or an early exit means.
#pragma once

#include <future>
#include <memory>

#include "drive/supervisor/source.hpp"
#include "support/git.hpp"

namespace cugate::core {

/// A target, and the cases that it has.
struct listed_target : target {
  std::vector<test_case> cases{};
  /// Why they are not known, if they are not. The target then has one case, which stands for all and ends like this.
  std::optional<case_result> unlisted{};
  std::shared_ptr<const core::source> source{};  // none for a kernel check
  std::optional<attempt> first_run{};
};

/// Starts the program. Throws input_error only for wrong arguments, or a program that cannot be started at all.
listed_target list_cases(const target& declared, std::shared_ptr<source> program, const settings& given);
listed_target unlisted_target(const target& declared, case_result why);

struct supervisor_options {
  revision measured{};
  std::optional<std::size_t> gpu{};  // an index among the visible ones
  /// Is told now and then how many of the cases that run() was given are finished.
  std::function<void(std::size_t)> on_progress{};
  /// Is given what the first process printed, and what any printed in which something failed.
  std::function<void(const std::string&)> on_log{};
};

/// Runs many cases in one process, since starting CUDA costs more than most of them. A failure always stands, since a
/// race fails only now and then: the cases that a process was busy with when it broke have an error, and the others go
/// on in a new one.
class supervisor {
 public:
  /// `target` and `given` must outlive it.
  supervisor(const listed_target& target, const settings& given, supervisor_options options = {});
  supervisor(const supervisor&) = delete;
  supervisor& operator=(const supervisor&) = delete;

  /// A result for each case, in their order. Throws `interrupted` to a caller that defers signals.
  std::vector<case_result> run(const request& asked);
  /// Gives a case's measurements what only the supervisor knows. run() does, so this is for one that ran elsewhere.
  void stamp(case_result& ended, const test_case& test) const;
  bool can_patch() const { return target_.source && target_.source->can_patch(); }
  /// For request::shuffle_seed.
  unsigned next_seed() { return ++seeds_; }

 private:
  using results_by_name = std::map<std::string, case_result>;

  void run_all(const request& asked, results_by_name& done);
  attempt try_once(const request& asked);
  void find_guilty_suites(const request& asked, attempt seen, results_by_name& done);

  const listed_target& target_;
  supervisor_options options_;
  launch_rules rules_;
  bool may_use_first_run_;
  std::size_t processes_ = 0;
  std::size_t unplaced_faults_ = 0;  // those outside every case
  unsigned seeds_ = 0;
  std::future<void> driver_;
  // Of the call of run() that is in progress.
  std::size_t finished_ = 0;
  std::vector<failed> faults_in_a_row_;
};

}  // namespace cugate::core

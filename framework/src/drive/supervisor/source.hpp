// What the supervisor needs from each kind of test program.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/model/case_result.hpp"
#include "drive/supervisor/process_starter.hpp"

namespace cugate::core {

/// What one process is to do.
struct request {
  std::vector<test_case> cases;
  core::purpose purpose = purpose::measure;
  /// Each process then has another order, so that what a neighbour leaves behind counts as spread and not as level.
  std::optional<unsigned> shuffle_seed{};
  bool was_put_off = false;            // by an earlier attempt
  std::vector<std::string> kernels{};  // the symbols to patch
};

/// What one process did. A source reports it, and the supervisor draws the conclusions.
struct attempt {
  std::map<std::string, case_result> finished{};  // by name; the supervisor sets their identities
  /// Cases that this process could not do justice to, through no fault of theirs.
  name_set put_off{};
  std::optional<failed> fault{};  // if it crashed, hung, left early, or failed outside its cases
  name_set suspects{};            // the cases that it was busy with then, if that is known
  std::string log{};              // the end of what it printed for people
};

struct listing {
  std::vector<test_case> cases;
  /// Where a program tells its cases only by running them, that run.
  std::optional<attempt> first_run{};
};

/// A program could not tell its cases, since it crashed, hung or printed none.
class program_failed : public input_error {
 public:
  explicit program_failed(const failed& cause) : input_error(cause.why), code(cause.code) {}

  error_code code;
};

/// After list(), its functions may be called from several threads.
class source {
 public:
  virtual ~source() = default;

  /// Their identities have no target. Throws no_gpu, program_failed, or an input_error for wrong arguments.
  virtual listing list(process_starter& start) = 0;
  /// How many of the cases, from the first, one process can take. At least one.
  virtual std::size_t most_at_once(const request& asked) const { return asked.cases.size(); }
  /// Whether it can be run for purpose::patch, which takes cugate's library in the program.
  virtual bool can_patch() const { return true; }
  /// One process, with no retry. May throw no_gpu or input_error, which then ends every case.
  virtual attempt run(const request& asked, process_starter& start) const = 0;
};

}  // namespace cugate::core

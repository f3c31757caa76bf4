// All that cugate takes from the environment. docs/reference.md describes the variables that users set.
#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/model/policy.hpp"

namespace cugate::core {

/// What the bodies of a test program are run for.
enum class purpose {
  measure,   // to take a run
  identify,  // to list kernels, with their arguments and a hash of their code
  trace,     // the same, and to read that code and find their callers
  count,     // the same, and to count their work
  explain,   // the same, and to find source lines
  patch,     // to count their kernels' loads and stores, with no CUPTI
  profile,   // to run each once under the user's profiler
  list,      // not at all: it only names its cases
};

const char* name_of(purpose aim);
/// Throws input_error.
purpose purpose_named(const std::string& name);
inline bool is_diagnosis(purpose aim) {
  return aim != purpose::measure && aim != purpose::profile && aim != purpose::list;
}

inline bool takes_counts(purpose aim) { return aim == purpose::count || aim == purpose::explain; }

/// Names the card whose lock an ancestor holds while it waits for us.
constexpr const char* lock_variable = "CUGATE_INTERNAL_LOCKED";
constexpr const char* assignment_variable = "CTEST_RESOURCE_GROUP_0_GPUS";

constexpr const char* under_a_profiler = "a profiler or sanitizer is attached, so times mean nothing";

struct shard {
  std::size_t number = 1;
  std::size_t count = 1;
};

struct settings {
  core::policy policy;
  std::optional<std::string> runner;   // a class of machines with baselines of its own
  std::optional<std::string> against;  // a git revision
  std::chrono::seconds timeout{300};
  std::filesystem::path lock_folder;
  core::shard shard;
  std::size_t gpus = 1;  // how many to spread the work over

  core::purpose purpose = purpose::measure;
  std::optional<std::string> locked_gpu;      // whose lock an ancestor holds
  std::optional<std::string> gpu_assignment;  // by CTest's resource spec: id:0,slots:1
  std::optional<std::string> visible_gpus;

  std::optional<std::string> googletest_report;  // GTEST_OUTPUT
  bool started_by_ctest = false;                 // as any test at all
  bool sharded = false;                          // by GoogleTest
  bool launch_blocking = false;
  bool tool_is_attached = false;  // ncu, nsys or compute-sanitizer, so that times mean nothing

  /// The name under which baselines of this hardware are kept.
  std::string device_class(const std::string& model) const { return runner ? model + '@' + *runner : model; }
  bool is_diagnosing() const { return is_diagnosis(purpose); }
  bool times_are_the_purpose() const { return purpose == purpose::measure && !tool_is_attached; }
  /// What a command that we print must start with, to judge as this run does: "CUGATE_RUNNER=lab ", or nothing.
  std::string as_command_prefix() const;
};

/// Throws input_error on a value that makes no sense.
settings read_settings();

/// What a test executable's supervisor or command line asks of it. It is set before any test is made.
struct process_orders {
  std::optional<core::purpose> purpose;
  std::vector<std::string> axes;       // what follows each --axis
  std::vector<std::string> kernels{};  // the symbols to patch
};
process_orders& orders_of_this_process();

/// Read on first use, for a test executable and a program that only measures: neither hands its entry point to us.
const settings& process_settings();

}  // namespace cugate::core

// The gate inside a test executable. It knows nothing of GoogleTest, so that the library works with any build of it;
// googletest.hpp joins the two.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace cugate::detail {

class gpu_services;
gpu_services& cuda_services();

/// What cugate_add_perf_tests compiles in. The paths are those at build time.
struct target_info {
  std::string name;
  std::string baselines;
  std::string build;
  std::string source;
  std::string config;  // empty unless the generator has several
  std::string tool;
  gpu_services* gpu;  // null for a HOST target
  std::string executable{};
  std::string group{};  // "suite" or "target", if its cases share processes
  /// Only for cugate_discover_perf_tests: the GoogleTest filter that picks the perf tests from among the others.
  std::string filter{};
};

/// Runs before any static initialiser of the executable, since sweeps are made in those and must know of --axis.
void start_up() noexcept;

struct test_info {
  std::string suite;
  std::string name;
  std::optional<std::string> type_param;
  std::optional<std::string> value_param;
  std::string file;
  int line;
  bool selected;
};

/// Whether `target` has this test under the gate.
bool is_perf_test(const target_info& target, const test_info& test);
/// Whether a supervisor has started this process, and whether that is only asking for the list of tests.
bool is_worker();
bool is_listing();
void list_tests(const std::vector<test_info>& tests);
/// Whether an executable that has other tests too is to judge this time. `tests` are all of them.
bool is_under_the_gate(const target_info& target, const std::vector<test_info>& tests);
/// The command line that this process was started with, without GoogleTest's flags.
std::vector<std::string> own_command_line();
/// For the main() of an executable that has none. Says what is wrong, if an argument is not GoogleTest's or ours.
bool take_arguments();

struct test_ending {
  std::optional<std::string> failure;  // the first, if the test's own code failed
  std::optional<std::string> skip;
  bool lacks_gpu = false;       // so its skip fails a strict run
  bool spoils_process = false;  // for the tests that would follow it
};

struct test_message {
  bool fails;  // or else the test is shown as skipped
  std::string file;
  int line;
  std::string message;
};

struct program_info {
  std::vector<std::string> words;  // the command line without GoogleTest's flags
  std::string report;              // the value of --gtest_output
};

class runner {
 public:
  runner(target_info target, const program_info& program);
  runner(const runner&) = delete;
  runner& operator=(const runner&) = delete;
  ~runner();

  /// Returns an exit status if no test is to run.
  std::optional<int> begin(const std::vector<test_info>& tests);
  void begin_suite(const std::string& name);
  /// Returns whether the test is to run.
  bool begin_test(const test_info& test);
  std::vector<test_message> end_test(const test_ending& ending);
  /// `failure` is the first outside its tests.
  void end_suite(const std::string& name, const std::optional<std::string>& failure);
  /// Takes GoogleTest's exit status and the first failure outside every suite, and returns the program's status.
  int end(int status, const std::optional<std::string>& failure);

 private:
  int settle(int status);

  struct state;
  std::shared_ptr<state> state_;
};

}  // namespace cugate::detail

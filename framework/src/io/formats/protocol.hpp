// How the supervisor and a worker talk. A worker is a test program that runs the cases which it is asked for, and
// judges nothing. The variable below names a folder, so the channel is none that user code prints to, and a user's
// main() sees no flag of ours. The folder holds request.json, and the worker appends a line of JSON to events.jsonl for
// each event.
#pragma once

#include <fstream>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/model/case_result.hpp"
#include "io/settings/settings.hpp"
#include "support/files.hpp"

namespace cugate::core {

constexpr const char* channel_variable = "CUGATE_INTERNAL_CHANNEL";
/// Both ends must have the same. Each states its own, and the supervisor refuses a worker with another.
constexpr int protocol_version = 1;

struct worker_request {
  core::purpose purpose = purpose::measure;
  name_set cases;
  std::vector<std::string> axes;  // what follows each --axis
  std::optional<unsigned> shuffle_seed{};
  std::vector<std::string> kernels{};  // the symbols to patch

  process_orders orders() const { return {purpose, axes, kernels}; }
};

/// The worker's end. Each event is on disk when its call returns, so a crash loses none.
class worker_channel {
 public:
  /// Greets the supervisor, and reads its request. Throws input_error.
  explicit worker_channel(const fs::path& folder);

  const worker_request& request() const { return request_; }

  void list(const std::vector<test_case>& cases) const;
  /// No time limit runs between these two.
  void wait_for_gpu() const;
  void have_gpu(const std::string& device) const;
  void start_suite(const std::string& name) const;
  void start_case(const std::string& name) const;
  void end_case(const case_result& ended) const;
  /// `error` is that of its set-up or tear-down.
  void end_suite(const std::optional<std::string>& error) const;
  /// Any code can choose an exit status, but only a worker that gets to its end says so. `error` lies outside every
  /// suite.
  void end(const std::optional<std::string>& error) const;
  /// The cases that have not run are left to another process.
  void give_up() const;

 private:
  fs::path events_;
  worker_request request_;
};

/// What a worker's events add up to. A line that its death cut short is left out.
struct worker_report {
  enum class stage { silent, greeted, gave_up, ended };

  stage reached = stage::silent;
  std::optional<std::vector<test_case>> listed;  // their identities have no target
  std::map<std::string, case_result> finished;   // by name; their identities are not set
  std::map<std::string, std::string> suite_errors;
  std::optional<std::string> error;
  std::optional<std::string> running_suite;
  std::optional<std::string> running_case;
};

struct worker_progress {
  std::size_t events = 0;
  std::size_t cases = 0;
  bool waits_for_gpu = false;
};

/// The supervisor's end.
class supervisor_channel {
 public:
  supervisor_channel(const fs::path& folder, const worker_request& request);

  /// So far. It reads only what is new, and parses nothing, since the worker may be timing the CPU.
  worker_progress progress();
  /// Throws input_error, which starts with `program`, if the worker speaks another version.
  worker_report report(const std::string& program) const;

 private:
  fs::path events_;
  std::streamoff seen_up_to_ = 0;
  worker_progress progress_;
};

/// On one line, without the target; and back.
std::string case_text(const test_case& test);
test_case parse_case(const std::string& text);

}  // namespace cugate::core

#include "io/settings/settings.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

constexpr std::array purpose_names = {"measure", "identify", "trace", "count", "explain", "patch", "profile", "list"};

std::optional<std::string> variable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

std::optional<bool> truth_of(const std::string& text) {
  const auto word = lower_case(text);
  if (word == "1" || word == "true" || word == "on" || word == "yes") return true;
  if (word == "0" || word == "false" || word == "off" || word == "no") return false;
  return std::nullopt;
}

bool switch_variable(const char* name, bool otherwise = false) {
  const auto value = variable(name);
  if (!value) return otherwise;
  if (const auto truth = truth_of(*value)) return *truth;
  throw input_error(formatted("{} is '{}'; use 1 or 0", name, *value));
}

policy read_policy() {
  policy rules;
  // Some systems set CI to their own name.
  // $CI: Anything but `0`, `false`, `off` or `no` turns on [strict mode](ci.md#strict-mode)
  // $CUGATE_STRICT: `1` or `0` overrides `CI`
  rules.strict = switch_variable("CUGATE_STRICT", truth_of(variable("CI").value_or("0")).value_or(true));
  // $CUGATE_ALLOW_NEW: `1`: a missing baseline skips in a strict run too
  rules.allow_new = switch_variable("CUGATE_ALLOW_NEW");
  // $CUGATE_TOLERANCE: As `--tolerance`
  if (const auto text = variable("CUGATE_TOLERANCE")) rules.tolerance = parse_tolerance(*text);
  return rules;
}

// $CUGATE_TIMEOUT: Seconds after which a test, or what runs around it, is ended and fails; 300 by default
std::chrono::seconds read_timeout() {
  const auto text = variable("CUGATE_TIMEOUT").value_or("300");
  const double seconds = parse_number(text).value_or(0);
  if (!(seconds >= 1 && seconds <= 1e6)) {
    throw input_error(formatted("CUGATE_TIMEOUT is '{}'; use a number of seconds from 1 to 1000000", text));
  }
  return std::chrono::seconds(static_cast<long>(seconds));
}

std::size_t count_in(const std::string& text) {
  const auto count = parse_integer(text).value_or(0);
  return count >= 1 && count <= 1000 ? static_cast<std::size_t>(count) : 0;
}

// $CUGATE_SHARD: `2/4`: CTest runs the second of four [shares](ci.md#shards)
shard read_shard() {
  const auto text = variable("CUGATE_SHARD").value_or("1/1");
  const auto slash = text.find('/');
  const shard read{count_in(text.substr(0, slash)), slash == std::string::npos ? 0 : count_in(text.substr(slash + 1))};
  if (read.number == 0 || read.number > read.count)
    throw input_error(formatted("CUGATE_SHARD is '{}'; use 2/4 for the second of four, with at most 1000", text));
  return read;
}

// $CUGATE_GPUS: How many [GPUs](ci.md#several-gpus) to split the work for
std::size_t read_gpus() {
  const auto text = variable("CUGATE_GPUS").value_or("1");
  if (count_in(text) == 0) throw input_error(formatted("CUGATE_GPUS is '{}'; use a count from 1 to 1000", text));
  return count_in(text);
}

}  // namespace

const char* name_of(purpose aim) { return purpose_names.at(static_cast<std::size_t>(aim)); }

purpose purpose_named(const std::string& name) {
  const auto found = std::find(purpose_names.begin(), purpose_names.end(), name);
  if (found == purpose_names.end()) throw input_error(formatted("a worker cannot be asked to '{}'", name));
  return static_cast<purpose>(found - purpose_names.begin());
}

process_orders& orders_of_this_process() {
  static process_orders orders;
  return orders;
}

std::string settings::as_command_prefix() const {
  std::string prefix;
  if (runner) prefix += formatted("CUGATE_RUNNER={} ", shell_word(*runner));
  if (!(policy.tolerance == tolerance{})) prefix += formatted("CUGATE_TOLERANCE={} ", tolerance_text(policy.tolerance));
  return prefix;
}

settings read_settings() {
  settings read;
  read.policy = read_policy();
  // $CUGATE_RUNNER: A class of machines with [baselines of its own](baselines.md#devices)
  read.runner = variable("CUGATE_RUNNER");
  // $CUGATE_AGAINST: As `--against`
  read.against = variable("CUGATE_AGAINST");
  read.timeout = read_timeout();
  // Not TMPDIR, which differs between the very jobs that must exclude each other.
  // $CUGATE_LOCK_DIR: Where each GPU's lock is, `/tmp` by default. Containers that share a card must share it.
  read.lock_folder = variable("CUGATE_LOCK_DIR").value_or("/tmp");
  read.shard = read_shard();
  read.gpus = read_gpus();

  // $CUGATE_PROFILE: `1`: run each body once, [for a profiler](writing-tests.md#profiling)
  read.purpose = orders_of_this_process().purpose.value_or(switch_variable("CUGATE_PROFILE") ? purpose::profile
                                                                                             : purpose::measure);
  read.locked_gpu = variable(lock_variable);
  read.gpu_assignment = variable(assignment_variable);
  if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES")) read.visible_gpus = visible;  // empty hides them all
  read.googletest_report = variable("GTEST_OUTPUT");

  read.started_by_ctest = variable("CTEST_INTERACTIVE_DEBUG_MODE") || variable("DASHBOARD_TEST_FROM_CTEST");
  read.sharded = variable("GTEST_TOTAL_SHARDS").has_value();
  read.launch_blocking = variable("CUDA_LAUNCH_BLOCKING").value_or("0") != "0";
  for (const char* name :
       {"CUDA_INJECTION64_PATH", "NV_COMPUTE_PROFILER_PERFWORKS_DIR", "NV_NSIGHT_INJECTION_PORT_BASE",
        "NV_SANITIZER_INJECTION_PORT_BASE", "NSYS_PROFILING_SESSION_ID"}) {
    read.tool_is_attached |= variable(name).has_value();
  }
  return read;
}

const settings& process_settings() {
  static const settings read = read_settings();
  return read;
}

}  // namespace cugate::core

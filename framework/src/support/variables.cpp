#include "support/variables.hpp"

#include <strings.h>

#include <cstdlib>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugate::core {

std::optional<std::string> variable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

bool switch_variable(const char* name, bool otherwise) {
  const auto value = variable(name);
  if (!value) return otherwise;
  for (const char* word : {"1", "true", "on", "yes"}) {
    if (strcasecmp(word, value->c_str()) == 0) return true;
  }
  for (const char* word : {"0", "false", "off", "no"}) {
    if (strcasecmp(word, value->c_str()) == 0) return false;
  }
  throw input_error(formatted("{} is '{}'; use 1 or 0", name, *value));
}

bool strict_mode() { return switch_variable("CUGATE_STRICT", variable("CI").has_value()); }

std::chrono::seconds test_timeout() {
  const auto text = variable("CUGATE_TIMEOUT").value_or("300");
  const double seconds = parse_number(text).value_or(0);
  if (!(seconds >= 1 && seconds <= 1e6)) {
    throw input_error(formatted("CUGATE_TIMEOUT is '{}'; use a number of seconds from 1 to 1000000", text));
  }
  return std::chrono::seconds(static_cast<long>(seconds));
}

std::string device_class(const std::string& model) {
  const auto runner = variable("CUGATE_RUNNER");
  return runner ? formatted("{}@{}", model, *runner) : model;
}

}  // namespace cugate::core

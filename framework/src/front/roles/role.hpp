// A test program plays one role, by who started it and why.
#pragma once

#include <memory>

#include "front/roles/session.hpp"
#include "io/formats/protocol.hpp"

namespace cugate::core {

/// A front end hands its harness's events on to this.
class role {
 public:
  virtual ~role() = default;
  /// Returns an exit status if no test is to run.
  virtual std::optional<int> begin() = 0;
  virtual void begin_suite(const std::string& /*name*/) {}
  virtual void begin_test(const std::string& name) = 0;
  virtual std::vector<detail::test_message> end_test(const detail::test_ending& ending) = 0;
  virtual void end_suite(const std::string& /*name*/, const std::optional<std::string>& /*error*/) {}
  virtual int end(int status, const std::optional<std::string>& error) = 0;
};

/// The following two run the tests that the session has selected. This one measures or diagnoses for a supervisor,
/// which judges.
std::unique_ptr<role> worker_role(session& tests, const worker_channel& channel);
/// Runs each body once under a profiler, and keeps nothing.
std::unique_ptr<role> profile_role(session& tests);

}  // namespace cugate::core

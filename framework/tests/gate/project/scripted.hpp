// Workloads that take exactly the time they are told to.
#pragma once

#include <cstdlib>
#include <cugate/assertions.hpp>
#include <cugate/host.hpp>
#include <memory>
#include <string>

inline std::string setting(const std::string& name, const std::string& otherwise = "") {
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? value : otherwise;
}

class scripted_timer final : public cugate::timer {
 public:
  std::string id() const override { return "scripted"; }
  void start() override { elapsed_ = {}; }
  cugate::duration stop() override { return elapsed_; }
  void advance(double us) { elapsed_ += cugate::duration(us); }

 private:
  cugate::duration elapsed_{};
};

inline auto taking(double us) {
  const auto clock = std::make_shared<scripted_timer>();
  return cugate::workload([clock, us] { clock->advance(us); }).timer(clock).samples(5);
}

void expect_no_regression_unoptimised(const cugate::measurement& taken);

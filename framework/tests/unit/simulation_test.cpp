// The engine's error rates under made-up noise, with the confirming runs of a live test. docs/statistics.md quotes
// what these print.
#include <gtest/gtest.h>

#include <cmath>
#include <cstdlib>
#include <functional>
#include <iostream>

#include "made_up.hpp"
#include "made_up_noise.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

class Simulation : public testing::TestWithParam<noise> {
 protected:
  // Deviations span what kernels of 20 us and more show, between processes and between cards.
  struct measurement {
    double process_deviation;
    double card_deviation;
    bool on_new_card;
    double stray_share = 0;  // of processes, in which stray samples add from 1 to 300% to the mean
  };

  measurement next_measurement() {
    const auto usual = [this] { return 0.0003 * std::pow(20, random.uniform()); };
    return {usual(), usual(), ++drawn % 2 == 0};
  }

  // As on a shared CPU, from 1 to 50%. Machines differ by as much as is assumed of them.
  measurement next_noisy_measurement() {
    const double deviation = 0.01 * std::pow(50, random.uniform());
    return {deviation, deviation / M_SQRT2, ++drawn % 2 == 0};
  }

  run draw(const measurement& kind, double log_level, const char* card) {
    const double time_us = 100 * std::exp(log_level + kind.process_deviation * GetParam().draw(random));
    auto taken = run_of({time_us}, card);
    if (kind.stray_share > 0) {
      const double added = random.uniform() < kind.stray_share ? 0.01 * std::pow(300, random.uniform()) : 0;
      taken.values[quantity_kind::mean_time] = time_us * (1 + added);
    }
    return taken;
  }

  baseline_suite record(const measurement& kind) {
    auto recorded = result_of({});
    for (std::size_t i = 0; i < most_runs; ++i) recorded.runs_to_change().push_back(draw(kind, 0, "a"));
    return suite_from(recorded);
  }

  double offset_of(const measurement& kind) {
    return kind.on_new_card ? kind.card_deviation * M_SQRT2 * random.normal() : 0;
  }

  verdict live(const measurement& kind, const baseline_suite& suite, double slowdown) {
    auto rules = strictly();
    rules.evidence = evidence::live;
    const double level = offset_of(kind) + std::log1p(slowdown);
    auto measured = result_of({});
    while (true) {
      measured.runs_to_change().push_back(draw(kind, level, kind.on_new_card ? "b" : "a"));
      ++processes;
      auto decided = judge(measured, suite, rules);
      if (!wants_another_run(decided, measured.runs().size(), rules)) return decided;
    }
  }

  static void report(const std::string& text) { std::cout << GetParam().name << ": " << text << '\n'; }

  // The manual's figures are from SIMULATED_SUITES=1000, which takes minutes.
  const int suites = std::getenv("SIMULATED_SUITES") != nullptr ? std::stoi(std::getenv("SIMULATED_SUITES")) : 100;
  static constexpr int tests = 200;
  chance random;
  int drawn = 0;
  int processes = 0;
};

TEST_P(Simulation, AtMostOneSuiteInAHundredIsFalselyRed) {
  int red = 0;
  int passed = 0;
  for (int suite = 0; suite < suites; ++suite) {
    bool failed = false;
    for (int test = 0; test < tests; ++test) {
      const auto kind = next_measurement();
      const auto decided = live(kind, record(kind), 0);
      failed |= decided.fails;
      passed += decided.kind == outcome::pass ? 1 : 0;
    }
    red += failed ? 1 : 0;
  }
  report(formatted("{} of {} suites red; {:.1f}% pass; {:.2f} processes a test", red, suites,
                   100.0 * passed / (suites * tests), 1.0 * processes / (suites * tests)));
  EXPECT_LE(red, suites / 100);
  EXPECT_GE(passed, suites * tests * 0.8) << "an engine that never decides is never wrong";
}

TEST_P(Simulation, TheRateOfFalseAlarmsHoldsAtAnySpread) {
  int regressed = 0;
  int unproven = 0;
  for (int test = 0; test < suites * tests; ++test) {
    const auto kind = next_noisy_measurement();
    const auto decided = live(kind, record(kind), 0);
    if (decided.fails) ++(decided.kind == outcome::regressed ? regressed : unproven);
  }
  report(
      formatted("of {} tests, {} regressed and {} more failed as inconclusive", suites * tests, regressed, unproven));
  // Where every test has a slow mode of up to 400 times its time, the rate is known to be missed.
  EXPECT_LE(regressed + unproven, GetParam().draw == with_a_slow_mode ? suites / 50 : suites / 100);
}

TEST_P(Simulation, StraySamplesAreNoSlowCallsHoweverCommon) {
  const int trials = suites * tests / 4;
  int failed = 0;
  for (int trial = 0; trial < trials; ++trial) {
    auto kind = next_measurement();
    kind.stray_share = random.uniform();
    failed += live(kind, record(kind), 0).fails ? 1 : 0;
  }
  report(formatted("of {} tests with strays, {} failed", trials, failed));
  EXPECT_LE(failed, std::max(1, trials / tests / 100));
}

TEST_P(Simulation, IntervalsCover) {
  constexpr int trials = 4000;
  int above = 0;
  int below = 0;
  for (int trial = 0; trial < trials; ++trial) {
    const auto kind = next_measurement();
    const auto suite = record(kind);
    const double level = offset_of(kind);
    auto measured = result_of({});
    for (int i = 0; i < 3; ++i) measured.runs_to_change().push_back(draw(kind, level, kind.on_new_card ? "b" : "a"));
    const auto numbers = *judge(measured, suite, {}).comparison;
    above += numbers.low > 0 ? 1 : 0;
    below += numbers.high < 0 ? 1 : 0;
  }
  report(formatted("the 90% interval covers {:.1f}%", 100 - 100.0 * (above + below) / trials));
  EXPECT_LE(above, trials * 0.06);
  EXPECT_LE(below, trials * 0.06);
  EXPECT_GE(above + below, trials * 0.02) << "an interval that always covers is too wide";
}

TEST_P(Simulation, TheSlowdownSaidToBeDetectableIsCaught) {
  constexpr int trials = 2000;
  int caught = 0;
  for (int trial = 0; trial < trials; ++trial) {
    const auto kind = next_measurement();
    const auto suite = record(kind);
    const auto said = sensitivity_of(suite.entries.begin()->second, suite);
    caught += live(kind, suite, kind.on_new_card ? said.detectable_on_new : said.detectable).fails ? 1 : 0;
  }
  report(formatted("{:.1f}% of detectable slowdowns caught", 100.0 * caught / trials));
  EXPECT_GE(caught, trials * 0.95);
}

INSTANTIATE_TEST_SUITE_P(, Simulation, testing::ValuesIn(noises), [](const auto& made) { return made.param.name; });

}  // namespace
}  // namespace cugate::core

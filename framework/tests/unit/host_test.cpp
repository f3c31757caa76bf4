// The public measuring API, on a clock that only the bodies move.
#include <gtest/gtest.h>

#include <cugate/error.hpp>
#include <cugate/host.hpp>
#include <sstream>

namespace {

using cugate::stopwatch;

class scripted_timer : public cugate::timer {
 public:
  std::string id() const override { return "scripted"; }
  void start() override { started_ = now; }
  cugate::duration stop() override { return cugate::duration(now - started_); }

  double now = 0;

 private:
  double started_ = 0;
};

class Host : public testing::Test {
 protected:
  template <class Body>
  auto timed(Body body) {
    return cugate::workload(body).timer(clock).samples(3).max_time(std::chrono::microseconds(1));
  }
  auto lasting(double us) {
    return [this, us] { clock->now += us; };
  }
  template <class Work>
  static std::string refusal_of(Work work) {
    try {
      return "measured " + std::to_string(cugate::host::cold(work).time().count());
    } catch (const cugate::error& failure) {
      return failure.what();
    }
  }

  std::shared_ptr<scripted_timer> clock = std::make_shared<scripted_timer>();
};

TEST_F(Host, HotGivesTheTimeOfOneCallAndItsRates) {
  const auto taken = cugate::host::hot(timed(lasting(4)).elements(8).bytes_read(1000).bytes_written(3000));
  EXPECT_EQ(taken.time().count(), 4);
  EXPECT_EQ(taken.samples().size(), 3U);
  EXPECT_EQ(taken.elements_per_second(), 2e6);
  EXPECT_EQ(taken.bytes_per_second(), 1e9);
  EXPECT_FALSE(taken.flops_per_second());
  std::ostringstream printed;
  printed << taken.label("mine");
  EXPECT_EQ(printed.str(), "mine: 4.000 us, 3 samples, 1.000 GB/s, 2.000 Melem/s");
}

TEST_F(Host, AResetIsUntimedAndRulesOutHot) {
  const auto taken = cugate::host::measure(timed(lasting(4)).reset(lasting(1000)));
  EXPECT_EQ(taken.cold().time().count(), 4);
  EXPECT_FALSE(taken.hot());
}

TEST_F(Host, AddingAResetKeepsTheLabelOfTheColdMeasurement) {
  const auto label_of = [](const cugate::measurement& taken) {
    const auto printed = testing::PrintToString(taken);
    return printed.substr(0, printed.find(':'));
  };
  const auto both = cugate::host::measure(timed(lasting(4))).label("small");
  EXPECT_EQ(label_of(both.cold()), "small_cold");
  EXPECT_EQ(label_of(both.hot().value()), "small_hot");
  EXPECT_EQ(label_of(cugate::host::measure(timed(lasting(4)).reset([] {})).label("small").cold()), "small_cold");
}

TEST_F(Host, StopwatchSumsItsIntervals) {
  const auto body = [this](stopwatch& watch) {
    for (int i = 0; i < 2; ++i) {
      clock->now += 100;
      watch.start();
      clock->now += 3;
      watch.stop();
    }
  };
  EXPECT_EQ(cugate::host::cold(timed(body)).time().count(), 6);
}

TEST_F(Host, PhasesAreSeriesOfTheirOwn) {
  const auto taken = cugate::host::cold(timed([this](stopwatch& watch) {
    watch.phase("parse", lasting(2));
    watch.phase("emit", lasting(5));
  }));
  EXPECT_EQ(taken.phase("parse").time().count(), 2);
  EXPECT_EQ(taken.phase("emit").time().count(), 5);
  EXPECT_EQ(taken.without_phase("emit").time().count(), 7);
  EXPECT_THROW(static_cast<void>(taken.without_phase("emit").phase("emit")), cugate::error);
}

TEST_F(Host, ContestGivesTheSpeedup) {
  EXPECT_EQ(cugate::host::hot(timed(lasting(2)), timed(lasting(7))).speedup(), 3.5);
  EXPECT_THROW(static_cast<void>(cugate::host::hot(timed(lasting(2)), timed(lasting(7)).samples(9))), cugate::error);
}

TEST_F(Host, WarnsOfABodyThatUsesUpItsInput) {
  double left = 50'000;
  const auto warnings = cugate::host::hot(timed([&] { clock->now += 1 + std::exchange(left, 0); })).warnings();
  ASSERT_EQ(warnings.size(), 1U);
  EXPECT_NE(warnings[0].find("with a reset"), std::string::npos);
}

TEST_F(Host, MisuseIsNamed) {
  const auto says = [](const std::string& refusal, const char* words) {
    EXPECT_NE(refusal.find(words), std::string::npos) << refusal;
  };
  says(refusal_of(timed([](stopwatch& watch) { watch.start(); })), "without stop()");
  says(refusal_of(timed([](stopwatch& watch) { watch.stop(); })), "call start() first");
  says(refusal_of(timed([](stopwatch&) {})), "did not use it");
  says(refusal_of(
           timed([this, calls = 0](stopwatch& watch) mutable { watch.phase(std::to_string(++calls), lasting(1)); })),
       "same phases");
  says(refusal_of(timed(lasting(0))), "the time is zero");
  says(refusal_of(timed(lasting(-1))), "negative");
  says(refusal_of(timed(lasting(1)).samples(0)), "samples()");
  says(refusal_of(timed(lasting(1)).percentile(100)), "percentile()");
  says(refusal_of(timed(lasting(1)).gate_kernel(false)), "apply to the GPU");
}

}  // namespace

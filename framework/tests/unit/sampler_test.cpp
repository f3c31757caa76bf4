#include "measure/sampling/sampler.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cugate/error.hpp>
#include <utility>

#include "measure/sampling/sustained.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

// A device on which call number n takes us(n) and round number r runs at mhz(r), and whose work moves the only clock.
class Sampler : public testing::Test, public sample_source {
 protected:
  round take(std::size_t count, std::size_t batch) override {
    round taken;
    for (std::size_t i = 0; i < count; ++i) {
      taken.us.push_back(us(calls++));
      now += taken.us.back() * static_cast<double>(batch) + (flushes ? 10'000 : 0);
    }
    taken.clocks_mhz.assign(count, mhz(rounds));
    taken.starts_anew = ++rounds == restart_at;
    last_batch = batch;
    return taken;
  }

  bool waits_for_host() const override { return on_host; }
  bool stop_flushing() override { return std::exchange(flushes, false); }

  samples collected() {
    const pacing time{[this] { return now; }, [this](double pause) { now += pause; }, [this] { return preempted; }};
    return collect({this}, rules, time).front();
  }

  std::function<double(int)> us = [](int) { return 100; };
  std::function<double(int)> mhz = [](int) { return 2000; };
  sampling_rules rules;
  double now = 0;
  double preempted = 0;
  bool on_host = false;
  bool flushes = false;
  int calls = 0;
  int rounds = 0;
  int restart_at = 0;
  std::size_t last_batch = 0;
};

TEST_F(Sampler, StopsAfterOneRotationWhenSteady) {
  EXPECT_EQ(collected().us.size(), rotation * 2);
  EXPECT_EQ(last_batch, 1U);
}

TEST_F(Sampler, ASustainedLoadIsSampledAtTheClockThatItSettlesOn) {
  rules = sustained_rules();
  rules.largest_batch = 256;
  // The top clock for over a second, and then a slide of two seconds.
  mhz = [this](int) { return 2000 - 400 * std::clamp((now - 1.2e6) / 2e6, 0.0, 1.0); };
  us = [this](int) { return 2e6 / mhz(0); };
  const auto kept = collected();
  EXPECT_EQ(std::count(kept.us.begin(), kept.us.end(), 1250), kept.us.size());
  EXPECT_EQ(last_batch, 16U);
  EXPECT_EQ(kept.warnings.size(), 0U);
  EXPECT_LT(now, 6e6);
}

TEST_F(Sampler, ASustainedLoadThatNeverSettlesEndsAtTheCapWithAWarning) {
  rules = sustained_rules();
  us = [this](int) { return 1000 * (1 + 0.01 * now / 1e6); };
  const auto kept = collected();
  ASSERT_EQ(kept.warnings.size(), 1U);
  EXPECT_TRUE(contains(kept.warnings.front().text, "had not settled after 10"));
  EXPECT_LT(now, 11e6);
}

TEST_F(Sampler, StopsAtTheCapWhenNoisy) {
  us = [](int call) { return call % 2 == 0 ? 50 : 150; };
  EXPECT_GT(collected().us.size(), 300U);
  EXPECT_LT(now, 2 * rules.cap_us);
}

TEST_F(Sampler, MeetsTheSixteenthCallWithNoTimeToSpare) {
  rules.cap_us = 38'000;  // the warm-up and sixteen calls
  us = [](int call) { return call % 16 == 15 ? 5200 : 2000; };
  const auto taken = collected();
  EXPECT_EQ(taken.us.size(), rotation);
  EXPECT_NEAR(*taken.slow_calls_us, 200, 10);
}

TEST_F(Sampler, MeetsTheHundredthCallWhereTimeAllowsAndNeverGoesBeyondThat) {
  us = [](int call) { return call % 100 == 99 ? 1010 : 10; };
  EXPECT_EQ(*collected().slow_calls_us, 0);
  EXPECT_LT(calls, 24);
  calls = 0;
  rules.watch_us = 4000;
  const auto taken = collected();
  EXPECT_EQ(taken.us.size(), 2 * rotation);
  EXPECT_NEAR(*taken.slow_calls_us, 10, 0.2);
  us = [](int) { return 100; };
  now = 0;
  collected();
  EXPECT_LE(now, 4200);
}

TEST_F(Sampler, WatchesWithoutAFlushThatWouldUseUpItsTime) {
  flushes = true;
  rules.watch_us = rules.cap_us;
  us = [](int call) { return call % 50 == 49 ? 1100 : 100; };
  EXPECT_NEAR(*collected().slow_calls_us, 20, 2);
}

TEST_F(Sampler, AStraySampleFadesAmongFurtherCalls) {
  us = [](int call) { return call == 10 ? 200 : 100; };
  EXPECT_LE(*collected().slow_calls_us, 1);
}

TEST_F(Sampler, WaitingForACpuIsNoSlowCallOfHostCode) {
  rules.exactly = 160;
  us = [this](int call) {
    const double waited = call % 16 == 0 ? 3200 : 0;
    preempted += waited;
    return 100 + waited;
  };
  EXPECT_NEAR(*collected().slow_calls_us, 200, 1e-6);
  on_host = true;
  EXPECT_EQ(*collected().slow_calls_us, 0);
}

TEST_F(Sampler, TakesThreeSamplesOfASlowCall) {
  us = [](int) { return 2e6; };
  EXPECT_EQ(collected().us.size(), 3U);
  EXPECT_EQ(calls, 4);
}

TEST_F(Sampler, TakesAnExactCountAndALeastCountWhateverTheCap) {
  rules.cap_us = 1;
  rules.at_least = 200;
  EXPECT_GE(collected().us.size(), 200U);
  rules.exactly = 1234;
  EXPECT_EQ(collected().us.size(), 1234U);
}

TEST_F(Sampler, BatchesToAboutAMillisecond) {
  rules.largest_batch = 256;
  collected();
  EXPECT_EQ(last_batch, 10U);
  us = [](int) { return 1; };
  collected();
  EXPECT_EQ(last_batch, 256U);
}

TEST_F(Sampler, WarmsUpUntilTimesSettle) {
  us = [](int call) { return std::max(100.0, 300.0 - 5 * call); };
  const auto taken = collected().us;
  EXPECT_EQ(*std::max_element(taken.begin(), taken.end()), 100);
}

TEST_F(Sampler, WarmsUpWhileTheClockRisesButOnlyUpToTheCap) {
  mhz = [](int round) { return std::min(2000, 500 + 100 * round); };
  EXPECT_EQ(collected().clocks_mhz.front(), 2000);
  mhz = [](int round) { return 100.0 * round * round; };
  now = 0;
  collected();
  EXPECT_LT(now, 2 * rules.cap_us);
}

TEST_F(Sampler, RetakesThrottledRounds) {
  mhz = [](int round) { return round == 5 || round == 6 ? 1200 : 2000; };
  const auto taken = collected();
  EXPECT_EQ(*std::min_element(taken.clocks_mhz.begin(), taken.clocks_mhz.end()), 2000);
  EXPECT_TRUE(taken.warnings.empty());
}

TEST_F(Sampler, AnswersAndWarnsIfThrottlingLasts) {
  mhz = [](int round) { return round < 4 ? 2000 : 1200; };
  const auto taken = collected();
  EXPECT_GE(taken.us.size(), rotation);
  EXPECT_EQ(texts_of(taken.warnings), std::vector<std::string>{"the SM clock stayed throttled, at 1200 of 2000 MHz"});
}

TEST_F(Sampler, OneHighReadingOfTheClockIsNoThrottling) {
  mhz = [](int round) { return round == 1 ? 2400 : 2000; };
  EXPECT_TRUE(collected().warnings.empty());
}

TEST_F(Sampler, ATimerThatReadsZeroGrowsTheBatchByStepsOnly) {
  rules.largest_batch = 1'000'000;
  us = [](int call) { return call == 0 ? 0 : 1000; };
  collected();
  EXPECT_LT(now, 1e6);
}

TEST_F(Sampler, ATimeThatIsNoNumberFailsAtOnce) {
  us = [](int) { return NAN; };
  EXPECT_THROW(collected(), error);
  EXPECT_EQ(calls, 1);
}

TEST_F(Sampler, DropsSamplesFromBeforeTheWayOfTimingChanged) {
  restart_at = 6;
  us = [this](int) { return rounds + 1 < restart_at ? 100 : 110; };
  const auto taken = collected().us;
  EXPECT_EQ(*std::min_element(taken.begin(), taken.end()), 110);
}

}  // namespace
}  // namespace cugate::core

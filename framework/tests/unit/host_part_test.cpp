// The time that a caller waits for the host, on hosts of chosen speeds. The values are made up.
#include <gtest/gtest.h>

#include "made_up.hpp"

namespace cugate::core {
namespace {

// It prepares on the host, launches, and waits.
struct host_step {
  double computing_us = 1000;
  double spinning_us = 0;  // as long on any host
  double driver_us = 30;
  double device_us = 100;
  double migrating_us = 0;
  double slowness = 1;  // of the host
  double unseen_slowness = 1;
  double load = 0;
  double spread = 0.025;
  bool synchronises = true;
  double waits = 1;
  double launches = 1;
  double cpu_slowness = 1;  // which only its reference shows
  double threads = 1;
  timing method = timing::events;
  bool has_references = true;  // as those of older releases have not
  bool has_cupti = true;
  std::optional<std::vector<cost>> costs;

  result on(const char* card, std::size_t runs) const {
    auto made = result_of({});
    made.setup.method = method;
    made.software.synchronises = synchronises;
    made.profile = {{{"work", 1, device_us}}, {{"launches", launches}, {"synchronisations", waits}}, timeline{}};
    made.profile->costs = costs;
    for (std::size_t i = 0; i < runs; ++i) {
      const double noise = ten_around(1, spread)[(4 + i * 7) % 10];
      const double code_us = (computing_us * slowness * unseen_slowness + spinning_us) * noise;
      const double host_us = code_us + driver_us * slowness;
      const double waited_us = device_us + migrating_us * noise;
      const bool is_blocked = !synchronises && method == timing::events;
      auto& values = made.runs_to_change().emplace_back(run_of({waited_us + (is_blocked ? 3 : host_us)}, card)).values;
      values[quantity_kind::host_time] = host_us + (synchronises ? waited_us : 0);
      if (is_blocked) values[quantity_kind::launch_cost] = host_us / (4 * slowness);
      if (has_cupti) values[quantity_kind::device_time] = device_us;
      if (!has_references) continue;
      values[{quantity_kind::host_reference, "arithmetic"}] = 10 * slowness * cpu_slowness;
      values[{quantity_kind::host_reference, driver_reference}] = 10 * slowness;
      values[quantity_kind::host_load] = load;
      if (!has_cupti) continue;
      if (threads > 1) values[quantity_kind::calling_threads] = threads;
      values[quantity_kind::host_code_time] = code_us;
      values[quantity_kind::driver_time] = driver_us * slowness;
    }
    return made;
  }
};

class HostPart : public testing::Test {
 protected:
  judged judged_on(const char* card = "new", std::size_t runs = 6) const {
    auto rules = strictly();
    rules.evidence = source;
    return judge_against(now.on(card, runs), suite_from(before.on("a", 10)), rules);
  }
  outcome kind(const char* card = "new") const { return judged_on(card).verdict.kind; }
  testing::AssertionResult is_left_open(const char* card = "new") const {
    const auto decided = judged_on(card).verdict;
    if (decided.kind == outcome::inconclusive && decided.deciding().doubt == doubt::host && !decided.fails)
      return testing::AssertionSuccess();
    return testing::AssertionFailure() << name_of(decided.kind) << ": " << decided.reason;
  }

  host_step before;
  host_step now;
  evidence source = evidence::live;
};

// A new host may take twice as long in the driver, which would hide either change.
TEST_F(HostPart, InAStepOfManyLaunchesTheTraceTellsTheCodeFromTheHost) {
  before.driver_us = now.driver_us = 3000;
  now.driver_us = 4500;
  EXPECT_TRUE(is_left_open());
  now.waits = 200;
  EXPECT_EQ(kind(), outcome::regressed);
  now.load = 1;
  EXPECT_EQ(kind(), outcome::inconclusive);

  now = before;
  now.computing_us = 1400;
  EXPECT_EQ(kind(), outcome::regressed);
  now.driver_us = 4000;
  EXPECT_TRUE(is_left_open());
  now.computing_us = 2500;
  EXPECT_EQ(kind(), outcome::regressed);
}

TEST_F(HostPart, UnchangedCodePassesAtItsFirstRun) {
  for (const char* card : {"a", "new"}) {
    now.unseen_slowness = 1.03;
    EXPECT_EQ(judged_on(card, 1).verdict.kind, outcome::pass) << card;
  }
}

TEST_F(HostPart, SlowerHostCodeFailsOnAnyLikeOrSlowerHostAndIsNamed) {
  now.computing_us = 1400;
  for (const double slowness : {0.9, 1.0, 1.3, 2.0}) {
    now.slowness = slowness;
    EXPECT_EQ(kind(), outcome::regressed) << slowness;
  }
  EXPECT_EQ(judged_on().verdict.causes.at(0).kind, "host_code");
}

TEST_F(HostPart, UnchangedCodeNeverFailsOnAnyHost) {
  for (const double spinning_us : {0.0, 500.0, 1000.0}) {
    for (const double slowness : {0.5, 0.8, 1.1, 1.4, 3.0}) {
      before.spinning_us = spinning_us;
      before.computing_us = 1000 - spinning_us;
      now = before;
      now.slowness = slowness;
      const auto decided = judged_on().verdict;
      EXPECT_FALSE(decided.fails || decided.has_moved())
          << spinning_us << " us at " << slowness << ": " << decided.reason;
    }
  }
}

TEST_F(HostPart, WhatAHostOfAnotherSpeedCouldHideNeverPasses) {
  now.slowness = 0.7;
  EXPECT_EQ(kind(), outcome::pass);
  now.computing_us = 1400;
  EXPECT_TRUE(is_left_open()) << "it takes as long as a busy wait would";

  before.computing_us = 0;
  before.spinning_us = 1000;
  now = before;
  now.spinning_us = 1400;
  EXPECT_EQ(kind(), outcome::regressed);
  now.slowness = 1.4;
  EXPECT_TRUE(is_left_open()) << "it takes as long as unchanged arithmetic would";
  now.spinning_us = 1000;
  EXPECT_EQ(kind(), outcome::pass);
}

TEST_F(HostPart, ASmallStepIsLeftOpenAndFailsUnderAb) {
  before.spread = now.spread = 0.01;
  now.computing_us = 1090;
  EXPECT_TRUE(is_left_open("a"));
  EXPECT_TRUE(judged_on("a").verdict.deciding().hopeless);
  source = evidence::interleaved;
  EXPECT_EQ(kind("a"), outcome::regressed);
  before.has_references = now.has_references = false;
  EXPECT_EQ(kind("a"), outcome::regressed);
}

TEST_F(HostPart, UnderAbNoStepThatIsClearlyBeyondTheTolerancePasses) {
  source = evidence::interleaved;
  for (now.computing_us = 1050; now.computing_us < 1200; now.computing_us += 10) EXPECT_NE(kind("a"), outcome::pass);
}

TEST_F(HostPart, ABusyHostConvictsOnlyTheDeviceOrAGrossStep) {
  now.load = 1;
  EXPECT_EQ(kind(), outcome::pass);
  now.unseen_slowness = 4;
  EXPECT_TRUE(is_left_open());
  before.has_references = false;
  EXPECT_TRUE(is_left_open());
  now.device_us = 110;
  EXPECT_EQ(kind(), outcome::regressed);
  now.device_us = 100;
  now.computing_us = 10'000;
  EXPECT_EQ(kind(), outcome::regressed);
}

TEST_F(HostPart, AnOlderBaselineLeavesOpenWhatHostsDifferBy) {
  before.has_references = false;
  EXPECT_EQ(kind(), outcome::pass);
  now.computing_us = 1400;
  EXPECT_TRUE(is_left_open("a"));
  now.computing_us = 1800;
  EXPECT_TRUE(is_left_open());
  EXPECT_EQ(kind("a"), outcome::regressed);
}

TEST_F(HostPart, AnAddedWaitIsNotExcusedByASlowerHostThatHasLittleOfTheTime) {
  before.computing_us = 0;
  before.driver_us = 1000;
  before.device_us = 9000;
  now = before;
  now.slowness = 1.3;
  now.waits = 50;
  EXPECT_NE(kind(), outcome::regressed);
  now.driver_us = 1500;
  EXPECT_EQ(kind(), outcome::regressed);
  now.waits = 1;
  EXPECT_TRUE(is_left_open());
}

TEST_F(HostPart, ABodyThatWakesAnotherThreadMayOutgrowTheReferences) {
  now.slowness = 1.35;
  now.unseen_slowness = 1.45;
  EXPECT_EQ(kind(), outcome::regressed);
  before.threads = now.threads = 2;
  EXPECT_TRUE(is_left_open());
  now.unseen_slowness = 2.5;
  EXPECT_EQ(kind(), outcome::regressed);
}

TEST_F(HostPart, SoMayOneThatOnlyTheSlowerHostMakesItsCallerWaitFor) {
  before.synchronises = false;
  before.threads = 2;
  before.device_us = 1200;
  now = before;
  now.slowness = 1.35;
  now.unseen_slowness = 1.45;
  EXPECT_TRUE(is_left_open());
}

TEST_F(HostPart, OneLaunchFromPythonIsNotHeldToItsLaunchCostBecauseTheHostIsSlower) {
  before.synchronises = false;
  before.computing_us = 12;
  before.driver_us = 6;
  before.device_us = 25;
  now = before;
  now.slowness = 1.3;
  now.unseen_slowness = 1.9;
  EXPECT_EQ(kind(), outcome::pass);
  now.slowness = now.unseen_slowness = 1;
  now.computing_us += 25;
  EXPECT_EQ(kind(), outcome::regressed);
}

TEST_F(HostPart, NewPythonSettlesALaunchCostAtTheEdgeOfItsTolerance) {
  const auto sampled = [](double own_us, double framework_us) {
    std::vector<cost> costs(2, {part_kind::host_code, "", "step"});
    costs[0].time_us = own_us;
    costs[1].time_us = framework_us;
    costs[1].callee = "the framework";
    return costs;
  };
  before.synchronises = false;
  before.computing_us = 60;
  before.driver_us = 280;
  before.costs = sampled(10, 320);
  now = before;
  now.computing_us += 72;
  now.cpu_slowness = 1.11;
  now.costs = sampled(104, 330);
  EXPECT_EQ(kind(), outcome::regressed);
  now.costs = sampled(104, 600);  // as much of a slower host's
  EXPECT_EQ(kind(), outcome::inconclusive);
  now.costs = sampled(134, 330);
  before.costs = sampled(50, 320);  // it is not new
  EXPECT_EQ(kind(), outcome::inconclusive);
  before.costs = sampled(10, 320);
  now.computing_us = before.computing_us;  // the trace alone fails nothing
  EXPECT_EQ(kind(), outcome::pass);
}

// The first launch costs are those of an unchanged Triton launch on a host that others shared.
TEST_F(HostPart, ShortStretchesOfCodeThatASlowerHostMakesLongAreNoNewCode) {
  before.synchronises = false;
  before.computing_us = 30;
  before.driver_us = 160;
  before.device_us = 25;
  now = before;
  now.cpu_slowness = 1.54;
  now.computing_us = 130;
  now.driver_us = 170;
  before.spread = now.spread = 0.07;
  const auto judged_with = [&](const std::vector<double>& launch_costs) {
    auto measured = now.on("new", launch_costs.size());
    for (std::size_t i = 0; i < launch_costs.size(); ++i)
      measured.runs_to_change()[i].values[quantity_kind::launch_cost] = 47.5 * launch_costs[i];
    return judge_against(measured, suite_from(before.on("a", 10)), strictly()).verdict.kind;
  };
  EXPECT_EQ(judged_with({1.42, 2.3, 1.48, 1.3, 1.8, 1.25, 1.88, 1.83, 1.37, 2.03}), outcome::inconclusive);
  EXPECT_EQ(judged_with({2.0, 2.1, 2.0, 1.4, 2.2, 2.1, 2.0, 2.1, 2.2, 2.0}), outcome::inconclusive);
  EXPECT_EQ(judged_with({2.0, 2.1, 2.0, 1.9, 2.2, 2.1, 2.0, 2.1, 2.2, 2.0}), outcome::regressed);
}

TEST_F(HostPart, SlowerCodeOnAHostOfWanderingSpeedFailsOnceEveryRunShowsIt) {
  before.spread = now.spread = 0.07;
  now.computing_us = 1400;
  EXPECT_EQ(kind(), outcome::regressed);
  before.spread = now.spread = 0.2;
  EXPECT_NE(kind(), outcome::regressed);
}

TEST_F(HostPart, ANoisyHostPartIsNoPass) {
  before.spread = now.spread = 0.3;
  EXPECT_EQ(judged_on("a", 1).verdict.kind, outcome::inconclusive);
}

TEST_F(HostPart, FasterHostCodeTightensTheBaseline) {
  now.computing_us = 600;
  EXPECT_EQ(kind(), outcome::improved);
}

TEST_F(HostPart, MigrationGetsNoneOfTheHostsAllowance) {
  before.computing_us = 0;
  before.device_us = 10;
  before.migrating_us = 1400;
  before.synchronises = false;
  before.method = timing::wall_clock;
  now = before;
  now.migrating_us *= 1.45;
  now.slowness = 1.5;
  EXPECT_EQ(kind(), outcome::regressed);
  EXPECT_EQ(judged_on().verdict.causes.at(0).kind, "unrecorded_work");
  before.has_references = now.has_references = false;
  EXPECT_EQ(kind(), outcome::regressed);
}

TEST_F(HostPart, WithoutCuptiASlowerHostIsStillNoRegression) {
  before.has_cupti = now.has_cupti = false;
  now.slowness = 1.3;
  EXPECT_TRUE(is_left_open());
  now.computing_us = 1400;
  EXPECT_EQ(kind(), outcome::regressed);
}

TEST_F(HostPart, ABodyThatNeverWaitsButKeepsItsCallerIsJudgedByItsHostTime) {
  before.synchronises = false;
  before.spinning_us = std::exchange(before.computing_us, 0);
  now = before;
  now.slowness = 0.7;
  EXPECT_FALSE(judged_on().verdict.fails) << "launches are quicker there, and the wait is not";
  now.slowness = 1;
  now.spinning_us = 1400;
  EXPECT_EQ(kind(), outcome::regressed);
  EXPECT_EQ(judged_on().verdict.causes.at(0).kind, "host_code");
}

TEST_F(HostPart, DearerLaunchesOnASlowerCpuFailOnlyIfThereAreMoreOfThem) {
  before.synchronises = false;
  before.computing_us = 10;
  before.driver_us = 400;
  before.launches = 30;
  now = before;
  now.driver_us = 530;
  EXPECT_EQ(kind(), outcome::regressed);
  now.cpu_slowness = 1.45;
  EXPECT_TRUE(is_left_open());
  now.launches = 40;
  EXPECT_EQ(kind(), outcome::regressed);
}

TEST_F(HostPart, LaunchesAreNotConvictedOnABusyHost) {
  before.synchronises = false;
  before.computing_us = 10;
  before.driver_us = 400;
  now = before;
  now.driver_us = 900;
  EXPECT_EQ(kind(), outcome::regressed);
  now.load = 1;
  EXPECT_TRUE(is_left_open());
}

}  // namespace
}  // namespace cugate::core

#include <gtest/gtest.h>

#include <cmath>

#include "made_up.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

const baseline_suite at_100 = suite_from(result_of(ten_around(100)));

outcome kind_of(const result& measured, const baseline_suite& suite = at_100) {
  return judge(measured, suite, {}).kind;
}

result with_samples(const std::vector<double>& samples_us, int runs) {
  auto made = result_of({});
  for (int i = 0; i < runs; ++i) made.runs_to_change().push_back(run_of(samples_us));
  return made;
}

std::vector<double> two_modes(std::size_t slow_of_100) {
  std::vector<double> samples(100, 100);
  std::fill_n(samples.begin(), slow_of_100, 120);
  return samples;
}

result with_host_time(const std::vector<double>& times_us, double host_us) {
  auto made = result_of(times_us);
  for (auto& taken : made.runs_to_change()) taken.values[quantity_kind::host_time] = host_us;
  return made;
}

result with_limit(const std::vector<double>& times_us, double limit_us) {
  auto made = result_of(times_us);
  made.limit = "faster than the limit";
  for (auto& taken : made.runs_to_change()) taken.values[quantity_kind::limit] = limit_us;
  return made;
}

TEST(Judge, TellsTheFourOutcomesApart) {
  EXPECT_EQ(kind_of(result_of({101})), outcome::pass);
  EXPECT_EQ(kind_of(result_of({102})), outcome::inconclusive);
  EXPECT_EQ(kind_of(result_of({104})), outcome::regressed);
  EXPECT_EQ(kind_of(result_of({95})), outcome::improved);
}

TEST(Judge, AColdBaselineOfRelease1HidesNoSlowdown) {
  const auto cold = [](const std::vector<double>& times_us) {
    auto made = result_of(times_us);
    made.setup.cache = cache_state::cold;
    made.setup.method = timing::events;
    return made;
  };
  auto suite = suite_from(cold(ten_around(10)));
  EXPECT_EQ(kind_of(cold({10.1, 10.1}), suite), outcome::pass);
  EXPECT_EQ(kind_of(cold({9.1, 9.1}), suite), outcome::improved);
  suite.entries.begin()->second.cards.front().run_ids.clear();
  const auto unsure = judge(cold({10.1, 10.1}), suite, {});
  EXPECT_EQ(unsure.kind, outcome::inconclusive);
  EXPECT_EQ(unsure.comparison->doubt, doubt::old_baseline);
  EXPECT_NEAR(unsure.comparison->high, 10.1 / 9 - 1, 0.005);
  EXPECT_FALSE(wants_another_run(unsure, 2, {}));
  EXPECT_EQ(kind_of(cold({9.1, 9.1}), suite), outcome::pass);
  EXPECT_EQ(kind_of(cold({8, 8}), suite), outcome::improved);
  EXPECT_EQ(kind_of(cold({11, 11}), suite), outcome::regressed);
}

TEST(Judge, IntervalIsStudentsOnAKnownCard) {
  const auto baseline = result_of(ten_around(100, 0.01));
  std::vector<double> logs;
  for (const auto& taken : baseline.runs()) logs.push_back(std::log(taken.values.at(quantity_kind::time)));
  const double margin = 1.8331 * std::sqrt(sample_variance(logs) * 1.1);  // t(0.95, 9)
  const auto numbers = *judge(result_of({100}), suite_from(baseline), {}).comparison;
  EXPECT_NEAR(std::log1p(numbers.high) - std::log1p(numbers.change), margin, 1e-5);
}

TEST(Judge, AnUnseenOrUnnamedCardWidensTheInterval) {
  const auto width = [](const std::string& card) {
    const auto numbers = *judge(result_of({100}, card), at_100, {}).comparison;
    return numbers.high - numbers.low;
  };
  EXPECT_GT(width("b"), 1.5 * width("a"));
  EXPECT_EQ(width(""), width("b"));
}

TEST(Judge, AStepThatAnOddCardExplainsIsNoRegressionOnANewOne) {
  const std::vector<double> slower(6, 103.3);
  EXPECT_EQ(kind_of(result_of(slower, "a")), outcome::regressed);
  const auto on_new = judge(result_of(slower, "b"), at_100, strictly());
  EXPECT_TRUE(on_new.kind == outcome::inconclusive && !on_new.fails && contains(on_new.reason, "has not seen"));
  EXPECT_EQ(kind_of(result_of({104, 104}, "b")), outcome::regressed);
}

TEST(Judge, AKnownCardIsComparedWithItself) {
  auto pooled_runs = result_of(ten_around(100));
  const auto second = result_of(ten_around(101), "b");
  for (const auto& taken : second.runs()) pooled_runs.runs_to_change().push_back(taken);
  const auto suite = suite_from(pooled_runs);
  EXPECT_NEAR(judge(result_of({101}, "b"), suite, {}).comparison->reference, 101, 0.01);
  EXPECT_NEAR(judge(result_of({101}, "c"), suite, {}).comparison->reference, 100.5, 0.01);
}

TEST(Judge, SaysWhenItAssumesASpread) {
  const auto few = judge(result_of({100}), suite_from(result_of({100, 100})), {});
  ASSERT_EQ(few.notes.size(), 1U);
  EXPECT_TRUE(contains(few.notes[0], "too few runs"));
  const auto many = judge(result_of({100}), at_100, {});
  EXPECT_TRUE(many.notes.empty());
  EXPECT_GT(few.comparison->detectable, many.comparison->detectable);
}

TEST(Judge, AGrowingSlowModeRegressesAndOneOutlierDoesNot) {
  const auto suite = suite_from(with_samples(two_modes(5), 10));
  EXPECT_EQ(kind_of(with_samples(two_modes(35), 3), suite), outcome::regressed);
  EXPECT_EQ(kind_of(with_samples({100, 100, 10'000}, 1), suite), outcome::pass);
}

TEST(Judge, APercentileSeesWhatTheWholeDoesNot) {
  const auto before = with_samples(two_modes(1), 10);
  const auto now = with_samples(two_modes(8), 3);
  EXPECT_EQ(kind_of(now, suite_from(before)), outcome::pass);
  EXPECT_EQ(kind_of(percentile_series(now, 95), suite_from(percentile_series(before, 95))), outcome::regressed);
}

TEST(Judge, IdenticalSamplesAreValid) {
  const auto suite = suite_from(with_samples({64, 64, 64}, 10));
  EXPECT_EQ(kind_of(with_samples({64, 64, 64}, 1), suite), outcome::pass);
  EXPECT_EQ(kind_of(with_samples({96, 96, 96}, 1), suite), outcome::regressed);
}

TEST(Judge, SetsAsideOneDisturbedRunButNeverAFastOne) {
  EXPECT_EQ(kind_of(result_of({300, 100, 100.1, 99.9})), outcome::pass);
  EXPECT_EQ(kind_of(result_of({100, 110, 110, 110})), outcome::inconclusive);
}

TEST(Judge, BadSamplesAreErrorsThatNameTheirSource) {
  for (const auto& samples : std::vector<std::vector<double>>{{}, {NAN}, {1, INFINITY}, {1, -1}, {1e12}, {0, 0}}) {
    auto measured = result_of({100});
    measured.runs_to_change()[0].samples = samples;
    summarise(measured, "file.json");
    const auto decided = judge(measured, at_100, {});
    EXPECT_TRUE(decided.kind == outcome::error && decided.fails);
    EXPECT_TRUE(starts_with(decided.reason, "file.json: Suite.Test/cold: ")) << decided.reason;
  }
}

TEST(Judge, OtherWorkIsNotComparableAndOtherSoftwareIsShown) {
  auto measured = result_of({110});
  measured.software.versions["driver"] = "590";
  const auto compared = judge(measured, at_100, {});
  EXPECT_EQ(compared.kind, outcome::regressed);
  EXPECT_EQ(compared.differences, std::vector<std::string>{"driver none -> 590"});
  measured.work.elements = 4'000'000;
  const auto refused = judge(measured, at_100, {});
  EXPECT_EQ(refused.kind, outcome::not_comparable);
  EXPECT_TRUE(contains(refused.reason, "elements none -> 4000000"));
}

TEST(Judge, ALowerClockIsANoteAndNoAcquittal) {
  auto before = result_of(ten_around(100));
  for (auto& taken : before.runs_to_change()) taken.values[quantity_kind::sm_clock] = 1980;
  auto now = result_of({110});
  now.runs_to_change()[0].values[quantity_kind::sm_clock] = 1800;
  const auto decided = judge(now, suite_from(before), {});
  EXPECT_EQ(decided.kind, outcome::regressed);
  EXPECT_EQ(decided.notes, std::vector<std::string>{"the SM clock was 1800 MHz, against 1980 in the baseline"});
}

TEST(Judge, HostTimeMustBothDoubleAndGrowByFiftyMicroseconds) {
  const auto quick = suite_from(with_host_time(ten_around(100), 5));
  EXPECT_EQ(kind_of(with_host_time({100}, 50), quick), outcome::pass);
  EXPECT_EQ(kind_of(with_host_time({100}, 60), quick), outcome::regressed);
  const auto slow = suite_from(with_host_time(ten_around(100), 200));
  auto measured = with_host_time({100}, 390);
  EXPECT_EQ(kind_of(measured, slow), outcome::pass);
  measured.assertion.host_factor = 1.5;
  EXPECT_EQ(kind_of(measured, slow), outcome::regressed);
}

TEST(Judge, RunsOnABusyCardAreNoEvidenceOfARegression) {
  auto measured = result_of({200, 200});
  for (auto& taken : measured.runs_to_change()) taken.busy = true;
  const auto loaded = judge(measured, at_100, {});
  EXPECT_EQ(loaded.kind, outcome::inconclusive);
  EXPECT_TRUE(contains(loaded.reason, "another process"));
  measured.runs_to_change().push_back(run_of({100}));
  EXPECT_EQ(kind_of(measured), outcome::pass);
}

TEST(Judge, LimitsNeedNoBaseline) {
  EXPECT_EQ(kind_of(with_limit({90}, 100), {}), outcome::pass);
  EXPECT_EQ(kind_of(with_limit({100}, 100), {}), outcome::inconclusive);
  EXPECT_EQ(kind_of(with_limit({110, 110}, 100), {}), outcome::regressed);
}

TEST(Judge, StrictModeFailsWhatLacksEvidence) {
  const auto unsteady = result_of({108, 130, 115});
  const auto unproven = judge(unsteady, at_100, strictly());
  EXPECT_TRUE(unproven.kind == outcome::inconclusive && unproven.fails);
  EXPECT_TRUE(contains(unproven.reason, "It fails a strict run, as it is over three tolerances")) << unproven.reason;
  EXPECT_FALSE(judge(unsteady, at_100, {}).fails);
  EXPECT_FALSE(judge(result_of({103, 108, 105}), at_100, strictly()).fails);
  EXPECT_TRUE(judge(result_of({100}), {}, strictly()).fails);
  EXPECT_FALSE(judge(result_of({100}), {}, {}).fails);
}

TEST(Judge, WhatTheBaselinesOwnSpreadExplainsNeverFails) {
  const auto noisy = suite_from(result_of(ten_around(100, 0.25)));
  for (const auto& times : {std::vector<double>{107}, {170, 180}, {150, 130, 160, 140, 120, 150}}) {
    const auto decided = judge(result_of(times), noisy, strictly());
    EXPECT_TRUE(decided.kind == outcome::inconclusive && !decided.fails) << decided.reason;
  }
  const auto tripled = judge(result_of(ten_around(300, 0.25)), noisy, {});
  EXPECT_EQ(tripled.kind, outcome::regressed);
  EXPECT_EQ(tripled.comparison->runs_to_confirm, most_runs);
  EXPECT_EQ(judge(result_of({300}), at_100, {}).comparison->runs_to_confirm, 2U);
}

TEST(Judge, ABaselineOfFewNoisyRunsStillCatchesAGrossSlowdown) {
  EXPECT_EQ(kind_of(result_of({500}), suite_from(result_of({90, 110}))), outcome::regressed);
}

TEST(Judge, SlowerRunsDoNotExcuseASlowdownThatTheOthersProve) {
  EXPECT_EQ(kind_of(result_of({103, 103.1, 102.9, 103, 103, 103, 110, 112, 110, 111})), outcome::regressed);
  EXPECT_EQ(kind_of(result_of({101, 101.1, 100.9, 101, 101, 101, 110, 112, 110, 111})), outcome::inconclusive);
}

TEST(Judge, ThreeTimesSlowerRegressesOnAnUnseenCardHoweverTransfersDiffer) {
  auto three = result_of({});
  for (const double level : {320, 345, 416}) {
    for (const double time : ten_around(level, 0.15)) three.runs_to_change().push_back(run_of({time}, shortest(level)));
  }
  EXPECT_EQ(kind_of(result_of({900, 1250, 1000}, "new"), suite_from(three)), outcome::regressed);
}

TEST(Judge, HalfOfAllProcessesTwiceAsSlowFailsAStrictRun) {
  EXPECT_TRUE(judge(result_of({100, 200, 100, 200, 100, 200}), at_100, strictly()).fails);
}

result on_eight_cards(std::size_t runs, double third_card_us) {
  auto made = result_of({});
  for (int card = 0; card < 8; ++card) {
    const auto times = ten_around(card == 2 ? third_card_us : 100);
    for (std::size_t i = 0; i < runs; ++i) made.runs_to_change().push_back(run_of({times[i]}, std::to_string(card)));
  }
  return made;
}

TEST(Judge, OneSlowCardOfEightIsNotAveragedAway) {
  const auto suite = suite_from(on_eight_cards(10, 100));
  const auto slow = judge(on_eight_cards(10, 104), suite, {});
  EXPECT_EQ(slow.kind, outcome::regressed);
  EXPECT_EQ(slow.reason, "on card 2, 4% slower, against a tolerance of 2%");
  const auto once = judge(on_eight_cards(1, 110), suite, strictly());
  EXPECT_TRUE(once.kind == outcome::inconclusive && once.comparison->card == "2" && !once.fails);
  EXPECT_EQ(kind_of(on_eight_cards(10, 101), suite), outcome::pass);
  const auto all = judge(result_of({110, 110, 110}, "2"), suite, {});
  EXPECT_EQ(all.comparison->card, "");
}

TEST(Judge, NumberedCardsThatEachRepeatTheirLevelPassHoweverTheyDiffer) {
  const auto on_two = [](double first_us, double second_us) {
    auto made = result_of(ten_around(first_us), "?0");
    for (const double time : ten_around(second_us)) made.runs_to_change().push_back(run_of({time}, "?1"));
    return made;
  };
  const auto suite = suite_from(on_two(100, 106));
  EXPECT_EQ(kind_of(on_two(100.1, 106.1), suite), outcome::pass);
  EXPECT_EQ(kind_of(on_two(106, 100), suite), outcome::inconclusive);
}

TEST(Judge, OnlyAnErrorFailsAnAdvisoryMeasurement) {
  auto measured = result_of({200});
  measured.assertion.advisory = "noisy";
  const auto decided = judge(measured, at_100, strictly());
  EXPECT_TRUE(decided.kind == outcome::regressed && !decided.fails && !decided.gating);
  measured.state = failed{"broken"};
  EXPECT_TRUE(judge(measured, at_100, {}).fails);
}

TEST(Judge, ADisturbedRunOfTheBaselineBlindsNothingAndCostsMoreConfirmation) {
  for (const double disturbed : {180.0, 104.0, 70.0}) {
    auto times = ten_around(100);
    times[3] = times[7] = disturbed;
    const auto decided = judge(result_of({104, 104, 104}), suite_from(result_of(times)), {});
    EXPECT_EQ(decided.kind, outcome::regressed) << disturbed;
    EXPECT_NEAR(decided.comparison->reference, 100, 0.1);
    EXPECT_EQ(decided.comparison->runs_to_confirm, most_runs);
  }
}

TEST(Judge, OneDisturbedRunOfThreeChangesNoVerdict) {
  EXPECT_EQ(kind_of(result_of({100, 150, 100})), outcome::pass);
  EXPECT_EQ(kind_of(result_of({110, 165, 110})), outcome::regressed);
}

TEST(Judge, ASlowerOrNoisierCardBlindsNoOtherCard) {
  for (const auto& times : {ten_around(102), ten_around(130), ten_around(100, 0.05)}) {
    auto both = result_of(ten_around(100));
    for (const double time : times) both.runs_to_change().push_back(run_of({time}, "b"));
    EXPECT_EQ(kind_of(result_of({103.5, 103.5, 103.5}), suite_from(both)), outcome::regressed) << times.back();
    EXPECT_EQ(kind_of(result_of({100}), suite_from(both)), outcome::pass);
  }
}

TEST(Judge, AnUnseenCardFarBeyondTwoThatDifferRegresses) {
  auto both = result_of(ten_around(100));
  for (const double time : ten_around(102)) both.runs_to_change().push_back(run_of({time}, "b"));
  EXPECT_EQ(kind_of(result_of({108, 108, 108}, "c"), suite_from(both)), outcome::regressed);
  EXPECT_EQ(kind_of(result_of({104, 104, 104}, "c"), suite_from(both)), outcome::inconclusive);
}

TEST(Judge, AnIntervalWhollyOverTheToleranceIsNeverCalledTooNoisy) {
  const auto noisy = suite_from(result_of(ten_around(100, 0.06)));
  for (double time = 100; time < 200; time += 0.5) {
    const auto decided = judge(result_of({time}), noisy, {});
    const auto low = decided.comparison->low;
    EXPECT_FALSE(low > 0.02 && contains(decided.reason, "too noisy")) << decided.reason;
    EXPECT_TRUE(time < 180 || decided.kind == outcome::regressed) << decided.reason;
  }
}

TEST(Judge, WhatAnOddCardExplainsFailsNoStrictRunAtATightTolerance) {
  auto rules = strictly();
  rules.tolerance.percent = 0.5;
  EXPECT_FALSE(judge(result_of(std::vector<double>(6, 102), "b"), at_100, rules).fails);
  EXPECT_TRUE(judge(result_of(std::vector<double>(6, 102), "a"), at_100, rules).fails);
}

TEST(Judge, APercentileMayMoveByOneTickOfOlderEvents) {
  const auto at = [](double tail, int runs) {
    std::vector<double> samples(100, 10.24);
    std::fill_n(samples.begin(), 8, tail);
    return percentile_series(with_samples(samples, runs), 95);
  };
  EXPECT_NE(kind_of(at(11.264, 6), suite_from(at(10.24, 10))), outcome::regressed);
  EXPECT_EQ(kind_of(at(12.288, 6), suite_from(at(10.24, 10))), outcome::regressed);
}

}  // namespace
}  // namespace cugate::core

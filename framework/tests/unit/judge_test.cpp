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
  for (int i = 0; i < runs; ++i) made.runs.push_back(run_of(samples_us));
  return made;
}

std::vector<double> two_modes(std::size_t slow_of_100) {
  std::vector<double> samples(100, 100);
  std::fill_n(samples.begin(), slow_of_100, 120);
  return samples;
}

result with_host_time(const std::vector<double>& times_us, double host_us) {
  auto made = result_of(times_us);
  for (auto& taken : made.runs) taken.host_us = host_us;
  return made;
}

result with_limit(const std::vector<double>& times_us, double limit_us) {
  auto made = result_of(times_us);
  made.limit = "faster than the limit";
  for (auto& taken : made.runs) taken.limit_us = limit_us;
  return made;
}

TEST(Judge, TellsTheFourOutcomesApart) {
  EXPECT_EQ(kind_of(result_of({101})), outcome::pass);
  EXPECT_EQ(kind_of(result_of({102})), outcome::inconclusive);
  EXPECT_EQ(kind_of(result_of({104})), outcome::regressed);
  EXPECT_EQ(kind_of(result_of({95})), outcome::improved);
}

TEST(Judge, IntervalIsStudentsOnAKnownCard) {
  const auto baseline = result_of(ten_around(100, 0.01));
  std::vector<double> logs;
  for (const auto& taken : baseline.runs) logs.push_back(std::log(taken.time_us));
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
  for (const auto& taken : result_of(ten_around(101), "b").runs) pooled_runs.runs.push_back(taken);
  const auto suite = suite_from(pooled_runs);
  EXPECT_NEAR(judge(result_of({101}, "b"), suite, {}).comparison->reference_us, 101, 0.01);
  EXPECT_NEAR(judge(result_of({101}, "c"), suite, {}).comparison->reference_us, 100.5, 0.01);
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
    measured.runs[0].samples_us = samples;
    summarise(measured, "file.json");
    const auto decided = judge(measured, at_100, {});
    EXPECT_TRUE(decided.kind == outcome::error && decided.fails);
    EXPECT_TRUE(starts_with(decided.reason, "file.json: Suite.Test/cold: ")) << decided.reason;
  }
}

TEST(Judge, OtherWorkIsNotComparableAndOtherSoftwareIsShown) {
  auto measured = result_of({110});
  measured.software["driver"] = "590";
  const auto compared = judge(measured, at_100, {});
  EXPECT_EQ(compared.kind, outcome::regressed);
  EXPECT_EQ(compared.differences, std::vector<std::string>{"driver none -> 590"});
  measured.work["elements"] = 4'000'000;
  const auto refused = judge(measured, at_100, {});
  EXPECT_EQ(refused.kind, outcome::not_comparable);
  EXPECT_TRUE(contains(refused.reason, "elements none -> 4000000"));
}

TEST(Judge, ALowerClockIsANoteAndNoAcquittal) {
  auto before = result_of(ten_around(100));
  for (auto& taken : before.runs) taken.clocks_mhz = {1980};
  auto now = result_of({110});
  now.runs[0].clocks_mhz = {1800};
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
  for (auto& taken : measured.runs) taken.busy = true;
  const auto loaded = judge(measured, at_100, {});
  EXPECT_EQ(loaded.kind, outcome::inconclusive);
  EXPECT_TRUE(contains(loaded.reason, "another process"));
  measured.runs.push_back(run_of({100}));
  EXPECT_EQ(kind_of(measured), outcome::pass);
}

TEST(Judge, LimitsNeedNoBaseline) {
  EXPECT_EQ(kind_of(with_limit({90}, 100), {}), outcome::pass);
  EXPECT_EQ(kind_of(with_limit({100}, 100), {}), outcome::inconclusive);
  EXPECT_EQ(kind_of(with_limit({110, 110}, 100), {}), outcome::regressed);
}

TEST(Judge, StrictModeFailsWhatLacksEvidence) {
  const auto noisy = suite_from(result_of(ten_around(100, 0.1)));
  EXPECT_FALSE(judge(result_of({105}), noisy, strictly()).fails);
  EXPECT_TRUE(judge(result_of({107}), noisy, strictly()).fails);
  EXPECT_FALSE(judge(result_of({107}), noisy, {}).fails);
  EXPECT_TRUE(judge(result_of({100}), {}, strictly()).fails);
  EXPECT_FALSE(judge(result_of({100}), {}, {}).fails);
}

TEST(Judge, OnlyAnErrorFailsAnAdvisoryMeasurement) {
  auto measured = result_of({200});
  measured.assertion.advisory = "noisy";
  const auto decided = judge(measured, at_100, strictly());
  EXPECT_TRUE(decided.kind == outcome::regressed && !decided.fails && !decided.gating);
  measured.error = "broken";
  EXPECT_TRUE(judge(measured, at_100, {}).fails);
}

TEST(Tolerance, ComesFromTheFirstThatSetsIt) {
  auto measured = result_of({100});
  auto suite = at_100;
  policy rules;
  const auto resolved = [&] {
    const auto found = resolve_tolerance(rules, measured, suite, 100);
    return formatted("{} {}", percent_text(found.share), found.source);
  };
  EXPECT_EQ(resolved(), "2% default");
  suite.tolerance.percent = 3;
  EXPECT_EQ(resolved(), "3% suite");
  measured.assertion.tolerance.percent = 4;
  EXPECT_EQ(resolved(), "4% assertion");
  suite.entries.at(measured.id).tolerance.percent = 1;
  EXPECT_EQ(resolved(), "1% entry");
  rules.tolerance.percent = 0.1;
  EXPECT_EQ(resolved(), "0.5% default, 0.5 us");
  suite.tolerance.us = 0;
  EXPECT_EQ(resolved(), "0.1% override");
}

TEST(Tolerance, ParsesWhatPeopleType) {
  EXPECT_EQ(parse_tolerance("0.5%, 250ns"), (tolerance{0.5, 0.25}));
  for (const char* text : {"", "2", "2,5%", "-1%", "1%,2%", "nan%", "1 minute"}) {
    EXPECT_THROW(parse_tolerance(text), input_error) << text;
  }
}

}  // namespace
}  // namespace cugate::core

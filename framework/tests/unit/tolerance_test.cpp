// Where a tolerance comes from, and what it means for a counter.
#include <gtest/gtest.h>

#include "made_up.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

outcome counter_verdict(const result& measured, const baseline_suite& suite) { return judge(measured, suite, {}).kind; }

result counter_of(const std::vector<double>& values, better direction = better::lower) {
  auto made = result_of(std::vector<double>(values.size(), 1));
  made.headline = counter_in("B", direction);
  for (std::size_t i = 0; i < values.size(); ++i) made.runs_to_change()[i].values = {{made.headline, values[i]}};
  return made;
}

TEST(Counter, IsJudgedInItsDirectionAtAnyLevel) {
  for (const double level : {64.0, 0.0, -64.0}) {
    for (const auto direction : {better::lower, better::higher}) {
      const auto suite = suite_from(counter_of({level}, direction));
      const double worse = direction == better::lower ? 2 : -2;
      EXPECT_EQ(counter_verdict(counter_of({level}, direction), suite), outcome::pass);
      EXPECT_EQ(counter_verdict(counter_of({level + worse}, direction), suite), outcome::regressed);
      EXPECT_EQ(counter_verdict(counter_of({level - worse}, direction), suite), outcome::improved);
      EXPECT_EQ(counter_verdict(counter_of({level + worse / 2}, direction), suite),
                level == 0 ? outcome::regressed : outcome::pass);
    }
  }
}

TEST(Counter, ThatVariesIsJudgedByItsSpread) {
  const auto suite = suite_from(counter_of(ten_around(100, 0.05)));
  EXPECT_EQ(counter_verdict(counter_of({105}), suite), outcome::inconclusive);
  EXPECT_EQ(counter_verdict(counter_of({150}), suite), outcome::regressed);
}

TEST(Counter, HasItsToleranceInSharesOfItsBaselineHoweverManyRunsWereZero) {
  const auto mostly_zero = suite_from(counter_of({0, 0, 0, 0, 0, 0, 1e-4, 2e-4, 1e-4, 3e-4}));
  const auto grown = judge(counter_of({0.014, 0.014}), mostly_zero, {});
  EXPECT_EQ(grown.kind, outcome::regressed);
  EXPECT_NEAR(grown.comparison->change, 199, 1e-6);
  const auto once_large = suite_from(counter_of({0, 0, 0, 0, 0, 0, 0, 0, 0, 500}));
  EXPECT_NEAR(judge(counter_of({3}), once_large, {}).comparison->change, 3, 1e-9);
}

TEST(Counter, InAnotherDirectionIsNotComparable) {
  EXPECT_EQ(counter_verdict(counter_of({1}, better::higher), suite_from(counter_of({1}))), outcome::not_comparable);
  EXPECT_EQ(counter_verdict(counter_of({100}), suite_from(result_of(ten_around(100)))), outcome::not_comparable);
}

TEST(Tolerance, ComesFromTheFirstThatSetsIt) {
  auto measured = result_of({100});
  auto suite = suite_from(result_of(ten_around(100)));
  policy rules;
  const auto resolved = [&] {
    const auto found = resolve_tolerance(rules, measured, suite, 100);
    return formatted("{} {}", percent_text(found.share), found.source);
  };
  EXPECT_EQ(resolved(), "2% default");
  suite.by_hand.tolerance.percent = 3;
  EXPECT_EQ(resolved(), "3% suite");
  measured.assertion.tolerance.percent = 4;
  EXPECT_EQ(resolved(), "4% assertion");
  suite.entries.at(measured.id).by_hand.tolerance.percent = 1;
  EXPECT_EQ(resolved(), "1% entry");
  rules.tolerance.percent = 0.1;
  EXPECT_EQ(resolved(), "0.5% default, 0.5 us");
  suite.by_hand.tolerance.us = 0;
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

// Steps in made-up nights. docs/history.md quotes what the simulations print.
#include "core/comparison/change_points.hpp"

#include <gtest/gtest.h>

#include <cstdlib>
#include <functional>
#include <iostream>

#include "made_up_noise.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

using nights = std::vector<point_in_time>;

std::vector<step_in_level> steps_in(const nights& points, const quantity& of = {}) {
  return find_steps(points, of, prior_for({}, of));
}

// Around 100 us on one card, by 0.2% in a pattern that holds no step.
nights steady_nights(std::size_t count) {
  nights points;
  for (std::size_t night = 0; night < count; ++night)
    points.push_back({100 + 0.28 * std::sin(2.4 * static_cast<double>(night)), night});
  return points;
}

nights changed_from(std::size_t first, double factor, nights points) {
  for (auto night = first; night < points.size(); ++night) points[night].value *= factor;
  return points;
}

std::vector<std::size_t> firsts_of(const nights& points) {
  std::vector<std::size_t> firsts;
  for (const auto& step : steps_in(points)) firsts.push_back(step.place().first);
  return firsts;
}

using places = std::vector<std::size_t>;

TEST(ChangePoints, FindsEachOfSeveralSteps) {
  const auto steps = steps_in(changed_from(24, 0.9, changed_from(16, 1.02, changed_from(8, 1.015, steady_nights(32)))));
  ASSERT_EQ(steps.size(), 3U);
  const std::array<double, 3> factors = {1.015, 1.02, 0.9};
  for (std::size_t i = 0; i < 3; ++i) {
    EXPECT_EQ(steps[i].place().to, 8 * (i + 1));
    EXPECT_NEAR(steps[i].after / steps[i].before, factors.at(i), 0.001);
  }
}

TEST(ChangePoints, AStepTakesTwoNightsAtTheEndAndThreeElsewhere) {
  EXPECT_EQ(firsts_of(changed_from(19, 1.5, steady_nights(20))), places{});
  EXPECT_EQ(firsts_of(changed_from(18, 1.015, steady_nights(20))), places{18});
  EXPECT_EQ(firsts_of(changed_from(10, 0.5, changed_from(8, 2, steady_nights(20)))), places{});
  EXPECT_EQ(firsts_of(changed_from(11, 0.5, changed_from(8, 2, steady_nights(20)))), (places{8, 11}));
}

TEST(ChangePoints, BadNightsNeitherMakeAStepNorHideOne) {
  auto points = steady_nights(20);
  for (const std::size_t night : {0, 6, 15}) points[night].value *= 1.3;
  EXPECT_EQ(firsts_of(points), places{});
  EXPECT_EQ(firsts_of(changed_from(10, 1.015, points)), places{10});
}

TEST(ChangePoints, TheTicksOfACoarseTimerDoNotHideAStep) {
  nights points;
  for (const double time : {1002, 1002, 1002, 1002, 1000, 1000, 1000, 1015, 1015, 1015, 1015, 1015, 1015})
    points.push_back({time, points.size()});
  EXPECT_EQ(firsts_of(points), places{7});
}

TEST(ChangePoints, ABadNightAtTheStepWidensItsRange) {
  auto points = changed_from(10, 1.015, steady_nights(20));
  points[10].value *= 2;
  auto steps = steps_in(points);
  const auto group = group_steps(steps).at(0);
  EXPECT_EQ(std::pair(group.good, group.bad), (std::pair<std::size_t, std::size_t>(9, 11)));
}

TEST(ChangePoints, AnotherCardIsNoStepUnlessItIsFarOff) {
  auto points = steady_nights(40);
  for (std::size_t night = 20; night < 40; ++night) points[night].card = 1;
  EXPECT_EQ(firsts_of(changed_from(20, 1.03, points)), places{});
  EXPECT_EQ(firsts_of(changed_from(30, 1.015, changed_from(20, 1.03, points))), places{30});
  EXPECT_TRUE(steps_in(changed_from(20, 1.2, points)).at(0).on_other_card);
}

TEST(ChangePoints, CardsThatTakeTurnsDoNotHideAStep) {
  auto points = steady_nights(21);
  for (auto& point : points) {
    point.card = point.commit % 3;
    point.value *= 1 + 0.03 * static_cast<double>(point.card);
  }
  EXPECT_EQ(firsts_of(points), places{});
  EXPECT_EQ(firsts_of(changed_from(13, 1.015, points)), places{13});
}

TEST(ChangePoints, ASlowCreepIsFoundAsSteps) {
  auto points = steady_nights(60);
  for (auto& point : points) point.value += 0.05 * static_cast<double>(point.commit);
  double factor = 1;
  for (const auto& step : steps_in(points)) factor *= step.after / step.before;
  EXPECT_NEAR(factor, 1.025, 0.005);
}

TEST(ChangePoints, AnExactQuantityStepsByAnyAmountAndFromZero) {
  nights points;
  for (std::size_t night = 0; night < 12; ++night)
    points.push_back({night < 4 ? 0. : night < 8 ? 4000. : 4001., night});
  const auto steps = steps_in(points, counter_in("B", better::higher));
  ASSERT_EQ(steps.size(), 2U);
  EXPECT_NEAR(steps[0].before, 0, 1e-9);
  EXPECT_NEAR(steps[1].after, 4001, 1e-9);
}

TEST(ChangePoints, StepsShareAGroupAcrossAMissingNight) {
  const auto whole = changed_from(10, 1.05, steady_nights(20));
  auto gappy = whole;
  gappy.erase(gappy.begin() + 9, gappy.begin() + 11);
  std::vector steps = {steps_in(gappy).at(0), steps_in(changed_from(14, 1.05, steady_nights(20))).at(0),
                       steps_in(whole).at(0)};
  const auto groups = group_steps(steps);
  ASSERT_EQ(groups.size(), 2U);
  EXPECT_EQ(groups[0].members, (places{2, 0}));
  EXPECT_EQ((places{groups[0].good, groups[0].commit, groups[0].bad}), (places{9, 10, 10}));
}

TEST(ChangePoints, AnyJumbleOfLevelsCardsAndCommitsGivesStepsThatCanBeShown) {
  chance random;
  const auto below = [&random](double end) { return static_cast<std::size_t>(random.uniform() * end); };
  std::size_t found = 0;
  for (int series = 0; series < 2000; ++series) {
    const auto of = series % 3 == 0 ? counter_in("", better::lower) : quantity{};
    const double noise = series % 2 == 0 ? 0 : std::pow(10, -4 * random.uniform());
    nights points(below(40));
    point_in_time next{1};
    for (auto& point : points) {
      if (below(4) == 0) next.value = static_cast<double>(below(4)) + (of.is_timed() ? 1 : -1);
      if (below(3) == 0) next.card = below(series % 5);
      next.commit += below(3);
      point = next;
      point.value *= std::exp(noise * heavy_tailed(random));
    }
    auto steps = steps_in(points, of);
    for (const auto& group : group_steps(steps)) ASSERT_TRUE(group.good < group.commit && group.commit <= group.bad);
    for (const auto& step : steps) ASSERT_TRUE(std::isfinite(step.after - step.before) && step.after != step.before);
    found += steps.size();
  }
  EXPECT_GT(found, 500U);
}

struct nightly_case {
  const char* name;
  std::size_t noise;  // of `noises`
  std::size_t cards;  // a night takes any of them; with none, each night has its own
  double bad_nights;  // the share that are 5 to 50% slow
  double least_found;
  double most_false = 0.01;
};

class NightlySimulation : public testing::TestWithParam<nightly_case> {
 protected:
  // A night deviates by 0.1 to 0.3%, and a card by as much.
  nights flat_nights(std::size_t count) {
    const double deviation = 0.001 + 0.002 * random_.uniform();
    const auto cards = GetParam().cards;
    std::vector<double> offsets(cards == 0 ? count : cards);
    for (auto& offset : offsets) offset = deviation * random_.normal();
    nights points;
    for (std::size_t night = 0; night < count; ++night) {
      const auto card = cards == 0 ? night : below(cards);
      const double bad = random_.uniform() < GetParam().bad_nights ? 0.05 + 0.45 * random_.uniform() : 0;
      const double noise = deviation * noises.at(GetParam().noise).draw(random_);
      points.push_back({100 * (1 + offsets[card] + noise + bad), night, card});
    }
    return points;
  }

  std::size_t below(std::size_t end) { return static_cast<std::size_t>(random_.uniform() * static_cast<double>(end)); }

  static double share_of(const std::function<bool()>& happens) {
    const char* asked = std::getenv("SIMULATED_SERIES");
    const auto tries = asked != nullptr ? parse_integer(asked).value() : 400;
    double count = 0;
    for (std::int64_t i = 0; i < tries; ++i) count += happens() ? 1 : 0;
    return count / static_cast<double>(tries);
  }

 private:
  chance random_;
};

TEST_P(NightlySimulation, FindsASmallStepAndLeavesAFlatSeriesAlone) {
  double in_range = 0;
  double tries = 0;
  const double found = share_of([&] {
    const auto first = 3 + below(15);
    auto steps = steps_in(changed_from(first, 1.015, flat_nights(20)));
    const auto groups = group_steps(steps);
    ++tries;
    in_range += groups.size() == 1 && groups[0].good < first && first <= groups[0].bad ? 1 : 0;
    return groups.size() == 1 && groups[0].commit == first;
  });
  const double false_in_20 = share_of([&] { return !steps_in(flat_nights(20)).empty(); });
  const double false_in_100 = share_of([&] { return !steps_in(flat_nights(100)).empty(); });
  std::cout << formatted(
      "{}: {:.1f}% at the commit, {:.1f}% in the range; false in 20 nights {:.2f}%, in 100 {:.2f}%\n", GetParam().name,
      100 * found, 100 * in_range / tries, 100 * false_in_20, 100 * false_in_100);
  EXPECT_GE(found, GetParam().least_found);
  EXPECT_LT(false_in_20, GetParam().most_false);
  EXPECT_LT(false_in_100, GetParam().most_false);
}

constexpr std::array<nightly_case, 6> nightly_cases = {{{"OneCard", 0, 1, 0, 0.95},
                                                        {"FourCards", 0, 4, 0, 0.95},
                                                        {"ANewCardEachNight", 0, 0, 0, 0.9},
                                                        {"BadNights", 0, 1, 0.05, 0.9},
                                                        {"HeavyTailed", 1, 1, 0, 0.85, 0.015},
                                                        {"TwoModes", 2, 1, 0, 0.25, 0.04}}};

INSTANTIATE_TEST_SUITE_P(, NightlySimulation, testing::ValuesIn(nightly_cases),
                         [](const auto& one) { return one.param.name; });

}  // namespace
}  // namespace cugate::core

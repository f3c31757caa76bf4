#include "core/comparison/overall.hpp"

#include <gtest/gtest.h>

#include "made_up.hpp"
#include "made_up_noise.hpp"

namespace cugate::core {
namespace {

// Deviations of a process: that of each measurement by itself, and that which all of its measurements share.
struct made_up_suite {
  double own = 0.004;
  double shared = 0;
  std::string card = "a";
  double factor = 1;
  std::size_t size = 40;

  std::vector<judged> draw(chance& random) const {
    std::vector<double> offsets(11);
    for (auto& offset : offsets) offset = shared * random.normal();
    std::vector<judged> items;
    for (std::size_t i = 0; i < size; ++i) {
      auto times = offsets;
      for (auto& time : times) time = 100 * (1 + time + own * random.normal());
      const auto now = result_of({factor * times.back()}, card);
      times.pop_back();
      items.push_back(judge_against(now, suite_from(result_of(times)), {}));
    }
    return items;
  }
};

TEST(Overall, ShowsASlowdownThatNoMeasurementDoes) {
  chance random;
  const auto items = made_up_suite{0.007, 0, "a", 1.012}.draw(random);
  const auto all = overall_of(items).value();
  EXPECT_NEAR(all.change, 0.012, 0.003);
  EXPECT_GT(all.low, 0);
  EXPECT_LT(items.front().verdict.comparison->change - items.front().verdict.comparison->high, -0.01);
  EXPECT_FALSE(all.by_card);
}

TEST(Overall, CoversTheTruthWhenAProcessMovesAllOfItsMeasurements) {
  chance random;
  int covered = 0;
  for (int i = 0; i < 100; ++i) {
    const auto all = overall_of(made_up_suite{0.001, 0.004, "a", 1, 10}.draw(random)).value();
    covered += all.low < 0 && all.high > 0 ? 1 : 0;
  }
  EXPECT_GE(covered, 85);
}

TEST(Overall, MoreMeasurementsDoNotAverageAnUnseenCardAway) {
  chance random;
  const auto all = overall_of(made_up_suite{0.001, 0, "b", 1.005, 200}.draw(random)).value();
  EXPECT_GT(all.by_card.value(), 0.005);
  EXPECT_LT(all.low, 0);
  EXPECT_EQ(all.slower, 200U);
}

TEST(Overall, ANoisyMeasurementDoesNotSwampTheOthers) {
  chance random;
  auto items = made_up_suite{0.001, 0, "a", 1.01, 9}.draw(random);
  items.push_back(made_up_suite{0.15, 0, "a", 1, 1}.draw(random).front());
  const auto all = overall_of(items).value();
  EXPECT_EQ(all.too_noisy, 1U);
  EXPECT_GT(all.low, 0.005);
}

TEST(Overall, LeavesOutWhatIsAdvisoryOrAPartOfAnother) {
  chance random;
  auto items = made_up_suite{0.001, 0, "a", 1, 3}.draw(random);
  items[0].verdict.gating = false;
  items[1].result.id.series = "phase";
  EXPECT_EQ(overall_of(items).value().measurements, 1U);
  items.pop_back();
  EXPECT_FALSE(overall_of(items));
}

}  // namespace
}  // namespace cugate::core

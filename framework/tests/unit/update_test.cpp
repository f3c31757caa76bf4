#include <gtest/gtest.h>

#include <cmath>

#include "made_up.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

class Update : public testing::Test {
 protected:
  update_kind apply(const result& measured) { return apply_result(suite, measured, request).kind; }
  const baseline_entry& entry() const { return suite.entries.begin()->second; }

  baseline_suite suite = suite_from(result_of(ten_around(100)));
  update_request request;
};

TEST_F(Update, LeavesWhatDidNotChange) {
  EXPECT_EQ(apply(result_of(ten_around(101))), update_kind::unchanged);
  request.force = true;
  EXPECT_EQ(apply(result_of(ten_around(101))), update_kind::replaced);
  EXPECT_EQ(apply(result_of(ten_around(101))), update_kind::unchanged);
}

TEST_F(Update, TwoRunsMoveTheLevelAndKeepTheSpread) {
  const auto before = known_spread(entry()).process;
  EXPECT_EQ(apply(result_of({120, 120.3})), update_kind::replaced);
  EXPECT_NEAR(std::exp(log_level(entry().cards)), 120.15, 0.01);
  EXPECT_EQ(known_spread(entry()).process.df, before.df);
  EXPECT_NEAR(known_spread(entry()).process.value / before.value, 1, 0.1);
}

TEST_F(Update, OneCardKeepsWhatSeveralShowed) {
  request.add = true;
  EXPECT_EQ(apply(result_of(ten_around(101), "b")), update_kind::extended);
  EXPECT_EQ(apply(result_of(ten_around(101), "b")), update_kind::unchanged);
  const auto between_cards = known_spread(entry()).card;
  request.add = false;
  EXPECT_EQ(apply(result_of(ten_around(150), "c")), update_kind::replaced);
  EXPECT_EQ(entry().cards.size(), 1U);
  EXPECT_DOUBLE_EQ(known_spread(entry()).card.value, between_cards.value);
}

TEST_F(Update, AddingAGrownFileAddsOnlyItsNewRuns) {
  request.add = true;
  auto times = ten_around(100);
  times.insert(times.end(), {100.05, times.front()});
  EXPECT_EQ(apply(result_of(times)), update_kind::extended);
  EXPECT_EQ(entry().run_count(), 12U);
  EXPECT_EQ(apply(result_of(times)), update_kind::unchanged);
}

TEST_F(Update, MovesAnAdvisoryEntryOnlyWhenChosen) {
  auto measured = result_of(ten_around(130));
  measured.assertion.advisory = suite.entries.begin()->second.assertion.advisory = "transfers";
  EXPECT_EQ(apply(measured), update_kind::unchanged);
  request.chosen = true;
  EXPECT_EQ(apply(measured), update_kind::replaced);
}

TEST_F(Update, ForceMovesAnAdvisoryEntryToo) {
  auto measured = result_of(ten_around(130));
  measured.assertion.advisory = "transfers";
  request.force = true;
  EXPECT_EQ(apply(measured), update_kind::replaced);
}

TEST(Sensitivity, WarnsOfNoiseAndNamesAToleranceThatWouldDo) {
  const auto quiet = suite_from(result_of(ten_around(100)));
  const auto sharp = sensitivity_of(quiet.entries.begin()->second, quiet);
  EXPECT_TRUE(sharp.warning.empty());
  EXPECT_TRUE(0.02 < sharp.detectable && sharp.detectable < sharp.detectable_on_new && sharp.detectable_on_new < 0.045);

  auto noisy = suite_from(result_of(ten_around(100, 0.05)));
  const auto warning = sensitivity_of(noisy.entries.begin()->second, noisy).warning;
  constexpr std::string_view advice = "set its tolerance to ";
  ASSERT_TRUE(contains(warning, advice));
  noisy.tolerance.percent = std::stod(warning.substr(warning.find(advice) + advice.size()));
  EXPECT_EQ(sensitivity_of(noisy.entries.begin()->second, noisy).warning, "");
}

}  // namespace
}  // namespace cugate::core

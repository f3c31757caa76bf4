#include "core/explanation/guilty_spans.hpp"

#include <gtest/gtest.h>

namespace cugate::core {
namespace {

std::vector<double> guilty_starts(const std::vector<account_row>& account) {
  const std::vector<span> spans = {
      {part_kind::kernel, "a", "gemm", 7, 0, 10},      {part_kind::kernel, "a > b", "gemm", 7, 12, 20},
      {part_kind::kernel, "c", "gemm", 8, 15, 30},     {part_kind::copy, "c", "to the host", 7, 35, 40},
      {part_kind::host_code, "c", "prepare", 0, 1, 5}, {part_kind::host_code, "c", "sort", 0, 6, 9}};
  std::vector<double> starts;
  for (const auto& one : guilty_spans(spans, account)) starts.push_back(one.start_us);
  return starts;
}

TEST(GuiltySpans, ASpanBelongsToTheInnermostRowThatHoldsIt) {
  const account_row outer{part_kind::kernel, "a", "gemm", 1, 2, true};
  EXPECT_EQ(guilty_starts({outer}), (std::vector<double>{0, 12}));
  EXPECT_EQ(guilty_starts({outer, {part_kind::kernel, "a > b", "gemm", 1, 1}}), std::vector<double>{0});
}

TEST(GuiltySpans, AGapIsWhereNoStreamWorks) {
  EXPECT_EQ(guilty_starts({{part_kind::gap, "c", "idle gaps", 1, 5, true}}), std::vector<double>{30});
}

TEST(GuiltySpans, HostCodeWithoutANameIsAllThatNoOtherRowNames) {
  EXPECT_EQ(
      guilty_starts({{part_kind::host_code, "c", "host code", 1, 5, true}, {part_kind::host_code, "c", "sort", 3, 3}}),
      std::vector<double>{1});
}

}  // namespace
}  // namespace cugate::core

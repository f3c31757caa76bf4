// CPU code, which needs neither a GPU nor CUDA. A shared machine's speed wanders by the minute, hence the tolerance.
#include <algorithm>
#include <cstdint>
#include <cugate/cugate.hpp>
#include <numeric>
#include <random>
#include <vector>

namespace {

constexpr cugate::percent shared_machine(50);

std::vector<std::uint32_t> shuffled(std::size_t count) {
  std::vector<std::uint32_t> values(count);
  std::iota(values.begin(), values.end(), 0);
  std::shuffle(values.begin(), values.end(), std::mt19937(1));
  return values;
}

}  // namespace

TEST(Host, Sort) {
  const auto input = shuffled(20'000);
  auto keys = input;

  const auto sort =
      cugate::workload([&] { std::sort(keys.begin(), keys.end()); }).reset([&] { keys = input; }).elements(keys.size());

  EXPECT_NO_REGRESSION(cugate::host::cold(sort).tolerance(shared_machine));
  EXPECT_TRUE(std::is_sorted(keys.begin(), keys.end()));
}

TEST(Host, PointerChase) {
  const auto next = shuffled(4096);
  std::uint32_t reached = 0;

  const auto chase = [&] {
    std::uint32_t at = 0;
    for (std::size_t step = 0; step < next.size(); ++step) at = next[at];
    reached = at;
    cugate::do_not_optimise(reached);
  };

  EXPECT_NO_REGRESSION(cugate::host::hot(chase).tolerance(shared_machine));
  EXPECT_EQ(reached, std::accumulate(next.begin(), next.end(), 0U, [&](auto at, auto /*unused*/) { return next[at]; }));
}

TEST(Host, BinarySearchBeatsLinear) {
  std::vector<int> sorted(100'000);
  std::iota(sorted.begin(), sorted.end(), 0);
  int wanted = 77'777;
  auto halving = sorted.begin();
  auto scanning = sorted.end();

  const auto both = cugate::host::hot(
      [&] {
        cugate::do_not_optimise(wanted);
        halving = std::lower_bound(sorted.begin(), sorted.end(), wanted);
      },
      [&] {
        cugate::do_not_optimise(wanted);
        scanning = std::find(sorted.begin(), sorted.end(), wanted);
      });

  EXPECT_SPEEDUP(both, 20);
  EXPECT_EQ(halving, scanning);
}

// Thrust as it is usually called, the methods for tiny kernels, and assertions that need no baseline.
#include <thrust/reduce.h>
#include <thrust/sort.h>

#include <cugate/cugate.cuh>

#include "kernels/kernels.hpp"

using cugate::launch;
using cugate::raw;
using kernels::MiB;

TEST(Sort, FourMillionKeys) {
  const auto input = cugate::random_vector<unsigned>(4'000'000);
  auto keys = input;

  const auto sort = cugate::workload([&](launch& on) {
                      thrust::sort(on.policy(), keys.begin(), keys.end());
                    }).reset([&](launch& on) {
                        thrust::copy(on.policy(), input.begin(), input.end(), keys.begin());
                      }).elements(keys.size());

  EXPECT_NO_REGRESSION(cugate::cold(sort));
  EXPECT_TRUE(thrust::is_sorted(keys.begin(), keys.end()));
}

// Events add a few microseconds that differ from process to process, and hide a kernel this short.
TEST(TinyKernel, Copy) {
  const auto input = cugate::random_vector<float>(MiB / sizeof(float));
  auto output = cugate::constant_vector(input.size(), -1.0f);
  const auto copy =
      cugate::workload([&](launch& on) { kernels::copy(raw(input), raw(output), input.size(), on.stream()); });

  EXPECT_NO_REGRESSION(cugate::hot(copy.method(cugate::method::graph_replay)).label("hot_graph"));
  EXPECT_NO_REGRESSION(cugate::cold(copy.method(cugate::method::cupti)).label("cold_cupti"));
  EXPECT_TRUE(input == output);
}

TEST(Limits, Copy) {
  const auto input = cugate::random_vector<float>(32 * MiB);
  auto output = cugate::constant_vector(input.size(), -1.0f);
  const auto copy_in_pieces = [&](std::size_t pieces) {
    return cugate::workload([&, pieces](launch& on) {
             const auto count = input.size() / pieces;
             for (std::size_t i = 0; i < pieces; ++i) {
               kernels::copy(raw(input) + i * count, raw(output) + i * count, count, on.stream());
             }
           })
        .bytes_read(128 * MiB)
        .bytes_written(128 * MiB);
  };

  const auto both = cugate::cold(copy_in_pieces(1), copy_in_pieces(256));
  EXPECT_THROUGHPUT(both.first(), cugate::percent(60));
  EXPECT_SPEEDUP(both, 1.1);
  EXPECT_TRUE(input == output);
}

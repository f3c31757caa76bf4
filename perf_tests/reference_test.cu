// Twelve workloads, from a launch's bare cost to two milliseconds of arithmetic. Each checks its output: a kernel that
// got faster by being wrong must not set a baseline.
#include <thrust/equal.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/logical.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>

#include <cugate/cugate.cuh>

#include "kernels/kernels.hpp"
#include "matrix_check.cuh"

using cugate::launch;
using cugate::raw;
using kernels::MiB;

namespace {

template <class Predicate>
bool for_all_below(std::size_t count, Predicate holds) {
  const thrust::counting_iterator<std::size_t> first(0);
  return thrust::all_of(first, first + count, holds);
}

}  // namespace

TEST(Launch, Empty) {
  EXPECT_NO_REGRESSION(cugate::measure([](launch& on) { kernels::empty(on.stream()); }));
  EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
}

class Copy : public cugate::sweep_test {};

TEST_P(Copy, Floats) {
  const auto bytes = static_cast<std::size_t>(GetParam().integer("bytes"));
  const auto input = cugate::random_vector<float>(bytes / sizeof(float));
  auto output = cugate::constant_vector(input.size(), -1.0f);

  const auto copy =
      cugate::workload([&](launch& on) { kernels::copy(raw(input), raw(output), input.size(), on.stream()); })
          .bytes_read(bytes)
          .bytes_written(bytes);

  EXPECT_NO_REGRESSION(cugate::measure(copy));
  EXPECT_TRUE(input == output);
}

INSTANTIATE_SWEEP(Copy, cugate::range("bytes", MiB, 256 * MiB, 16));

// It overwrites its input, so it needs a reset, and measure() takes it cold only.
PERF_TEST(Mod2, InPlace) {
  const auto input = cugate::random_vector<unsigned>(16 * MiB);
  auto values = input;

  const auto mod2 =
      cugate::workload([&](launch& on) { kernels::mod2(raw(values), values.size(), on.stream()); })
          .reset([&](launch& on) { thrust::copy(on.policy(), input.begin(), input.end(), values.begin()); })
          .bytes_read(64 * MiB)
          .bytes_written(64 * MiB);

  EXPECT_NO_REGRESSION(cugate::measure(mod2));
  EXPECT_TRUE(for_all_below(
      input.size(), [in = raw(input), out = raw(values)] __device__(std::size_t i) { return out[i] == in[i] % 2; }));
}

PERF_TEST(Fma, FourChains) {
  auto output = cugate::constant_vector(kernels::fma_threads, 0.0f);

  const auto fma = cugate::workload([&](launch& on) {
                     kernels::fma(raw(output), on.stream());
                   }).flops(kernels::fma_threads * kernels::fma_iterations * 8);

  EXPECT_NO_REGRESSION(cugate::measure(fma));
  // The chains converge on 500, 200, 100 and 50.
  EXPECT_TRUE(
      for_all_below(output.size(), [out = raw(output)] __device__(std::size_t i) { return fabsf(out[i] - 850) < 2; }));
}

TEST(Reduce, Floats) {
  const auto input = cugate::random_vector<float>(16 * MiB);
  auto sum = cugate::constant_vector(1, 0.0f);
  thrust::device_vector<char> scratch(kernels::reduce_scratch_bytes);

  const auto reduce = cugate::workload([&](launch& on) {
                        kernels::reduce(raw(input), raw(sum), input.size(), raw(scratch), on.stream());
                      })
                          .elements(input.size())
                          .bytes_read(64 * MiB);

  EXPECT_NO_REGRESSION(cugate::measure(reduce));
  EXPECT_NEAR(sum[0] / thrust::reduce(input.begin(), input.end(), 0.0), 1, 1e-5);
}

TEST(RadixSort, Keys) {
  const auto input = cugate::random_vector<unsigned>(4 * MiB);
  auto output = cugate::constant_vector(input.size(), 0u);
  thrust::device_vector<char> scratch(kernels::sort_scratch_bytes);

  const auto sort = cugate::workload([&](launch& on) {
                      kernels::sort(raw(input), raw(output), input.size(), raw(scratch), on.stream());
                    }).elements(input.size());

  EXPECT_NO_REGRESSION(cugate::measure(sort));
  EXPECT_TRUE(thrust::is_sorted(output.begin(), output.end()));
  EXPECT_EQ(thrust::reduce(output.begin(), output.end()), thrust::reduce(input.begin(), input.end()));
}

TEST(Histogram, Atomics) {
  const auto input = cugate::random_vector<unsigned>(8 * MiB);
  auto bins = cugate::constant_vector(kernels::histogram_bins, 0u);
  std::size_t calls = 0;

  const auto count = cugate::workload([&](launch& on) {
                       kernels::histogram(raw(input), input.size(), raw(bins), on.stream());
                       ++calls;
                     }).elements(input.size());

  EXPECT_NO_REGRESSION(cugate::measure(count));
  EXPECT_EQ(thrust::reduce(bins.begin(), bins.end(), std::size_t{0}), calls * input.size());
}

PERF_TEST(Gather, RandomSectors) {
  const auto source = cugate::random_vector<float>(64 * MiB);
  const auto indices = cugate::random_vector<unsigned>(4 * MiB, 0, source.size() / kernels::gather_stride - 1);
  auto output = cugate::constant_vector(indices.size(), -1.0f);

  const auto gather = cugate::workload([&](launch& on) {
                        kernels::gather(raw(indices), raw(source), raw(output), indices.size(), on.stream());
                      }).elements(indices.size());

  EXPECT_NO_REGRESSION(cugate::measure(gather));
  EXPECT_TRUE(
      for_all_below(indices.size(), [at = raw(indices), in = raw(source), out = raw(output)] __device__(std::size_t i) {
        return out[i] == in[at[i] * kernels::gather_stride];
      }));
}

TEST(Matmul, Tiled) {
  constexpr std::size_t n = 1536;
  constexpr std::size_t depth = 3200;
  const auto a = cugate::random_vector<float>(n * depth, 1);
  const auto b = cugate::random_vector<float>(depth * n, 2);
  auto c = cugate::constant_vector(n * n, 0.0f);

  const auto multiply = cugate::workload([&](launch& on) {
                          kernels::matmul(raw(a), raw(b), raw(c), n, depth, on.stream());
                        }).flops(2 * n * n * depth);

  EXPECT_NO_REGRESSION(cugate::measure(multiply));
  EXPECT_TRUE(is_product(raw(a), raw(b), raw(c), n, depth));
}

TEST(HostToDevice, Pinned) {
  const auto input = cugate::buffer_in(cugate::memory::pinned, 4 * MiB, 1.0f);
  auto output = cugate::constant_vector(input.size(), 0.0f);

  const auto copy =
      cugate::workload([&](launch& on) {
        CUGATE_CUDA_CALL(cudaMemcpyAsync(raw(output), raw(input), 16 * MiB, cudaMemcpyHostToDevice, on.stream()));
      }).bytes_written(16 * MiB);

  EXPECT_NO_REGRESSION(cugate::measure(copy));
  EXPECT_EQ(thrust::reduce(output.begin(), output.end(), 0.0), static_cast<double>(output.size()));
}

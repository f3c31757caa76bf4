// Bodies that would wait for ever behind a gate kernel with no deadline.
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

#include <cugate/cugate.cuh>
#include <stdexcept>

#include "planted.cuh"

using cugate::launch;

TEST(NeverHangs, ThrustOnItsDefaultPolicy) {
  auto values = cugate::random_vector<int>(1 << 20, -1000, 1000);
  const long expected = thrust::reduce(values.begin(), values.end(), 0L);
  auto negated = values;
  long sum = 0;
  const auto transform =
      cugate::measure([&] { thrust::transform(values.begin(), values.end(), negated.begin(), cuda::std::negate<>{}); });
  const auto reduce = cugate::measure([&] { sum = thrust::reduce(negated.begin(), negated.end(), 0L); });
  const auto sort = cugate::measure([&] { thrust::sort(values.begin(), values.end()); });
  EXPECT_TRUE(transform.cold().synchronises() && reduce.hot()->synchronises() && sort.cold().synchronises());
  EXPECT_EQ(sum, -expected);
  EXPECT_TRUE(thrust::is_sorted(values.begin(), values.end()));
}

TEST(NeverHangs, ThrustOnOurPolicyWaitsOnlyForAValueAndAllocatesOnce) {
  auto values = cugate::random_vector<int>(1 << 20, -1000, 1000);
  const long expected = thrust::reduce(values.begin(), values.end(), 0L);
  long sum = 0;
  EXPECT_TRUE(cugate::cold([&](launch& on) {
                sum = thrust::reduce(on.policy(), values.begin(), values.end(), 0L);
              }).synchronises());
  // A cudaFree in the sort would synchronise.
  EXPECT_FALSE(
      cugate::hot([&](launch& on) { thrust::sort(on.policy(), values.begin(), values.end()); }).synchronises());
  EXPECT_EQ(sum, expected);
  EXPECT_TRUE(thrust::is_sorted(values.begin(), values.end()));
}

TEST(NeverHangs, TemporaryDeviceVector) {
  const auto taken = cugate::measure([](launch& on) {
    spin(200, on.stream());
    const thrust::device_vector<int> temporary(1000);
  });
  EXPECT_TRUE(taken.cold().synchronises());
  EXPECT_TRUE(reads(taken.cold(), 200, 2000));
}

TEST(NeverHangs, SynchronisingBodyIsTimedWhole) {
  const auto taken = cugate::measure([](launch& on) {
    spin(200, on.stream());
    CUGATE_CUDA_CALL(cudaStreamSynchronize(on.stream()));
    spin(100, on.stream());
  });
  EXPECT_TRUE(taken.cold().synchronises());
  EXPECT_TRUE(reads(taken.cold(), 300, round_trip_us));
  EXPECT_TRUE(reads(*taken.hot(), 300, round_trip_us));
}

TEST(NeverHangs, SynchronisesOnlyOnItsFiftiethCall) {
  int calls = 0;
  const auto taken = cugate::cold(cugate::workload([&](launch& on) {
                                    spin(20, on.stream());
                                    if (++calls == 50) CUGATE_CUDA_CALL(cudaDeviceSynchronize());
                                  }).samples(200));
  EXPECT_TRUE(reads(taken, 20));
  EXPECT_FALSE(taken.synchronises());
}

TEST(NeverHangs, SynchronisesOnEveryFiftiethCall) {
  int calls = 0;
  EXPECT_TRUE(reads(cugate::hot([&](launch& on) {
                      spin(5, on.stream());
                      if (++calls % 50 == 0) CUGATE_CUDA_CALL(cudaDeviceSynchronize());
                    }),
                    5));
  EXPECT_GT(calls, 50);
}

TEST(NeverHangs, SynchronisesFromItsFiftiethCallOn) {
  int calls = 0;
  const auto taken = cugate::cold(cugate::workload([&](launch& on) {
                                    spin(20, on.stream());
                                    if (++calls >= 50) CUGATE_CUDA_CALL(cudaDeviceSynchronize());
                                  }).samples(200));
  EXPECT_TRUE(taken.synchronises());
  EXPECT_EQ(taken.samples().size(), 200U);
  EXPECT_TRUE(reads(taken, 20, round_trip_us));
}

TEST(NeverHangs, KernelFirstUsedAfterWarmUp) {
  int calls = 0;
  const auto body = [&](launch& on) { ++calls < 150 ? spin<1>(20, on.stream()) : spin<2>(20, on.stream()); };
  EXPECT_TRUE(reads(cugate::cold(cugate::workload(body).samples(300)), 20));
}

TEST(NeverHangs, FiveThousandLaunches) {
  const auto taken = cugate::measure([](launch& on) {
    for (int i = 0; i < 5000; ++i) spin(5, on.stream());
  });
  EXPECT_TRUE(reads(taken.cold(), 25'000, 25'000));
  EXPECT_TRUE(reads(*taken.hot(), 25'000, 25'000));
}

TEST(NeverHangs, TwoSecondKernel) {
  EXPECT_TRUE(reads(cugate::cold(cugate::workload([](launch& on) { spin(2e6, on.stream()); }).samples(1)), 2e6));
}

TEST(NeverHangs, BodyThatThrows) {
  for (const int fatal_call : {1, 3, 40}) {
    int calls = 0;
    const auto body = [&](launch& on) {
      spin(10, on.stream());
      if (++calls == fatal_call) throw std::logic_error("planted");
    };
    EXPECT_THROW(static_cast<void>(cugate::hot(body)), std::logic_error);
    EXPECT_TRUE(reads(cugate::hot(body), 10));
  }
}

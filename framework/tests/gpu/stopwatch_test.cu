// What is inside the timed part of a call, and what is not.
#include <memory>

#include "planted.cuh"

using cugate::launch;
using cugate::stopwatch;

namespace {

const auto fifty = cugate::workload([](launch& on) { spin(50, on.stream()); });

__global__ void consume(int* left, std::uint64_t cycles) {
  if (*left == 0) return;
  for (const auto start = clock64(); static_cast<std::uint64_t>(clock64() - start) < cycles;) {
  }
  *left = 0;
}

}  // namespace

TEST(Reset, NeverShowsInTheTime) {
  const auto own = private_stream();
  EXPECT_TRUE(reads(cugate::cold(fifty.reset([](launch& on) { spin(2000, on.stream()); })), 50));
  EXPECT_TRUE(reads(cugate::cold(fifty.reset([] { keep_cpu_for(2000); })), 50));
  EXPECT_TRUE(reads(cugate::cold(fifty.reset([](launch&) { keep_cpu_for(5000); })), 50));
  EXPECT_TRUE(reads(cugate::cold(fifty.reset([&](launch&) { spin(2000, own.get()); })), 50));
  const auto waiting = cugate::cold(fifty.reset([](launch& on) {
    spin(500, on.stream());
    CUGATE_CUDA_CALL(cudaDeviceSynchronize());
  }));
  EXPECT_TRUE(reads(waiting, 50));
  EXPECT_FALSE(waiting.synchronises());
}

TEST(Reset, ComesBeforeEveryCall) {
  bool fresh = false;
  int stale_calls = 0;
  const auto body = [&](launch& on) {
    stale_calls += std::exchange(fresh, false) ? 0 : 1;
    spin(5, on.stream());
  };
  EXPECT_FALSE(cugate::measure(cugate::workload(body).reset([&](launch&) { fresh = true; })).hot());
  EXPECT_EQ(stale_calls, 0);
}

TEST(Reset, IsSuggestedWhenABodyUsesUpItsInput) {
  const auto left = cugate::core::make_device_block(sizeof(int));
  const auto refill = [&](cudaStream_t stream) {
    CUGATE_CUDA_CALL(cudaMemsetAsync(left.get(), 1, sizeof(int), stream));
  };
  const auto eat = cugate::workload(
      [&](launch& on) { consume<<<1, 1, 0, on.stream()>>>(static_cast<int*>(left.get()), 2'000'000); });
  refill(nullptr);
  const auto warnings = cugate::cold(eat).warnings();
  ASSERT_EQ(warnings.size(), 1U);
  EXPECT_NE(warnings[0].find("with a reset"), std::string::npos);
  EXPECT_TRUE(cugate::cold(eat.reset([&](launch& on) { refill(on.stream()); })).warnings().empty());
  EXPECT_TRUE(cugate::cold(fifty).warnings().empty());
}

TEST(Reset, IsNotSuggestedForAPoolThatGrows) {
  const auto borrow = [](launch& on) {
    void* scratch = nullptr;
    CUGATE_CUDA_CALL(cudaMallocAsync(&scratch, std::size_t{256} << 20, on.stream()));
    spin(20, on.stream());
    CUGATE_CUDA_CALL(cudaFreeAsync(scratch, on.stream()));
  };
  const auto warnings = testing::PrintToString(cugate::cold(borrow).warnings());
  EXPECT_EQ(warnings.find("with a reset"), std::string::npos) << warnings;
}

TEST(Stopwatch, TimesPartOfABody) {
  EXPECT_TRUE(reads(cugate::cold([](launch& on, stopwatch& watch) {
                      spin(500, on.stream());
                      watch.start();
                      spin(100, on.stream());
                      watch.stop();
                      spin(500, on.stream());
                    }),
                    100));
}

TEST(Stopwatch, GivesEachPhaseItsOwnTime) {
  const auto phased = cugate::workload([](launch& on, stopwatch& watch) {
    watch.phase("short", [&] { spin(100, on.stream()); });
    watch.phase("long", [&] { spin(300, on.stream()); });
  });
  for (const auto method : {cugate::method::events, cugate::method::cupti, cugate::method::wall_clock}) {
    const auto taken = cugate::cold(phased.method(method));
    EXPECT_TRUE(reads(taken.phase("short"), 100, 30));
    EXPECT_TRUE(reads(taken.phase("long"), 300, 30));
    EXPECT_TRUE(reads(taken, 400, round_trip_us));
  }
}

TEST(Stopwatch, HostPhaseLeavesOutTheWaitForTheDevice) {
  const auto taken = cugate::cold([](launch& on, stopwatch& watch) {
    watch.phase("kernel", [&] { spin(500, on.stream()); });
    watch.host_phase("cpu", [] { keep_cpu_for(200); });
  });
  EXPECT_TRUE(taken.synchronises());
  EXPECT_TRUE(reads(taken.phase("cpu"), 200, round_trip_us));
  EXPECT_TRUE(reads(taken, 700, 2 * round_trip_us));
}

TEST(HostTime, IsRecordedBesideTheDeviceTimeThatHidesIt) {
  const auto taken = cugate::cold([](launch& on) {
    keep_cpu_for(1000);
    spin(20, on.stream());
  });
  EXPECT_TRUE(reads(taken, 20));
  EXPECT_GE(taken.host_time()->count(), 1000);
}

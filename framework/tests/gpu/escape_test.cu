// Work must be timed or refused, wherever it is launched.
#include "planted.cuh"

using cugate::launch;

TEST(NoFalseSpeedUp, LegacyDefaultStreamIsTimed) {
  const auto taken = cugate::measure([] { spin(250, cudaStreamLegacy); });
  EXPECT_TRUE(reads(taken.cold(), 250, 20));
  EXPECT_TRUE(reads(*taken.hot(), 250, 20));
}

TEST(NoFalseSpeedUp, PerThreadStreamIsRefused) {
  EXPECT_TRUE(
      fails_saying("work escaped the timer", [] { return cugate::cold([] { spin(250, cudaStreamPerThread); }); }));
}

TEST(NoFalseSpeedUp, PrivateStreamIsRefusedByEveryMethodOnTheStream) {
  const auto own = private_stream();
  const auto stray = cugate::workload([&] { spin(250, own.get()); });
  for (const auto method : {cugate::method::events, cugate::method::graph_replay, cugate::method::cupti}) {
    EXPECT_TRUE(fails_saying("work escaped the timer", [&] { return cugate::hot(stray.method(method)); }));
  }
  EXPECT_TRUE(fails_saying("work escaped the timer", [&] { return cugate::cold(stray.gate_kernel(false)); }));
  EXPECT_TRUE(reads(cugate::cold(stray.method(cugate::method::wall_clock)), 250, round_trip_us));
}

TEST(NoFalseSpeedUp, StrayWorkBehindHostWorkIsRefused) {
  const auto own = private_stream();
  EXPECT_TRUE(fails_saying("work escaped the timer", [&] {
    return cugate::cold([&] {
      spin(250, own.get());
      keep_cpu_for(1000);
    });
  }));
}

TEST(NoFalseSpeedUp, PrivateStreamThatTheBodyWaitsForIsTimed) {
  const auto own = private_stream();
  EXPECT_TRUE(reads(cugate::cold([&] {
                      spin(250, own.get());
                      CUGATE_CUDA_CALL(cudaStreamSynchronize(own.get()));
                    }),
                    245, round_trip_us));
}

TEST(NoFalseSpeedUp, ForkedAndJoinedWorkIsTimedWhole) {
  const auto own = private_stream();
  const auto forked = cugate::workload([&](launch& on) {
    on.fork(own.get());
    spin(100, on.stream());
    spin(250, own.get());
    on.join(own.get());
  });
  EXPECT_TRUE(reads(cugate::cold(forked), 250, 20));
  EXPECT_TRUE(reads(cugate::hot(forked.method(cugate::method::graph_replay)), 250, 20));
}

TEST(NoFalseSpeedUp, OwnStreamIsTheMeasurementStream) {
  const auto own = private_stream();
  EXPECT_TRUE(reads(cugate::cold(cugate::workload([&] { spin(250, own.get()); }).stream(own.get())), 250));
}

TEST(NoFalseSpeedUp, FailedLaunchIsAnError) {
  EXPECT_TRUE(fails_saying("in the body failed with cudaErrorInvalid", [] {
    return cugate::hot([](launch& on) { spin_kernel<0><<<1, 5000, 0, on.stream()>>>(1); });
  }));
}

TEST(CudaCall, NamesTheCallFileAndLine) {
  const auto place =
      "escape_test.cu:" + std::to_string(__LINE__ + 1) + ": cudaSetDevice(99) failed with cudaErrorInvalidDevice";
  EXPECT_TRUE(fails_saying(place, [] { CUGATE_CUDA_CALL(cudaSetDevice(99)); }));
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
}

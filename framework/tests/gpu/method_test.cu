#include <map>
#include <memory>
#include <set>
#include <vector>

#include "planted.cuh"

using cugate::launch;
using cugate::method;

namespace {

auto spin_for(double us) {
  return cugate::workload([us](launch& on) { spin(us, on.stream()); });
}

class idle_checking_timer : public cugate::timer {
 public:
  explicit idle_checking_timer(cudaStream_t stream) : stream_(stream) {}
  std::string id() const override { return "scripted"; }
  void start() override { EXPECT_EQ(cudaStreamQuery(stream_), cudaSuccess); }
  cugate::duration stop() override {
    EXPECT_EQ(cudaStreamQuery(stream_), cudaSuccess);
    return cugate::duration(42);
  }

 private:
  cudaStream_t stream_;
};

}  // namespace

TEST(Method, EachReadsAKnownKernel) {
  EXPECT_TRUE(reads(cugate::cold(spin_for(100)), 100));
  EXPECT_TRUE(reads(cugate::hot(spin_for(100)), 100, 5));
  EXPECT_TRUE(reads(cugate::hot(spin_for(100).method(method::graph_replay)), 100, 5));
  EXPECT_TRUE(reads(cugate::cold(spin_for(100).method(method::cupti)), 100, 3));
  EXPECT_TRUE(reads(cugate::hot(spin_for(100).method(method::cupti)), 100, 5));
  EXPECT_TRUE(reads(cugate::cold(spin_for(100).method(method::wall_clock)), 100, round_trip_us));
  EXPECT_TRUE(reads(cugate::cold(spin_for(100).gate_kernel(false)), 100, round_trip_us));
  EXPECT_TRUE(reads(cugate::cold(spin_for(100).flush(cugate::flush::memset)), 100));
}

TEST(Method, CuptiLeavesNoTraceInLaterMeasurements) {
  const auto before = cugate::hot(spin_for(1)).time().count();
  EXPECT_TRUE(reads(cugate::hot(spin_for(1).method(method::cupti)), 1));
  EXPECT_NEAR(cugate::hot(spin_for(1)).time().count(), before, 0.5);
}

TEST(Method, GraphReplayNeverFallsBack) {
  EXPECT_TRUE(fails_saying("for cugate::hot", [] { return cugate::cold(spin_for(10).method(method::graph_replay)); }));
  const auto waiting = cugate::workload([](launch& on) { CUGATE_CUDA_CALL(cudaStreamSynchronize(on.stream())); });
  EXPECT_TRUE(fails_saying("cannot be captured", [&] { return cugate::hot(waiting.method(method::graph_replay)); }));
  EXPECT_TRUE(reads(cugate::hot(spin_for(10)), 10));
}

TEST(Method, OwnTimerSeesAnIdleDevice) {
  const auto own = private_stream();
  const auto timed = spin_for(200).stream(own.get()).timer(std::make_shared<idle_checking_timer>(own.get()));
  EXPECT_EQ(cugate::cold(timed).time().count(), 42);
}

TEST(Sampling, TakesAFixedCount) {
  EXPECT_EQ(cugate::cold(spin_for(10).samples(37)).samples().size(), 37U);
  EXPECT_EQ(cugate::hot(spin_for(10).samples(3)).samples().size(), 3U);
}

TEST(Sampling, ContestGivesEachItsOwnTime) {
  const auto both = cugate::cold(spin_for(100), spin_for(300));
  EXPECT_TRUE(reads(both.first(), 100));
  EXPECT_TRUE(reads(both.second(), 300));
}

TEST(Sustained, ReadsASpinAsHotDoes) {
  const auto taken = cugate::sustained([](launch& on) { spin(200, on.stream()); });
  EXPECT_TRUE(reads(taken, 200));
  EXPECT_EQ(taken.warnings(), std::vector<std::string>{});
}

TEST(Streams, APoolForEachIsFilledTwiceAndNotEightTimes) {
  std::map<cudaStream_t, cugate::core::device_block> pools;
  const auto taken = cugate::measure([&](launch& on) {
    if (!pools[on.stream()]) pools[on.stream()] = cugate::core::make_device_block(80 << 20);
    spin(20, on.stream());
  });
  EXPECT_EQ(pools.size(), 2U);
  ASSERT_EQ(taken.cold().warnings().size(), 1U);
  EXPECT_NE(taken.cold().warnings().front().find("for each stream"), std::string::npos);
}

TEST(Streams, ALeakIsNotTakenForAPool) {
  std::set<cudaStream_t> streams;
  std::vector<cugate::core::device_block> leaked;
  static_cast<void>(cugate::cold(cugate::workload([&](launch& on) {
                                   streams.insert(on.stream());
                                   leaked.push_back(cugate::core::make_device_block(8 << 20));
                                   spin(600, on.stream());
                                 }).samples(16)));
  EXPECT_EQ(streams.size(), 8U);
}

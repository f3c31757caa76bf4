// What is decided while a body is timed on a GPU, on a scripted one.
#include <gtest/gtest.h>
#include <sys/mman.h>

#include <cmath>
#include <cugate/error.hpp>
#include <thread>

#include "core/statistics/summary.hpp"
#include "measure/gpu/jobs.hpp"
#include "measure/gpu/managed_limit.hpp"
#include "scripted_device.hpp"

namespace cugate::core {
namespace {

class GpuTiming : public testing::Test {
 protected:
  observation observe(cache_state cache, const std::function<void()>& work) {
    spec.body = [&](launch* /*on*/, stopwatch* /*watch*/) {
      ++calls;
      streams.insert(gpu.bodys_stream);
      work();
    };
    job asked{{spec}, {}, {}};
    asked.described.setup.cache = cache;
    asked.described.runs_to_change().emplace_back();
    return run_jobs({asked}, {}, gpu, gpu).front();
  }
  observation cold(const std::function<void()>& work) { return observe(cache_state::cold, work); }
  observation hot(const std::function<void()>& work) { return observe(cache_state::hot, work); }

  void step() {
    gpu.spend(1000);
    gpu.kernel(100);
    gpu.wait_for(nullptr);
  }

  static double slowest(const observation& seen) { return quantile(seen.taken.us, 1); }
  static std::optional<double> value(const observation& seen, const quantity& of) {
    return value_in(seen.described.runs().front().values, of);
  }

  scripted_device gpu;
  detail::workload_spec spec;
  int calls = 0;
  std::set<stream_handle> streams;
};

TEST_F(GpuTiming, TheBlockingKernelHidesTheHostAndAPlainKernelPaysForNoReference) {
  gpu.cupti_is_attached = true;
  const auto seen = cold([&] { gpu.kernel(50); });
  EXPECT_NEAR(slowest(seen), 50, 1e-6);
  EXPECT_NEAR(median(seen.taken.host_us), scripted_device::launch_us, 0.1);
  EXPECT_FALSE(seen.described.software.synchronises);
  EXPECT_EQ(streams.size(), rotation);
  EXPECT_EQ(gpu.references_read, 0);
  EXPECT_FALSE(value(seen, quantity_kind::host_load));
}

TEST_F(GpuTiming, ABodyThatSynchronisesIsTimedWholeBesideTheHostsReferences) {
  gpu.slowness = 1.5;
  gpu.others_load = 0.25;
  gpu.traced.splits = {{"", {{100, 1000, 30}}}, {"phase", {{0, 700, 10}}}};
  const auto seen = cold([&] { step(); });
  EXPECT_TRUE(seen.described.software.synchronises);
  EXPECT_NEAR(slowest(seen), 1104, 0.1);
  EXPECT_EQ(gpu.holds, 2) << "the probe's, and no more";
  EXPECT_EQ(value(seen, {quantity_kind::host_reference, "arithmetic"}), 15);
  EXPECT_EQ(value(seen, {quantity_kind::host_reference, "memory"}), 300);
  EXPECT_NEAR(value(seen, {quantity_kind::host_reference, driver_reference}).value(), 7, 0.1);
  EXPECT_EQ(value(seen, quantity_kind::host_load), 0.25);
  EXPECT_EQ(value(seen, quantity_kind::device_time), 100);
  EXPECT_EQ(value(seen, quantity_kind::host_code_time), 1000);
  const std::map<quantity, double> of_phase = {{quantity_kind::host_code_time, 700}, {quantity_kind::driver_time, 10}};
  EXPECT_EQ(seen.of_phases.at("phase"), of_phase);
}

TEST_F(GpuTiming, ABodyWithTransfersGetsTheirReferencesAndItsPrefetchWhatIsLeftOfItsTime) {
  const auto way = route{crossing::prefetched}.name();
  time_split split{20};
  split.transfers = {{{quantity_kind::transfer_time, way}, 2000}, {{quantity_kind::transfer_bytes, way}, 4 << 20}};
  gpu.traced.splits = {{"", {split}}};
  gpu.others_load = 0.25;
  const auto seen = cold([&] { gpu.kernel(220); });
  EXPECT_EQ(gpu.references_read, 1);
  EXPECT_EQ(value(seen, {quantity_kind::bus_reference, way}), 100);
  EXPECT_EQ(value(seen, {quantity_kind::transfer_time, way}), 200);
  EXPECT_EQ(value(seen, quantity_kind::host_load), 0.25);
}

TEST_F(GpuTiming, OneSynchronisationCostsARoundAndOneInEveryCallEndsTheBlocking) {
  const auto waiting_if = [&](const std::function<bool()>& when) {
    calls = 0;
    return cold([&] {
      gpu.kernel(20);
      if (when()) gpu.wait();
    });
  };
  const auto once = waiting_if([&] { return calls == 15; });
  EXPECT_FALSE(once.described.software.synchronises);
  EXPECT_NEAR(slowest(once), 20, 1e-6);
  const auto from_then_on = waiting_if([&] { return calls >= 15; });
  EXPECT_TRUE(from_then_on.described.software.synchronises);
  EXPECT_NEAR(quantile(from_then_on.taken.us, 0), 25, 0.1) << "no blocked sample is kept";
}

TEST_F(GpuTiming, AFullLaunchQueueShortensTheBatch) {
  gpu.queue_length = 100;
  const auto seen = hot([&] { gpu.kernel(1); });
  EXPECT_FALSE(seen.described.software.synchronises);
  EXPECT_NEAR(slowest(seen), 1, 1e-6);
}

TEST_F(GpuTiming, AGraphReplayTimesWhatWasCapturedWithoutCupti) {
  spec.method = method::graph_replay;
  gpu.cupti_is_attached = true;
  const auto seen = hot([&] {
    gpu.kernel(2);
    EXPECT_TRUE(calls < 6 || !gpu.cupti_is_attached);
  });
  EXPECT_NEAR(slowest(seen), 2, 1e-6);
}

TEST_F(GpuTiming, WorkLeftOnAnotherStreamFailsButNotAResetsOwn) {
  EXPECT_THROW(cold([&] { gpu.stray_kernel(500); }), error);
  spec.reset = [&](launch* /*on*/) { gpu.stray_kernel(500); };
  EXPECT_NEAR(slowest(cold([&] { gpu.kernel(50); })), 50, 1e-6);
}

TEST_F(GpuTiming, PersistingLinesAreDemotedBeforeEverySample) {
  gpu.persisting_window = true;
  int seen_demotions = -1;
  cold([&] {
    EXPECT_GT(gpu.demotions, std::exchange(seen_demotions, gpu.demotions));
    gpu.kernel(50);
  });
}

TEST_F(GpuTiming, ARoundThatLostItsCoreIsTakenAgain) {
  const auto seen = cold([&] {
    if (calls % 3 == 0) gpu.lose_core(4000);
    step();
  });
  EXPECT_NEAR(slowest(seen), 1104, 0.1);
  EXPECT_EQ(value(seen, quantity_kind::host_load), 0);
}

TEST_F(GpuTiming, WhereEveryRoundLosesItsCoreTheHostCountsAsFull) {
  const auto seen = cold([&] {
    gpu.lose_core(500);
    step();
  });
  EXPECT_EQ(value(seen, quantity_kind::host_load), 1);
  EXPECT_LT(calls, 60) << "it stops retaking";
}

TEST_F(GpuTiming, LosingTheCoreIsNotTakenForASynchronisation) {
  const auto seen = cold([&] {
    const bool in_probe = calls == 3 || calls == 4;
    if (in_probe || (calls >= 12 && calls < 20)) gpu.lose_core(5000);
    gpu.kernel(50);
  });
  EXPECT_FALSE(seen.described.software.synchronises);
  EXPECT_NEAR(slowest(seen), 50, 1e-6);
}

TEST_F(GpuTiming, APoolForEachStreamKeepsTheBodyOnOneButALeakDoesNot) {
  const auto taking = [&](const std::function<bool()>& when) {
    streams.clear();
    return cold([&, known = std::size_t{0}]() mutable {
      if (std::exchange(known, streams.size()) < streams.size() || when()) gpu.memory -= 8 << 20;
      gpu.kernel(50);
    });
  };
  EXPECT_EQ(taking([] { return false; }).taken.warnings.size(), 1U);
  EXPECT_EQ(streams.size(), 2U);
  EXPECT_TRUE(taking([&] { return streams.size() < 3; }).taken.warnings.empty());
  EXPECT_EQ(streams.size(), rotation);

  gpu.own_traits.shares_host_memory = true;
  EXPECT_EQ(taking([] { return false; }).taken.warnings.size(), 1U);
}

TEST_F(GpuTiming, AnotherProcessThatTakesTheMachinesMemoryIsNoPool) {
  gpu.own_traits.shares_host_memory = true;
  bool has_taken = false;
  const auto seen = cold([&] {
    if (streams.size() == 2 && !std::exchange(has_taken, true)) gpu.memory -= 64 << 20;
    gpu.kernel(50);
  });
  EXPECT_TRUE(seen.taken.warnings.empty());
  EXPECT_EQ(streams.size(), rotation);
}

TEST_F(GpuTiming, TheUsersStreamIsTheOnlyOne) {
  char own = 0;
  spec.stream = reinterpret_cast<stream_handle>(&own);
  cold([&] { gpu.kernel(50); });
  EXPECT_EQ(streams, std::set{*spec.stream});
}

TEST_F(GpuTiming, ConfidentialComputingUsesNeitherEventsNorTheBlockingKernel) {
  gpu.own_traits.is_confidential = true;
  const auto seen = cold([&] { gpu.kernel(50); });
  EXPECT_EQ(gpu.holds, 0);
  EXPECT_EQ(gpu.sources, (std::set{time_source::timer_kernels, time_source::host_clock}));
  EXPECT_TRUE(seen.described.setup.without_blocking_kernel);
  EXPECT_FALSE(seen.described.software.synchronises);
  EXPECT_NEAR(slowest(seen), 54, 0.1);
}

// As the driver does without concurrent managed access, the page is protected from a launch until a wait.
class ManagedAccess : public GpuTiming {
 protected:
  void SetUp() override {
    gpu.own_traits.has_concurrent_managed_access = false;
    gpu.on_kernel_start = [this] { mprotect(page, 1, PROT_NONE); };
    gpu.on_idle = [this] { mprotect(page, 1, PROT_READ | PROT_WRITE); };
  }
  void TearDown() override { munmap(page, 1); }
  void touch() const { *static_cast<volatile char*>(page) = 1; }

  void* page = mmap(nullptr, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
};

TEST_F(ManagedAccess, ABodyThatTouchesItIsTimedWithoutTheBlockingKernel) {
  const auto seen = cold([&] {
    touch();
    gpu.kernel(50);
  });
  EXPECT_TRUE(seen.described.software.synchronises);
  EXPECT_NEAR(slowest(seen), 54, 0.1);
}

TEST_F(ManagedAccess, AResetThatTouchesItLeavesTheBodyBlocked) {
  spec.reset = [&](launch* /*on*/) { touch(); };
  const auto seen = cold([&] { gpu.kernel(50); });
  EXPECT_FALSE(seen.described.software.synchronises);
  EXPECT_NEAR(slowest(seen), 50, 1e-6);
}

using ManagedAccessDeathTest = ManagedAccess;

TEST_F(ManagedAccessDeathTest, ARealFaultStillEndsTheProcess) {
  gpu.on_idle = [] {};
  EXPECT_DEATH(cold([&] { touch(); }), "");
}

// A test that really asked for too much would hang the GPU on the day this check broke.
TEST(ManagedLimit, CountsWhatIsPromisedAndWhatThePageCacheWouldGiveBack) {
  EXPECT_NO_THROW(require_room_for_managed(60, 40, {100, 1000}));
  EXPECT_THROW(require_room_for_managed(101, 0, {100, 1000}), error);
  EXPECT_THROW(require_room_for_managed(61, 40, {100, 1000}), error);
  EXPECT_NO_THROW(require_room_for_managed(800, 0, {1, 1000, 900}));
  EXPECT_THROW(require_room_for_managed(1001, 0, {1, 1000, 5000}), error);
}

class CuptiMethod : public testing::Test {
 protected:
  static activity ran(const char* name, std::uint64_t from_us, std::uint64_t to_us) {
    activity record{activity::kind::kernel, from_us * 1000, to_us * 1000};
    record.name = name;
    return record;
  }

  double length_of(const std::vector<activity>& records) {
    const auto method = traced_method(
        on, [](stream_handle /*stream*/) {}, [&records] { return records; });
    method->close(method->open());
    return method->read().front();
  }

  static constexpr const char* mark = "cugate_marker";
  stream_state on{nullptr, true};
};

TEST_F(CuptiMethod, SpansTheRecordsAndWorkThatHasNone) {
  EXPECT_EQ(length_of({ran(mark, 1, 2), ran("a", 4, 9), ran("b", 10, 14), ran(mark, 16, 17)}), 10);
  const std::vector prefetching = {ran(mark, 1, 2), ran("a", 302, 312), ran(mark, 512, 513)};
  EXPECT_EQ(length_of(prefetching), 510);
  on.is_held = false;
  EXPECT_EQ(length_of(prefetching), 10) << "the gaps may be the host's";
}

TEST_F(CuptiMethod, ARecordWithoutATimeGivesNoSample) {
  EXPECT_TRUE(std::isnan(length_of({ran("a", 0, 0), ran(mark, 1, 2), ran("b", 10, 14), ran(mark, 16, 17)})));
}

TEST_F(GpuTiming, ARoundWithoutATimeIsTakenAgain) {
  const auto seen = cold([&] {
    gpu.kernel(50);
    gpu.loses_times |= calls % 7 == 0;
  });
  EXPECT_NEAR(mean(seen.taken.us), 50, 1e-6);
}

TEST(ThisHost, DoesNotTakeASleepForALostCore) {
  const auto host = this_host();
  double least_us = 1e9;
  for (int attempt = 0; attempt < 5; ++attempt) {
    host->take_preempted_us();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    least_us = std::min(least_us, host->take_preempted_us());
  }
  EXPECT_LT(least_us, 19'000);
}

}  // namespace
}  // namespace cugate::core

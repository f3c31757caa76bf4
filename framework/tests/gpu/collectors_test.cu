// The collectors, on bodies whose evidence is known. Built with -lineinfo and -g.
#include <cuda.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cuda/atomic>
#include <thread>

#include "core/statistics/summary.hpp"
#include "graph_loop.cuh"
#include "measure/cuda/profiling/activity_trace.hpp"
#include "measure/cuda/profiling/attachment.hpp"
#include "measure/cuda/profiling/collectors.hpp"
#include "measure/cuda/profiling/cupti_library.hpp"
#include "measure/cuda/runtime/owners.hpp"
#include "measure/cuda/timing/methods.hpp"

namespace cugate::core {

namespace {

constexpr std::size_t mebibyte = 1 << 20;

__global__ void wait_us(unsigned us) {
  const auto now = [] {
    std::uint64_t ns;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(ns));
    return ns;
  };
  for (const auto start = now(); now() - start < us * 1000;) {
  }
}

constexpr int strided_line = __LINE__ + 3;
__global__ void strided(float* values) {
  // Each thread has a sector to itself.
  values[threadIdx.x * 8] = 1;
}

constexpr int atomic_line = __LINE__ + 3;
__global__ void through_a_library(int* total) {
  cuda::atomic_ref<int, cuda::thread_scope_device> shared(total[threadIdx.x]);
  shared.fetch_add(1, cuda::memory_order_relaxed);
}

body_pass pass_of(std::function<void()> call) { return {wait_for_device, std::move(call)}; }

const hot_line& hottest(const kernel_profile& kernel, count of) {
  const auto found =
      std::find_if(kernel.lines.begin(), kernel.lines.end(), [of](const hot_line& hot) { return hot.of == of; });
  if (found == kernel.lines.end()) throw std::runtime_error(kernel.name + " has no such line");
  return *found;
}

}  // namespace

// These come first, since CUPTI has to see the kernels being loaded. CTest gives each test a process of its own.
class Untimed : public testing::Test {
 protected:
  void SetUp() override {
    watch_machine_code();
    block_ = make_device_block(mebibyte);
    const auto empty = pass_of([] { wait_us<<<1, 1>>>(0); });
    auto seen = trace_calls(empty).profile;
    try {
      add_counts(seen, empty);
    } catch (const cupti_error& failure) {
      if (failure.status() != CUPTI_ERROR_INSUFFICIENT_PRIVILEGES) throw;
      GTEST_SKIP() << failure.what();
    }
  }

  device_block block_;
};

TEST_F(Untimed, CountsEachKernelOverItsLaunches) {
  const auto pass = pass_of([this] {
    strided<<<1, 64>>>(static_cast<float*>(block_.get()));
    wait_us<<<1, 1>>>(20);
    CUGATE_CUDA_CALL(cudaMemsetAsync(block_.get(), 0, mebibyte));
    strided<<<2, 64>>>(static_cast<float*>(block_.get()));
  });
  auto seen = trace_calls(pass).profile;
  add_counts(seen, pass);
  const auto& kernel = seen.kernels.at(0);
  EXPECT_EQ(kernel.total(count::global_requests), 6);
  EXPECT_EQ(kernel.total(count::global_sectors), 192);
  EXPECT_EQ(kernel.instruction_noise, 0);
  EXPECT_EQ(seen.kernels.at(1).total(count::global_requests), 0);
  EXPECT_EQ(kernel.code.size(), 8U);
  EXPECT_NE(kernel.code, seen.kernels.at(1).code);
}

TEST_F(Untimed, CountsNeitherTheResetNorAnEarlierBody) {
  auto* const values = static_cast<float*>(block_.get());
  const auto reset = [values] {
    strided<<<7, 64>>>(values);
    wait_for_device();
  };
  // The second needs a larger session, and the third has the second's.
  for (const int launches : {1, 40, 2}) {
    const body_pass pass{reset, [=] {
                           for (int i = 0; i < launches; ++i) strided<<<1, 64>>>(values);
                         }};
    auto seen = trace_calls(pass).profile;
    add_counts(seen, pass);
    EXPECT_EQ(seen.kernels.at(0).total(count::global_sectors), 64 * launches);
    EXPECT_EQ(seen.kernels.at(0).instruction_noise, 0);
  }
}

TEST_F(Untimed, CountsAfterTheDeviceIsReset) {
  block_.reset();
  CUGATE_CUDA_CALL(cudaDeviceReset());
  block_ = make_device_block(mebibyte);
  const auto pass = pass_of([this] { strided<<<1, 64>>>(static_cast<float*>(block_.get())); });
  auto seen = trace_calls(pass).profile;
  add_counts(seen, pass);
  EXPECT_EQ(seen.kernels.at(0).total(count::global_sectors), 64);
}

TEST_F(Untimed, KernelsStillOverlapAfterCounting) {
  const auto first = make_stream();
  const auto second = make_stream();
  const auto found = trace_calls(pass_of([&] {
    wait_us<<<1, 1, 0, first.get()>>>(2000);
    wait_us<<<1, 1, 0, second.get()>>>(500);
  }));
  EXPECT_NEAR(found.profile.timeline->overlap_us, 500, 20);
}

TEST_F(Untimed, FindsTheUsersLines) {
  const int waits_on_line = __LINE__ + 4;
  const auto pass = pass_of([this] {
    strided<<<1, 64>>>(static_cast<float*>(block_.get()));
    through_a_library<<<1, 32>>>(static_cast<int*>(block_.get()));
    CUGATE_CUDA_CALL(cudaStreamSynchronize(nullptr));
  });
  auto seen = trace_calls(pass).profile;
  for (int repeat = 0; repeat < 2; ++repeat) {
    add_lines(seen, pass);
    const auto& access = hottest(seen.kernels.at(0), count::global_sectors);
    EXPECT_EQ(access.line, strided_line);
    EXPECT_EQ(access.actual, 64);
    EXPECT_EQ(access.ideal, 8);
    const auto& atomic = hottest(seen.kernels.at(1), count::atomic_requests);
    EXPECT_NE(atomic.file.find("collectors_test.cu"), std::string::npos) << atomic.file;
    EXPECT_EQ(atomic.line, atomic_line);
  }
  std::map<std::string, std::int64_t> lines;
  for (const auto& site : seen.callers) lines[site.name] = site.line;
  EXPECT_EQ(lines["strided"], waits_on_line - 2);
  EXPECT_EQ(lines["cuStreamSynchronize"], waits_on_line);
}

TEST(Trace, TimesKernelsAndTheirUnion) {
  const auto first = make_stream();
  const auto second = make_stream();
  const auto found = trace_calls(pass_of([&] {
    wait_us<<<1, 1, 0, first.get()>>>(2000);
    wait_us<<<1, 1, 0, second.get()>>>(500);
  }));
  EXPECT_GE(found.device_us.size(), 3U);
  EXPECT_NEAR(median(found.device_us), 2000, 20);
  EXPECT_NEAR(median(found.kernel_us.at("wait_us")), 2500, 20);
  EXPECT_NEAR(found.profile.timeline->overlap_us, 500, 20);
}

TEST(Trace, CountsTheBodysCallsAndNotTheResets) {
  const auto block = make_device_block(mebibyte);
  const auto reset = [&] {
    strided<<<1, 32>>>(static_cast<float*>(block.get()));
    make_device_block(mebibyte);
    wait_for_device();
  };
  const auto found =
      trace_calls({reset, [&] {
                     int host = 0;
                     CUGATE_CUDA_CALL(cudaMemsetAsync(block.get(), 0, mebibyte));
                     wait_us<<<4096, 64, 40 << 10>>>(1);
                     CUGATE_CUDA_CALL(cudaMemcpy(&host, block.get(), sizeof host, cudaMemcpyDeviceToHost));
                   }});
  const std::map<std::string, double> calls = {
      {"allocations", 0}, {"copies", 1}, {"launches", 1}, {"memsets", 1}, {"synchronisations", 1}};
  EXPECT_EQ(found.profile.calls, calls);
  EXPECT_EQ(found.profile.timeline->memset_bytes, mebibyte);
  EXPECT_EQ(found.profile.timeline->pageable_bytes, sizeof(int));
  EXPECT_EQ(found.peak_bytes, 0);
  int resident = 0;
  CUGATE_CUDA_CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, wait_us, 64, 40 << 10));
  EXPECT_EQ(found.profile.kernels.at(0).resident_blocks, resident);
  EXPECT_EQ(found.profile.kernels.at(0).limiter, "shared memory");
}

TEST(Trace, SeesWhatAnotherThreadLaunches) {
  const auto launch = [] { wait_us<<<1, 1>>>(1); };
  const auto found = trace_calls({[&] {
                                    std::thread(launch).join();
                                    wait_for_device();
                                  },
                                  [&] {
                                    std::thread(launch).join();
                                    launch();
                                  }});
  EXPECT_EQ(found.profile.calls.at("launches"), 2);
}

// These two come before any graph, after which CUPTI is never detached.
TEST(Trace, LeavesCuptiToTheUser) {
  if (is_watching_machine_code()) GTEST_SKIP() << "an earlier test of this process attached CUPTI for good";
  if (cupti_version() == 130000) GTEST_SKIP() << "this CUPTI is detached after every trace";
  trace_calls(pass_of([] { wait_us<<<1, 1>>>(1); }));
  CUpti_SubscriberHandle own = nullptr;
  const auto ignore = [](void*, CUpti_CallbackDomain, CUpti_CallbackId, const void*) {};
  CUGATE_CUPTI_CALL(cuptiSubscribe, &own, ignore, nullptr);
  EXPECT_FALSE(detach_cupti());
  CUGATE_CUPTI_CALL(cuptiUnsubscribe, own);
  EXPECT_TRUE(detach_cupti());
  EXPECT_FALSE(detach_cupti());
}

TEST(Trace, GoesOnWorkingManyTimesOver) {
  for (int repeat = 0; repeat < 100; ++repeat)
    ASSERT_EQ(trace_calls(pass_of([] { wait_us<<<1, 1>>>(1); }), false).profile.calls.at("launches"), 1);
}

TEST(Trace, SeesAGraphMadeEarlierAndLeavesItWorking) {
  const auto stream = make_stream();
  cudaGraph_t graph = nullptr;
  CUGATE_CUDA_CALL(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeGlobal));
  wait_us<<<1, 1, 0, stream.get()>>>(100);
  CUGATE_CUDA_CALL(cudaStreamEndCapture(stream.get(), &graph));
  const owned_graph captured(graph);
  cudaGraphExec_t executable = nullptr;
  CUGATE_CUDA_CALL(cudaGraphInstantiateWithFlags(&executable, graph, 0));
  const owned_executable_graph owner(executable);
  const auto pass = pass_of([&] { CUGATE_CUDA_CALL(cudaGraphLaunch(executable, stream.get())); });
  for (int repeat = 0; repeat < 3; ++repeat) {
    pass.call();
    EXPECT_NEAR(median(trace_calls(pass).kernel_us.at("wait_us")), 100, 5);
  }
}

#if CUDART_VERSION >= 12040
TEST(Trace, ListsAGraphsLoopOnceWhenEverItWasMadeAndGivesTheHostNoneOfIt) {
  for (int repeat = 0; repeat < 3; ++repeat) {
    const graph_loop loop;
    const auto found = trace_calls(pass_of([&] {
      loop.launch(100, nullptr);
      int left = 0;
      CUGATE_CUDA_CALL(cudaMemcpyFromSymbol(&left, iterations_left, sizeof left));
    }));
    EXPECT_EQ(found.profile.calls.at("launches"), 2) << repeat;
    const auto& split = found.splits.at("").back();
    EXPECT_LT(split.host_code_us + split.driver_us, 500) << "of over a millisecond";
    detach_cupti();
    loop.launch(100, nullptr);
    wait_for_device();
  }
}
#endif

TEST(Trace, TellsHostCodeFromWaiting) {
  const auto found = trace_calls(pass_of([] {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    wait_us<<<1, 1>>>(5000);
    while (cudaStreamQuery(nullptr) == cudaErrorNotReady) {
    }
  }));
  const auto& split = found.splits.at("").back();
  EXPECT_NEAR(split.device_us, 5000, 50);
  EXPECT_NEAR(split.host_code_us, 2000, 1000);
  EXPECT_LT(split.driver_us, 1000);
}

TEST(TimerKernels, ReadAsEventsDo) {
  const stream_state on;
  const auto method = cuda_method(time_source::timer_kernels, on);
  for (int interval = 0; interval < 300; ++interval) {
    const auto opened = method->open();
    wait_us<<<1, 1>>>(200);
    method->close(opened);
  }
  wait_for_device();
  const auto lengths = method->read();
  EXPECT_NEAR(median(lengths), 205, 5);
  EXPECT_NEAR(lengths.back(), 205, 5);
}

TEST(Cupti, SaysWhatToDoAboutARefusal) {
  for (const int code : {26, 33, 35, 39, 40, 41, 43, 45}) {
    try {
      check_cupti(static_cast<CUptiResult>(code), "call");
      ADD_FAILURE() << code;
    } catch (const cupti_error& failure) {
      EXPECT_EQ(std::string(failure.what()).find("CUPTI_ERROR"), std::string::npos) << failure.what();
    }
  }
}

TEST(Trace, LeavesAnotherTraceItsRecords) {
  activity_trace of_timing_method;
  wait_us<<<1, 1>>>(1);
  const auto calls = trace_calls(pass_of([] { wait_us<<<1, 1>>>(1); })).device_us.size();
  wait_us<<<1, 1>>>(1);
  wait_for_device();
  EXPECT_EQ(of_timing_method.collect().size(), calls + 3);  // with the warm-up
}

TEST(Memory, PeakIsWhatIsHeldAtOnce) {
  const auto found = trace_calls(pass_of([] {
    make_device_block(3 * mebibyte);
    const auto held = make_device_block(2 * mebibyte);
    void* pooled = nullptr;
    CUGATE_CUDA_CALL(cudaMallocAsync(&pooled, 2 * mebibyte, nullptr));
    CUGATE_CUDA_CALL(cudaFreeAsync(pooled, nullptr));
  }));
  EXPECT_EQ(found.peak_bytes, 4 * mebibyte);
  EXPECT_EQ(found.kept_bytes, 0);
}

TEST(Memory, AGraphsMemoryNodesAreSeen) {
  const auto stream = make_stream();
  for (const std::size_t bytes : {256 * mebibyte, 64 * mebibyte}) {
    CUGATE_CUDA_CALL(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeGlobal));
    void* scratch = nullptr;
    CUGATE_CUDA_CALL(cudaMallocAsync(&scratch, bytes, stream.get()));
    strided<<<1, 32, 0, stream.get()>>>(static_cast<float*>(scratch));
    CUGATE_CUDA_CALL(cudaFreeAsync(scratch, stream.get()));
    cudaGraph_t graph = nullptr;
    CUGATE_CUDA_CALL(cudaStreamEndCapture(stream.get(), &graph));
    const owned_graph captured(graph);
    cudaGraphExec_t executable = nullptr;
    CUGATE_CUDA_CALL(cudaGraphInstantiateWithFlags(&executable, graph, 0));
    const owned_executable_graph owner(executable);
    const auto pass = pass_of([&] { CUGATE_CUDA_CALL(cudaGraphLaunch(executable, stream.get())); });
    EXPECT_EQ(trace_calls(pass).graph_bytes, bytes);
  }
}

TEST(Memory, MappedMemoryOutlivesItsHandle) {
  wait_for_device();
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  properties.location.id = current_device();
  constexpr auto bytes = 2 * mebibyte;
  CUdeviceptr range = 0;
  ASSERT_EQ(CUGATE_DRIVER(cuMemAddressReserve)(&range, 2 * bytes, 0, 0, 0), CUDA_SUCCESS);
  const auto found = trace_calls(pass_of([&] {
    for (const auto at : {range, range + bytes}) {
      CUmemGenericAllocationHandle handle = 0;
      CUGATE_DRIVER(cuMemCreate)(&handle, bytes, &properties, 0);
      CUGATE_DRIVER(cuMemMap)(at, bytes, 0, handle, 0);
      CUGATE_DRIVER(cuMemRelease)(handle);
    }
    CUGATE_DRIVER(cuMemUnmap)(range, 2 * bytes);
  }));
  CUGATE_DRIVER(cuMemAddressFree)(range, 2 * bytes);
  EXPECT_EQ(found.peak_bytes, 2 * bytes);
  EXPECT_EQ(found.kept_bytes, 0);
}

TEST(Memory, OnlyWhatEveryCallKeepsIsALeak) {
  std::vector<device_block> kept;
  const auto keep = [&] { kept.push_back(make_device_block(mebibyte)); };
  EXPECT_EQ(trace_calls(pass_of(keep)).kept_bytes, mebibyte);
  EXPECT_EQ(trace_calls({[&] { kept.clear(); }, keep}).kept_bytes, 0) << "a result that the reset frees";

  device_block cache;
  const auto fill_once = [&] {
    if (!cache) cache = make_device_block(mebibyte);
  };
  EXPECT_EQ(trace_calls(pass_of(fill_once)).kept_bytes, 0);
  EXPECT_EQ(trace_calls(pass_of([&] { cache = make_device_block(mebibyte); })).kept_bytes, 0)
      << "a result that is replaced";
}

}  // namespace cugate::core

// CTest gives each test a process of its own, which the Compute Sanitizer needs.
#include <gtest/gtest.h>

#include "measure/cuda/profiling/collectors.hpp"
#include "measure/cuda/runtime/owners.hpp"

// Each lane is `stride` words from the next, in both memories.
constexpr int global_line = __LINE__ + 3;
extern "C" __global__ void strided_tile(float* values, int stride) {
  __shared__ float tile[32 * 32];
  const float value = values[threadIdx.x * stride];
  tile[threadIdx.x * stride] = value;
  __syncwarp();
  values[1024 + threadIdx.x] = tile[threadIdx.x];
}

namespace cugate::core {
namespace {

constexpr int patched_blocks = 1000;

class Patched : public testing::Test {
 protected:
  void SetUp() override {
    watch_accesses({"strided_tile"});
    block_ = make_device_block(8192);
  }

  void launch(int stride, cudaStream_t stream = nullptr) const {
    strided_tile<<<patched_blocks, 32, 0, stream>>>(static_cast<float*>(block_.get()), stride);
  }

  // Sectors and wavefronts beyond the ideal, for each block.
  static std::pair<long, long> excess_in(const kernel_profile& kernel) {
    auto totals = kernel.accesses.value();
    return {std::lround(totals[count::excess_sectors] / patched_blocks),
            std::lround(totals[count::excess_wavefronts] / patched_blocks)};
  }

  static kernel_profile seen_in(std::function<void()> call) {
    return patched_accesses({wait_for_device, std::move(call)}).kernels.at(0);
  }

  decltype(make_device_block(0)) block_;
};

TEST_F(Patched, AStrideWastesSectorsAndWavefronts) {
  EXPECT_EQ(excess_in(seen_in([this] { launch(1); })), std::pair(0L, 0L));
  EXPECT_EQ(excess_in(seen_in([this] { launch(2); })), std::pair(4L, 1L));
  const auto worst = seen_in([this] { launch(32); });
  EXPECT_EQ(excess_in(worst), std::pair(28L, 31L));
  std::map<count, std::int64_t> lines;
  for (const auto& hot : worst.lines) lines.emplace(hot.of, hot.line);
  EXPECT_EQ(lines[count::global_sectors], global_line);
  EXPECT_EQ(lines[count::shared_wavefronts], global_line + 1);
}

TEST_F(Patched, EveryNodeOfAGraphIsFollowed) {
  const auto stream = make_stream();
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t ready = nullptr;
  CUGATE_CUDA_CALL(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeThreadLocal));
  for (const int stride : {1, 32, 2}) launch(stride, stream.get());
  CUGATE_CUDA_CALL(cudaStreamEndCapture(stream.get(), &graph));
  const owned_graph graph_owner(graph);
  CUGATE_CUDA_CALL(cudaGraphInstantiateWithFlags(&ready, graph, 0));
  const owned_executable_graph ready_owner(ready);
  const auto call = [&] { CUGATE_CUDA_CALL(cudaGraphLaunch(ready, stream.get())); };
  call();
  EXPECT_EQ(excess_in(seen_in(call)), std::pair(32L, 32L));
}

}  // namespace
}  // namespace cugate::core

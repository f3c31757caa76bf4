// Like mistakes.cu, for whole steps. Here the variable MISTAKE makes them, so one build serves.
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cugate/cugate.cuh>
#include <nvtx3/nvtx3.hpp>
#include <string>
#include <thread>
#include <vector>

using cugate::launch;
using cugate::raw;

namespace {

const bool mistake = std::getenv("MISTAKE") != nullptr && *std::getenv("MISTAKE") == '1';

struct library {
  static constexpr const char* name = "library";
};
struct decode {
  static constexpr const char* message = "decode";
};

__global__ void churn(float* values, int steps) {
  float x = values[threadIdx.x];
  for (int i = 0; i < steps; ++i) x = x * 0.999f + 0.5f;
  values[blockIdx.x * blockDim.x + threadIdx.x] = x;
}

__global__ void touch(float* values) { values[blockIdx.x * blockDim.x + threadIdx.x] += 1; }

void churn_in(const std::string& range, float* values, int steps, cudaStream_t stream) {
  const nvtx3::scoped_range named(range);
  churn<<<132, 128, 0, stream>>>(values, steps);
}

template <class Queue>
cudaGraphExec_t captured(Queue queue) {
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t ready = nullptr;
  CUGATE_CUDA_CALL(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  CUGATE_CUDA_CALL(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
  queue(stream);
  CUGATE_CUDA_CALL(cudaStreamEndCapture(stream, &graph));
  CUGATE_CUDA_CALL(cudaGraphInstantiate(&ready, graph, 0));
  return ready;
}

[[gnu::noinline]] void order_requests(std::vector<unsigned> lengths) {
  std::sort(lengths.begin(), lengths.end());
  cugate::do_not_optimise(lengths.front());
}

[[gnu::noinline]] void wait_for_input(unsigned us) { ASSERT_EQ(usleep(us), 0); }

}  // namespace

TEST(Step, RangeInAGraph) {
  auto values = cugate::constant_vector(1 << 16, 0.0f);
  auto* const graph = captured([&](cudaStream_t stream) {
    for (int layer = 0; layer < 6; ++layer) {
      const nvtx3::scoped_range named("layer " + std::to_string(layer));
      churn_in("attention", raw(values), 8000, stream);
      churn_in("mlp", raw(values), mistake ? 6000 : 4000, stream);
    }
  });
  EXPECT_NO_REGRESSION(cugate::cold([&, step = 0](launch& on) mutable {
    const nvtx3::scoped_range named("step " + std::to_string(++step));
    CUGATE_CUDA_CALL(cudaGraphLaunch(graph, on.stream()));
  }));
}

TEST(Step, CopyNodeInAGraph) {
  auto values = cugate::constant_vector(1 << 24, 0.0f);
  auto* const graph = captured([&](cudaStream_t stream) {
    churn_in("compute", raw(values), 20000, stream);
    const nvtx3::scoped_range named("save");
    CUGATE_CUDA_CALL(cudaMemcpyAsync(raw(values) + (1 << 23), raw(values), mistake ? 32 << 20 : 1 << 20,
                                     cudaMemcpyDeviceToDevice, stream));
  });
  EXPECT_NO_REGRESSION(cugate::cold([&](launch& on) { CUGATE_CUDA_CALL(cudaGraphLaunch(graph, on.stream())); }));
}

// The call stays within its tolerance.
TEST(Step, SmallRangeOfALibrary) {
  auto values = cugate::constant_vector(1 << 16, 0.0f);
  const auto step = [&](launch& on) {
    churn_in("prefill", raw(values), 400000, on.stream());
    const nvtx3::scoped_range_in<library> named(nvtx3::registered_string_in<library>::get<decode>());
    churn<<<132, 128, 0, on.stream()>>>(raw(values), mistake ? 10000 : 8000);
  };
  EXPECT_NO_REGRESSION(cugate::cold(step).each_range());
}

TEST(Step, SortOnTheHost) {
  auto values = cugate::constant_vector(1 << 16, 0.0f);
  std::vector<unsigned> lengths(mistake ? 30000 : 1000);
  std::generate(lengths.begin(), lengths.end(), [x = 1U]() mutable { return x = x * 1664525U + 1013904223U; });
  EXPECT_NO_REGRESSION(cugate::cold([&](launch& on) {
    const auto scheduling = nvtx3::start_range("schedule");
    order_requests(lengths);
    nvtx3::end_range(scheduling);
    churn_in("model", raw(values), 200000, on.stream());
    CUGATE_CUDA_CALL(cudaStreamSynchronize(on.stream()));
  }));
}

TEST(Step, SleepOnTheHost) {
  auto values = cugate::constant_vector(1 << 16, 0.0f);
  EXPECT_NO_REGRESSION(cugate::cold([&](launch& on) {
    if (mistake) wait_for_input(1500);
    churn_in("model", raw(values), 200000, on.stream());
    CUGATE_CUDA_CALL(cudaStreamSynchronize(on.stream()));
  }));
}

TEST(Step, ReadBackInEachLayer) {
  auto values = cugate::constant_vector(1 << 16, 0.0f);
  const auto read = [&](cudaStream_t stream) {
    float loss = 0;
    CUGATE_CUDA_CALL(cudaMemcpyAsync(&loss, raw(values), sizeof loss, cudaMemcpyDeviceToHost, stream));
    CUGATE_CUDA_CALL(cudaStreamSynchronize(stream));
  };
  EXPECT_NO_REGRESSION(cugate::cold([&](launch& on) {
    for (int layer = 0; layer < 24; ++layer) {
      const nvtx3::scoped_range named("layer");
      churn_in("block", raw(values), 8000, on.stream());
      if (mistake) read(on.stream());
    }
    read(on.stream());
  }));
}

TEST(Step, KernelAddedByAnotherThread) {
  auto values = cugate::constant_vector(1 << 24, 0.0f);
  EXPECT_NO_REGRESSION(cugate::cold([&](launch& on) {
    const nvtx3::scoped_range named("backward");
    std::thread([&] {
      churn_in("gradient", raw(values), 100000, on.stream());
      if (mistake) touch<<<1 << 16, 256, 0, on.stream()>>>(raw(values));
    }).join();
  }));
}

TEST(Step, ManagedMemoryReadOnTheHost) {
  constexpr int count = 1 << 20;
  float* values = nullptr;
  CUGATE_CUDA_CALL(cudaMallocManaged(&values, count * sizeof(float)));
  EXPECT_NO_REGRESSION(cugate::cold([&](launch& on) {
    touch<<<count / 256, 256, 0, on.stream()>>>(values);
    CUGATE_CUDA_CALL(cudaStreamSynchronize(on.stream()));
    if (mistake) cugate::do_not_optimise(*std::max_element(values, values + count / 16));
  }));
  CUGATE_CUDA_CALL(cudaFree(values));
}

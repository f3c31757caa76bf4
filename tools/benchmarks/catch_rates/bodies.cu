// Bodies of each kind that people write. With MORE=1 more work makes each about as much slower as its label says.
#include <cstdlib>
#include <cugate/cuda_call.cuh>
#include <cugate/cugate.hpp>
#include <cugate/gpu.cuh>
#include <memory>

using cugate::launch;

namespace {

constexpr int threads = 256;
constexpr int blocks = 132 * 8;
constexpr std::size_t elements = std::size_t{1} << 25;

int scaled(int amount, double percent) {
  return std::getenv("MORE") == nullptr ? amount : static_cast<int>(amount * (1 + percent / 100));
}

__global__ void iterate(float* out, int steps) {
  float a = static_cast<float>(threadIdx.x), b = a + 1;
  for (int i = 0; i < steps; ++i) a = a * 0.99f + b, b = b * 0.98f + 0.5f;
  out[blockIdx.x * threads + threadIdx.x] = a + b;
}

// Bound by memory, whatever its few steps.
__global__ void stream_through(const float4* in, float4* out, int steps) {
  const auto i = std::size_t{blockIdx.x} * threads + threadIdx.x;
  auto value = in[i];
  for (int step = 0; step < steps; ++step) value.x = value.x * 0.99f + value.y;
  out[i] = value;
}

template <class T>
std::shared_ptr<T> zeros(std::size_t count) {
  T* block = nullptr;
  CUGATE_CUDA_CALL(cudaMalloc(&block, count * sizeof(T)));
  CUGATE_CUDA_CALL(cudaMemset(block, 0, count * sizeof(T)));
  return {block, cudaFree};
}

}  // namespace

TEST(Catch, Rates) {
  const auto out = zeros<float>(blocks * threads);
  const auto in = zeros<float4>(elements / 2);
  const auto compute = [&](launch& on, int steps) { iterate<<<blocks, threads, 0, on.stream()>>>(out.get(), steps); };
  const auto expect = [](const char* label, const auto& body) {
    EXPECT_NO_REGRESSION(cugate::cold(body).label(label));
  };

  expect("short_kernel_2.5%", [&](launch& on) { compute(on, scaled(2800, 2.85)); });  // an eighth of its time is fixed
  expect("long_kernel_2.5%", [&](launch& on) { compute(on, scaled(12000, 2.5)); });
  expect("memory_bound_2.5%", [&](launch& on) {
    stream_through<<<scaled(20480, 2.5), threads, 0, on.stream()>>>(in.get(), in.get() + elements / 4, 1);
  });
  expect("synchronising_5%", [&](launch& on) {
    float first = 0;
    compute(on, scaled(2800, 5));
    CUGATE_CUDA_CALL(cudaMemcpyAsync(&first, out.get(), sizeof first, cudaMemcpyDeviceToHost, on.stream()));
    CUGATE_CUDA_CALL(cudaStreamSynchronize(on.stream()));
  });
  expect("allocating_5%", [&](launch& on) {
    float* scratch = nullptr;
    CUGATE_CUDA_CALL(cudaMalloc(&scratch, blocks * threads * sizeof(float)));
    iterate<<<blocks, threads, 0, on.stream()>>>(scratch, scaled(2800, 5));
    CUGATE_CUDA_CALL(cudaFree(scratch));
  });
  expect("more_instructions_same_time", [&](launch& on) {
    stream_through<<<20480, threads, 0, on.stream()>>>(in.get(), in.get() + elements / 4, scaled(4, 400));
  });
}

// Like mistakes.cu, for a runner that may not read counters. These were written after the rules, to try them.
#include <cuda_pipeline.h>
#include <unistd.h>

#include <cugate/cugate.cuh>
#include <random>

#ifndef MISTAKE
#define MISTAKE 0
#endif

using cugate::launch;
using cugate::raw;

namespace {

constexpr int threads = 256;
constexpr int blocks = 1056;
constexpr int count = 1 << 24;

__device__ int thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void publish(const float* in, float* out) {
  for (int i = thread_index(); i < count; i += blocks * threads) {
    out[i] = in[i] + 1;
    if (MISTAKE) __threadfence();
  }
}

template <class Index>
__global__ void add_bias(const float* in, const float* bias, float* out, Index size, Index width, Index height) {
  for (Index i = thread_index(); i < size; i += blocks * threads)
    out[i] = in[i] + bias[i % width] + bias[i / width % height] + bias[(i ^ (size << 20)) % height];
}

__global__ void rotate(float2* pairs, int bands) {
  auto pair = pairs[thread_index()];
  for (int band = 1; band <= bands; ++band) {
    const float angle = pair.x * static_cast<float>(band);
    pair.y += MISTAKE ? sinf(angle) : __sinf(angle);
  }
  pairs[thread_index()] = pair;
}

#if MISTAKE
__noinline__
#endif
    __device__ unsigned
    scramble(unsigned x) {
  return (x ^ x >> 7) * 2654435761U;
}

__global__ void hash_chain(unsigned* out, int rounds) {
  unsigned x = thread_index();
  for (int i = 0; i < rounds; ++i) x = scramble(x);
  out[thread_index()] = x;
}

__global__ void copy_matrix(const float* in, float* out, int width, int pitch) {
  const float* from = in + blockIdx.x * pitch;
  float* to = out + blockIdx.x * pitch;
  if (pitch % 4 == 0) {
    for (int i = threadIdx.x; i < width / 4; i += threads)
      reinterpret_cast<float4*>(to)[i] = reinterpret_cast<const float4*>(from)[i];
  } else {
    for (int i = threadIdx.x; i < width; i += threads) to[i] = from[i];
  }
}

__global__ void stage_tiles(const float4* in, float* out, int tiles) {
  __shared__ float4 stages[4][threads];
  const auto fetch = [&](int tile) {
    const auto* from = in + (tile * gridDim.x + blockIdx.x) * threads + threadIdx.x;
#if MISTAKE
    stages[tile & 3][threadIdx.x] = *from;
#else
    __pipeline_memcpy_async(&stages[tile & 3][threadIdx.x], from, sizeof(float4));
    __pipeline_commit();
#endif
  };
  for (int tile = 0; tile < 3; ++tile) fetch(tile);
  float sum = 0;
#pragma unroll 1
  for (int tile = 0; tile < tiles; ++tile) {
    fetch(tile + 3);
    if (!MISTAKE) __pipeline_wait_prior(3);
    sum += stages[tile & 3][threadIdx.x].y;
  }
  out[thread_index()] = sum;
}

constexpr int unrolled = MISTAKE ? 1 : 16;
__global__ void sum_columns(const float* in, float* out, int rows) {
  float sum = 0;
#pragma unroll unrolled
  for (int row = 0; row < rows; ++row) sum += in[row * gridDim.x * threads + thread_index()];
  out[thread_index()] = sum;
}

struct walk {
  bool is_verbose;
  unsigned long long seed;
  char tag;
  int steps;
  float* out;
  float drift;
};

__global__ void random_walk(walk asked, int process, int call) {
  auto state = static_cast<unsigned>(asked.seed) + process + call + thread_index();
  float position = 0;
  for (int i = 0; i < asked.steps; ++i)
    position += static_cast<float>(state = state * 1664525 + 1013904223) * asked.drift;
  asked.out[thread_index()] = position;
}

#if MISTAKE
using weight = const volatile float;
#else
using weight = const float;
#endif
__global__ void polynomial(weight* weights, float* out, int rounds) {
  float x = threadIdx.x * 1e-3f;
  for (int i = 0; i < rounds; ++i) x = (x * weights[0] + weights[1]) * weights[2];
  out[thread_index()] = x;
}

// Its seed, process and call differ every time, and its struct has padding.
void expect_no_slower_walk(int steps) {
  auto out = cugate::constant_vector(blocks * threads, 0.0f);
  walk asked;  // NOLINT(*-member-init)
  asked.seed = std::random_device()();
  asked.steps = steps, asked.out = raw(out), asked.drift = 1e-9f;
  int calls = 0;
  EXPECT_NO_REGRESSION(
      cugate::cold([&](launch& on) { random_walk<<<blocks, threads, 0, on.stream()>>>(asked, getpid(), ++calls); }));
}

}  // namespace

TEST(Unprivileged, FenceForEachElement) {
  const auto in = cugate::random_vector<float>(count);
  auto out = in;
  EXPECT_NO_REGRESSION(
      cugate::cold([&](launch& on) { publish<<<blocks, threads, 0, on.stream()>>>(raw(in), raw(out)); }));
}

TEST(Unprivileged, WiderIndex) {
  using index = std::conditional_t<MISTAKE, std::size_t, unsigned>;
  const auto in = cugate::random_vector<float>(count);
  auto out = in;
  EXPECT_NO_REGRESSION(cugate::cold([&](launch& on) {
    add_bias<index><<<blocks, threads, 0, on.stream()>>>(raw(in), raw(in), raw(out), count, 1000, 96);
  }));
}

TEST(Unprivileged, PreciseSine) {
  auto pairs = cugate::random_vector<float>(2 * blocks * threads);
  EXPECT_NO_REGRESSION(cugate::cold(
      [&](launch& on) { rotate<<<blocks, threads, 0, on.stream()>>>(reinterpret_cast<float2*>(raw(pairs)), 512); }));
}

TEST(Unprivileged, NotInlined) {
  auto out = cugate::constant_vector(blocks * threads, 0U);
  EXPECT_NO_REGRESSION(
      cugate::cold([&](launch& on) { hash_chain<<<blocks, threads, 0, on.stream()>>>(raw(out), 2048); }));
}

TEST(Unprivileged, OddLeadingDimension) {
  const auto in = cugate::random_vector<float>(4096 * 4100);
  auto out = in;
  EXPECT_NO_REGRESSION(cugate::cold(
      [&](launch& on) { copy_matrix<<<4096, threads, 0, on.stream()>>>(raw(in), raw(out), 4096, 4096 + MISTAKE); }));
}

TEST(Unprivileged, InputOnTheHost) {
  constexpr int rows = 16;
  const auto on_device = cugate::constant_vector(rows * blocks * threads, 0.0f);
  auto out = on_device;
  float* pinned = nullptr;
  CUGATE_CUDA_CALL(cudaMallocHost(&pinned, on_device.size() * sizeof(float)));
  EXPECT_NO_REGRESSION(cugate::cold([&](launch& on) {
    copy_matrix<<<blocks, threads, 0, on.stream()>>>(MISTAKE ? pinned : raw(on_device), raw(out), 4096, 4096);
  }));
  CUGATE_CUDA_CALL(cudaFreeHost(pinned));
}

TEST(Unprivileged, SynchronousStaging) {
  const auto in = cugate::random_vector<float>(count);
  auto out = in;
  EXPECT_NO_REGRESSION(cugate::cold([&](launch& on) {
    stage_tiles<<<132, threads, 0, on.stream()>>>(reinterpret_cast<const float4*>(raw(in)), raw(out), 120);
  }));
}

TEST(Unprivileged, LostUnrolling) {
  const auto in = cugate::random_vector<float>(count);
  auto out = in;
  EXPECT_NO_REGRESSION(
      cugate::cold([&](launch& on) { sum_columns<<<128, threads, 0, on.stream()>>>(raw(in), raw(out), 512); }));
}

TEST(Unprivileged, StepsInAStruct) { expect_no_slower_walk(MISTAKE ? 2080 : 2000); }

TEST(Unprivileged, VolatileWeights) {
  const auto weights = cugate::constant_vector(3, 0.5f);
  auto out = cugate::constant_vector(blocks * threads, 0.0f);
  EXPECT_NO_REGRESSION(
      cugate::cold([&](launch& on) { polynomial<<<blocks, threads, 0, on.stream()>>>(raw(weights), raw(out), 2048); }));
}

TEST(Unprivileged, UnchangedSeeds) { expect_no_slower_walk(2000); }

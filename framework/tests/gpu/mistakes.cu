// Mistakes of many kinds, whose recorded profiles are the fixtures of explain_test.cpp. Build once as it is and once
// with -DMISTAKE=1, both with -lineinfo.
#include <cuda_fp16.h>
#include <mma.h>
#include <thrust/reduce.h>
#include <thrust/transform.h>

#include <cugate/cugate.cuh>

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

__global__ void histogram(const unsigned* keys, unsigned* bins) {
#if MISTAKE
  for (int i = thread_index(); i < count; i += blocks * threads) atomicAdd(&bins[keys[i] % threads], 1);
#else
  __shared__ unsigned own[threads];
  own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = thread_index(); i < count; i += blocks * threads) atomicAdd(&own[keys[i] % threads], 1);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
#endif
}

template <class Word>
__global__ void copy_words(const Word* in, Word* out, int words) {
  for (int i = thread_index(); i < words; i += gridDim.x * blockDim.x) out[i] = in[i];
}

__global__ void sum_rows(const float* in, float* out, int rows) {
  float sum = 0;
  for (int row = 0; row < rows; ++row) sum += __ldcg(in + (row * 4096 + thread_index()) % (1 << 20));
  out[thread_index()] = sum;
}

__global__ void smooth(float* out, int steps, int pick) {
  float window[16];
#pragma unroll
  for (int k = 0; k < 16; ++k) window[k] = threadIdx.x + k;
  for (int i = 0; i < steps; ++i) {
#pragma unroll
    for (int k = 0; k < 16; ++k) window[k] = window[k] * 0.5f + window[(k + (MISTAKE ? pick : 3)) & 15];
  }
  out[thread_index()] = window[0] + window[5];
}

__global__ void multiply_tiles(const half* a, const half* b, float* out, int steps) {
  float* tile = out + thread_index() / 32 * 256;
#if MISTAKE
  for (int at = threadIdx.x % 32; at < 256; at += 32) {
    float sum = 0;
    for (int i = 0; i < steps * 16; ++i) sum += float(a[at / 16 * 16 + i % 16]) * float(b[i % 16 * 16 + at % 16]);
    tile[at] = sum;
  }
#else
  using namespace nvcuda::wmma;
  fragment<matrix_a, 16, 16, 16, half, row_major> left;
  fragment<matrix_b, 16, 16, 16, half, row_major> right;
  fragment<accumulator, 16, 16, 16, float> sum;
  fill_fragment(sum, 0);
  load_matrix_sync(left, a, 16);
  load_matrix_sync(right, b, 16);
  for (int i = 0; i < steps; ++i) mma_sync(sum, left, right, sum);
  store_matrix_sync(tile, sum, 16, mem_row_major);
#endif
}

__global__ void relax(float* out, int steps) {
  float x = threadIdx.x;
  for (int i = 0; i < steps; ++i) {
    x = x * 0.5f + 1;
    if (MISTAKE) __syncthreads();
  }
  out[thread_index()] = x;
}

__global__ void normalise(float* out, int steps, float norm) {
  float x = threadIdx.x + 1;
  const float inverse = 1 / norm;
  for (int i = 0; i < steps; ++i) x = (MISTAKE ? norm / x : x * inverse) + 1;
  out[thread_index()] = x;
}

__global__ void lookup(float* out, int steps) {
  __shared__ float table[threads * 8];
  for (int i = threadIdx.x; i < threads * 8; i += threads) table[i] = i;
  __syncthreads();
  float sum = 0;
  for (int i = 0; i < steps; ++i) sum += table[(threadIdx.x * (MISTAKE ? 8 : 1) + i) % (threads * 8)];
  out[thread_index()] = sum;
}

struct softened {
  __device__ float operator()(float x) const {
    for (int i = 0; i < 8; ++i) x = MISTAKE ? exp(-1.0 * x) : expf(-x);
    return x;
  }
};

}  // namespace

TEST(Own, GlobalAtomics) {
  const auto keys = cugate::random_vector<unsigned>(count);
  auto bins = cugate::constant_vector(threads, 0U);
  EXPECT_NO_REGRESSION(
      cugate::cold([&](launch& on) { histogram<<<blocks, threads, 0, on.stream()>>>(raw(keys), raw(bins)); }));
}

TEST(Own, NarrowedCopy) {
  using word = std::conditional_t<MISTAKE, unsigned char, uint4>;
  const auto in = cugate::random_vector<float>(count);
  auto out = in;
  EXPECT_NO_REGRESSION(cugate::cold([&](launch& on) {
    copy_words<<<blocks, threads, 0, on.stream()>>>(reinterpret_cast<const word*>(raw(in)),
                                                    reinterpret_cast<word*>(raw(out)), count * 4 / sizeof(word));
  }));
}

TEST(Own, MisalignedRows) {
  const auto in = cugate::random_vector<float>(count);
  auto out = in;
  EXPECT_NO_REGRESSION(cugate::cold(
      [&](launch& on) { sum_rows<<<blocks, threads, 0, on.stream()>>>(raw(in) + MISTAKE, raw(out), 256); }));
}

TEST(Own, LocalArray) {
  auto out = cugate::constant_vector(blocks * threads, 0.0f);
  EXPECT_NO_REGRESSION(
      cugate::cold([&](launch& on) { smooth<<<blocks, threads, 0, on.stream()>>>(raw(out), 256, 3); }));
}

TEST(Own, LostTensorCores) {
  const auto in = cugate::constant_vector(256, 0.0f);
  auto out = cugate::constant_vector(blocks * threads * 8, 0.0f);
  const auto* tile = reinterpret_cast<const half*>(raw(in));
  EXPECT_NO_REGRESSION(
      cugate::cold([&](launch& on) { multiply_tiles<<<blocks, threads, 0, on.stream()>>>(tile, tile, raw(out), 32); }));
}

TEST(Own, BarrierInALoop) {
  auto out = cugate::constant_vector(blocks * threads, 0.0f);
  EXPECT_NO_REGRESSION(cugate::cold([&](launch& on) { relax<<<blocks, threads, 0, on.stream()>>>(raw(out), 2048); }));
}

TEST(Own, Division) {
  auto out = cugate::constant_vector(blocks * threads, 0.0f);
  EXPECT_NO_REGRESSION(
      cugate::cold([&](launch& on) { normalise<<<blocks, threads, 0, on.stream()>>>(raw(out), 2048, 3); }));
}

TEST(Own, StridedTable) {
  auto out = cugate::constant_vector(blocks * threads, 0.0f);
  EXPECT_NO_REGRESSION(cugate::cold([&](launch& on) { lookup<<<blocks, threads, 0, on.stream()>>>(raw(out), 1024); }));
}

TEST(Own, SmallGrid) {
  const auto in = cugate::random_vector<float>(count);
  auto out = in;
  EXPECT_NO_REGRESSION(cugate::cold(
      [&](launch& on) { copy_words<<<MISTAKE ? 64 : blocks, threads, 0, on.stream()>>>(raw(in), raw(out), count); }));
}

TEST(Own, AddedMemset) {
  const auto in = cugate::random_vector<float>(count);
  auto out = in;
  EXPECT_NO_REGRESSION(cugate::cold([&](launch& on) {
    if (MISTAKE) CUGATE_CUDA_CALL(cudaMemsetAsync(raw(out), 0, count * sizeof(float), on.stream()));
    copy_words<<<blocks, threads, 0, on.stream()>>>(raw(in), raw(out), count);
  }));
}

TEST(Own, DoubleInAFunctor) {
  const auto in = cugate::random_vector<float>(count);
  auto out = in;
  EXPECT_NO_REGRESSION(
      cugate::cold([&](launch& on) { thrust::transform(on.policy(), in.begin(), in.end(), out.begin(), softened{}); }));
}

TEST(Own, ForgottenAllocator) {
  const auto in = cugate::random_vector<float>(count);
  EXPECT_NO_REGRESSION(cugate::cold([&](launch& on) {
#if MISTAKE
    thrust::reduce(thrust::cuda::par.on(on.stream()), in.begin(), in.end());
#else
    thrust::reduce(on.policy(), in.begin(), in.end());
#endif
  }));
}

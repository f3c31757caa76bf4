// Like mistakes.cu, for mistakes whose evidence is mixed, lies outside the kernels, or is missing.
#include <thrust/gather.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/transform.h>

#include <cugate/cugate.cuh>
#include <vector>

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

template <class Real>
__global__ void scale(const Real* in, Real* out, int stride) {
  out[thread_index()] = in[thread_index() * stride] * 3;
}

__global__ void negate(float* values) { values[thread_index()] = -values[thread_index()]; }

__global__ void multiply(const float* a, const float* b, float* c, int n) {
  const int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  float sum = 0;
#if MISTAKE
  for (int k = 0; k < n; ++k) sum += a[y * n + k] * b[k * n + x];
#else
  __shared__ float left[16][16], right[16][16];
  for (int tile = 0; tile < n; tile += 16) {
    left[threadIdx.y][threadIdx.x] = a[y * n + tile + threadIdx.x];
    right[threadIdx.y][threadIdx.x] = b[(tile + threadIdx.y) * n + x];
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += left[threadIdx.y][k] * right[k][threadIdx.x];
    __syncthreads();
  }
#endif
  c[y * n + x] = sum;
}

__global__ void sum_blocks(const float* in, float* out) {
  __shared__ float sums[threads];
  const int own = threadIdx.x;
  sums[own] = in[thread_index()];
  __syncthreads();
#if MISTAKE
  for (int step = 1; step < threads; step *= 2) {
    if (own % (2 * step) == 0) sums[own] += sums[own + step];
#else
  for (int step = threads / 2; step > 0; step /= 2) {
    if (own < step) sums[own] += sums[own + step];
#endif
    __syncthreads();
  }
  if (own == 0) out[blockIdx.x] = sums[0];
}

__global__ void sum_warps(const float* in, float* out) {
  float value = in[thread_index()];
#if MISTAKE
  atomicAdd(&out[blockIdx.x], value);
#else
  for (int step = 16; step > 0; step /= 2) value += __shfl_down_sync(~0U, value, step);
  if (threadIdx.x % 32 == 0) atomicAdd(&out[blockIdx.x], value);
#endif
}

__global__ void tally(float* bins, int mask) { atomicAdd(&bins[thread_index() & mask], 1.0f); }

__global__ void wrap(unsigned* out, unsigned size, int steps) {
  unsigned at = threadIdx.x;
  for (int i = 0; i < steps; ++i) at = MISTAKE ? (at * 5 + i) % size : (at * 5 + i) & (size - 1);
  out[thread_index()] = at;
}

__global__ void iterate(float* out, int steps, int busy_blocks) {
  float x = threadIdx.x;
  for (int i = 0; i < (blockIdx.x < busy_blocks ? steps : 0); ++i) x = x * 0.5f + 1;
  out[thread_index()] = x;
}

}  // namespace

TEST(Subtle, ArrayOfStructs) {
  const auto in = cugate::random_vector<float>(3 * count);
  auto out = in;
  EXPECT_NO_REGRESSION(cugate::cold(
      [&](launch& on) { scale<<<count / threads, threads, 0, on.stream()>>>(raw(in), raw(out), MISTAKE ? 3 : 1); }));
}

TEST(Subtle, DoubleElements) {
  const auto in = cugate::random_vector<std::conditional_t<MISTAKE, double, float>>(count);
  auto out = in;
  EXPECT_NO_REGRESSION(
      cugate::cold([&](launch& on) { scale<<<count / threads, threads, 0, on.stream()>>>(raw(in), raw(out), 1); }));
}

TEST(Subtle, TinyBlocks) {
  constexpr int size = MISTAKE ? 32 : threads;
  auto values = cugate::random_vector<float>(count);
  EXPECT_NO_REGRESSION(cugate::cold([&](launch& on) { negate<<<count / size, size, 0, on.stream()>>>(raw(values)); }));
}

TEST(Subtle, LargerInput) {
  auto values = cugate::random_vector<float>(2 * count);
  EXPECT_NO_REGRESSION(cugate::cold(
      [&](launch& on) { negate<<<count / threads*(MISTAKE ? 5 : 4) / 4, threads, 0, on.stream()>>>(raw(values)); }));
}

TEST(Subtle, LostTiling) {
  constexpr int n = 1024;
  const auto in = cugate::random_vector<float>(n * n);
  auto out = in;
  EXPECT_NO_REGRESSION(cugate::cold([&](launch& on) {
    multiply<<<dim3(n / 16, n / 16), dim3(16, 16), 0, on.stream()>>>(raw(in), raw(in), raw(out), n);
  }));
}

TEST(Subtle, InterleavedReduction) {
  const auto in = cugate::random_vector<float>(count);
  auto out = in;
  EXPECT_NO_REGRESSION(
      cugate::cold([&](launch& on) { sum_blocks<<<count / threads, threads, 0, on.stream()>>>(raw(in), raw(out)); }));
}

TEST(Subtle, AtomicForEachThread) {
  const auto in = cugate::random_vector<float>(count);
  auto out = in;
  EXPECT_NO_REGRESSION(
      cugate::cold([&](launch& on) { sum_warps<<<count / threads, threads, 0, on.stream()>>>(raw(in), raw(out)); }));
}

TEST(Subtle, FewerBins) {
  auto bins = cugate::constant_vector(1 << 16, 0.0f);
  EXPECT_NO_REGRESSION(
      cugate::cold([&](launch& on) { tally<<<16384, threads, 0, on.stream()>>>(raw(bins), MISTAKE ? 63 : 65535); }));
}

TEST(Subtle, Modulo) {
  auto out = cugate::constant_vector(blocks * threads, 0U);
  EXPECT_NO_REGRESSION(
      cugate::cold([&](launch& on) { wrap<<<blocks, threads, 0, on.stream()>>>(raw(out), 4096, 1024); }));
}

TEST(Subtle, Imbalance) {
  auto out = cugate::constant_vector(blocks * threads, 0.0f);
  constexpr int share = MISTAKE ? 16 : 1;
  EXPECT_NO_REGRESSION(cugate::cold(
      [&](launch& on) { iterate<<<blocks, threads, 0, on.stream()>>>(raw(out), 4096 * share, blocks / share); }));
}

TEST(Subtle, ScatteredGather) {
  const auto in = cugate::random_vector<float>(count);
  auto out = in;
  auto places = cugate::constant_vector(count, 0U);
  thrust::sequence(places.begin(), places.end(), 0U, MISTAKE ? 40503U : 1U);
  using thrust::placeholders::_1;
  thrust::transform(places.begin(), places.end(), places.begin(), _1 % count);
  EXPECT_NO_REGRESSION(cugate::cold(
      [&](launch& on) { thrust::gather(on.policy(), places.begin(), places.end(), in.begin(), out.begin()); }));
}

TEST(Subtle, WiderScan) {
  const auto in = cugate::random_vector<std::conditional_t<MISTAKE, unsigned long, unsigned>>(count);
  auto out = in;
  EXPECT_NO_REGRESSION(
      cugate::cold([&](launch& on) { thrust::inclusive_scan(on.policy(), in.begin(), in.end(), out.begin()); }));
}

TEST(Subtle, ExtraKernel) {
  const auto in = cugate::random_vector<float>(count);
  auto out = in;
  EXPECT_NO_REGRESSION(cugate::cold([&](launch& on) {
    scale<<<count / threads, threads, 0, on.stream()>>>(raw(in), raw(out), 1);
    if (MISTAKE) negate<<<count / threads, threads, 0, on.stream()>>>(raw(out));
  }));
}

TEST(Subtle, DefensiveCopy) {
  const auto in = cugate::random_vector<float>(count);
  auto out = in;
  EXPECT_NO_REGRESSION(cugate::cold([&](launch& on) {
    if (MISTAKE)
      CUGATE_CUDA_CALL(cudaMemcpyAsync(raw(out), raw(in), count * sizeof(float), cudaMemcpyDefault, on.stream()));
    negate<<<count / threads, threads, 0, on.stream()>>>(raw(out));
  }));
}

TEST(Subtle, PageableUpload) {
  std::vector<float> host(1 << 21);
  auto out = cugate::constant_vector(host.size(), 0.0f);
  const auto bytes = host.size() * sizeof(float);
  if (!MISTAKE) CUGATE_CUDA_CALL(cudaHostRegister(host.data(), bytes, 0));
  EXPECT_NO_REGRESSION(cugate::cold([&](launch& on) {
    CUGATE_CUDA_CALL(cudaMemcpyAsync(raw(out), host.data(), bytes, cudaMemcpyDefault, on.stream()));
  }));
  if (!MISTAKE) CUGATE_CUDA_CALL(cudaHostUnregister(host.data()));
}

TEST(Subtle, OneStream) {
  auto out = cugate::constant_vector(blocks * threads, 0.0f);
  cudaStream_t side = nullptr;
  CUGATE_CUDA_CALL(cudaStreamCreate(&side));
  EXPECT_NO_REGRESSION(cugate::cold([&](launch& on) {
    on.fork(side);
    iterate<<<16, threads, 0, MISTAKE ? on.stream() : side>>>(raw(out), 1 << 16, 16);
    iterate<<<16, threads, 0, on.stream()>>>(raw(out) + 16 * threads, 1 << 16, 16);
    on.join(side);
  }));
  CUGATE_CUDA_CALL(cudaStreamDestroy(side));
}

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cugate/cuda_call.cuh>

#include "kernels/kernels.hpp"

namespace kernels {
namespace {

constexpr unsigned threads = 256;
constexpr int tile = 32;

unsigned blocks_for(std::size_t count) { return static_cast<unsigned>((count + threads - 1) / threads); }

__device__ std::size_t thread_index() { return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; }

__global__ void empty_kernel() {}

__global__ void copy_kernel(const float4* in, float4* out, std::size_t count) {
  if (const auto i = thread_index(); i < count) out[i] = in[i];
}

__global__ void mod2_kernel(unsigned* values, std::size_t count) {
  for (auto i = thread_index(); i < count; i += std::size_t{gridDim.x} * blockDim.x) values[i] %= 2;
}

__global__ void add_kernel(const float* a, const float* b, float sign, float* out, std::size_t count) {
  if (const auto i = thread_index(); i < count) out[i] = a[i] + sign * b[i];
}

__global__ void fma_kernel(float* out, int iterations) {
  const float start = static_cast<float>(threadIdx.x) / 1000;
  float4 x = {start, start + 1, start + 2, start + 3};
  for (int i = 0; i < iterations; ++i) {
    x = {x.x * 0.999f + 0.5f, x.y * 0.998f + 0.4f, x.z * 0.997f + 0.3f, x.w * 0.996f + 0.2f};
  }
  out[thread_index()] = x.x + x.y + x.z + x.w;
}

__global__ void histogram_kernel(const unsigned* values, std::size_t count, unsigned* bins) {
  if (const auto i = thread_index(); i < count) atomicAdd(&bins[values[i] % histogram_bins], 1u);
}

__global__ void gather_kernel(const unsigned* indices, const float* source, float* out, std::size_t count) {
  if (const auto i = thread_index(); i < count) out[i] = source[indices[i] * gather_stride];
}

__global__ void matmul_kernel(const float* a, const float* b, float* c, int n, int depth) {
  __shared__ float a_tile[tile][tile];
  __shared__ float b_tile[tile][tile];
  const std::size_t row = blockIdx.y * tile + threadIdx.y;
  const std::size_t column = blockIdx.x * tile + threadIdx.x;
  float sum = 0;
  for (int offset = 0; offset < depth; offset += tile) {
    a_tile[threadIdx.y][threadIdx.x] = a[row * depth + offset + threadIdx.x];
    b_tile[threadIdx.y][threadIdx.x] = b[std::size_t{offset + threadIdx.y} * n + column];
    __syncthreads();
    for (int k = 0; k < tile; ++k) sum += a_tile[threadIdx.y][k] * b_tile[k][threadIdx.x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

}  // namespace

void empty(cudaStream_t stream) { empty_kernel<<<1, 32, 0, stream>>>(); }

void copy(const float* in, float* out, std::size_t count, cudaStream_t stream) {
  copy_kernel<<<blocks_for(count / 4), threads, 0, stream>>>(reinterpret_cast<const float4*>(in),
                                                             reinterpret_cast<float4*>(out), count / 4);
}

void mod2(unsigned* values, std::size_t count, cudaStream_t stream) {
  mod2_kernel<<<256, threads, 0, stream>>>(values, count);
}

void add(const float* a, const float* b, float* out, std::size_t count, cudaStream_t stream) {
  add_kernel<<<blocks_for(count), threads, 0, stream>>>(a, b, 1, out, count);
}

void subtract(const float* a, const float* b, float* out, std::size_t count, cudaStream_t stream) {
  add_kernel<<<blocks_for(count), threads, 0, stream>>>(a, b, -1, out, count);
}

void fma(float* out, cudaStream_t stream) {
  fma_kernel<<<blocks_for(fma_threads), threads, 0, stream>>>(out, fma_iterations);
}

void reduce(const float* in, float* sum, std::size_t count, void* scratch, cudaStream_t stream) {
  auto bytes = reduce_scratch_bytes;
  CUGATE_CUDA_CALL(cub::DeviceReduce::Sum(scratch, bytes, in, sum, static_cast<int>(count), stream));
}

void sort(const unsigned* in, unsigned* out, std::size_t count, void* scratch, cudaStream_t stream) {
  auto bytes = sort_scratch_bytes;
  CUGATE_CUDA_CALL(cub::DeviceRadixSort::SortKeys(scratch, bytes, in, out, static_cast<int>(count), 0, 32, stream));
}

void histogram(const unsigned* values, std::size_t count, unsigned* bins, cudaStream_t stream) {
  histogram_kernel<<<blocks_for(count), threads, 0, stream>>>(values, count, bins);
}

void gather(const unsigned* indices, const float* source, float* out, std::size_t count, cudaStream_t stream) {
  gather_kernel<<<blocks_for(count), threads, 0, stream>>>(indices, source, out, count);
}

void matmul(const float* a, const float* b, float* c, int n, int depth, cudaStream_t stream) {
  matmul_kernel<<<dim3(n / tile, n / tile), dim3(tile, tile), 0, stream>>>(a, b, c, n, depth);
}

}  // namespace kernels

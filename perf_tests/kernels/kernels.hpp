// The code under test. Each function queues its work on `stream` and returns.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

namespace kernels {

constexpr std::size_t MiB = 1 << 20;

void empty(cudaStream_t stream);
/// `count` is a multiple of four.
void copy(const float* in, float* out, std::size_t count, cudaStream_t stream);
void mod2(unsigned* values, std::size_t count, cudaStream_t stream);
void add(const float* a, const float* b, float* out, std::size_t count, cudaStream_t stream);
void subtract(const float* a, const float* b, float* out, std::size_t count, cudaStream_t stream);

/// Each thread iterates four decaying recurrences, and writes the sum of their fixed points.
constexpr std::size_t fma_threads = std::size_t{132} * 8 * 256;
constexpr int fma_iterations = 6400;
void fma(float* out, cudaStream_t stream);

constexpr std::size_t reduce_scratch_bytes = MiB;
void reduce(const float* in, float* sum, std::size_t count, void* scratch, cudaStream_t stream);

constexpr std::size_t sort_scratch_bytes = 48 * MiB;
void sort(const unsigned* in, unsigned* out, std::size_t count, void* scratch, cudaStream_t stream);

/// Adds to the bins, by each value's low bits.
constexpr unsigned histogram_bins = 4096;
void histogram(const unsigned* values, std::size_t count, unsigned* bins, cudaStream_t stream);

/// out[i] = source[indices[i] * gather_stride]: one memory sector for each element.
constexpr std::size_t gather_stride = 8;
void gather(const unsigned* indices, const float* source, float* out, std::size_t count, cudaStream_t stream);

/// c (n x n) = a (n x depth) * b (depth x n), row-major. Both sizes are multiples of 32.
void matmul(const float* a, const float* b, float* c, int n, int depth, cudaStream_t stream);

}  // namespace kernels

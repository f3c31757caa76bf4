#include <cugate/cuda_call.cuh>
#include <cugate/detail/fill.hpp>

namespace cugate::detail {
namespace {

// SplitMix64 of a counter. Baselines depend on these values, so they must never change.
__device__ std::uint64_t scrambled(std::uint64_t x) {
  x += 0x9e3779b97f4a7c15;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

struct random_values {
  wide_value low, high;
  std::uint64_t seed;

  __device__ wide_value operator()(std::size_t i, std::size_t bytes) const {
    const auto bits = scrambled(scrambled(seed) + i * 0x9e3779b97f4a7c15);
    const auto choices = high.bits - low.bits + 1;  // 0 for all of them
    auto real = fma(static_cast<double>(bits >> 11) * 0x1p-53, high.real - low.real, low.real);
    // Rounding to the element's precision can reach the excluded end.
    if ((bytes == sizeof(float) ? static_cast<float>(real) : real) >= high.real) real = low.real;
    return {choices == 0 ? bits : low.bits + __umul64hi(bits, choices), real};
  }
};

struct sequence_values {
  wide_value first, step;

  __device__ wide_value operator()(std::size_t i, std::size_t /*bytes*/) const {
    return {first.bits + i * step.bits, fma(static_cast<double>(i), step.real, first.real)};
  }
};

template <class Values>
__global__ void cugate_fill(void* out, std::size_t count, element type, Values values) {
  const auto stride = std::size_t{gridDim.x} * blockDim.x;
  for (auto i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < count; i += stride) {
    const auto value = values(i, type.bytes);
    if (!type.is_integer && type.bytes == sizeof(float)) {
      static_cast<float*>(out)[i] = static_cast<float>(value.real);
    } else if (!type.is_integer) {
      static_cast<double*>(out)[i] = value.real;
    } else if (type.bytes == 1) {
      static_cast<std::uint8_t*>(out)[i] = static_cast<std::uint8_t>(value.bits);
    } else if (type.bytes == 2) {
      static_cast<std::uint16_t*>(out)[i] = static_cast<std::uint16_t>(value.bits);
    } else if (type.bytes == 4) {
      static_cast<std::uint32_t*>(out)[i] = static_cast<std::uint32_t>(value.bits);
    } else {
      static_cast<std::uint64_t*>(out)[i] = value.bits;
    }
  }
}

template <class Values>
void fill(void* out, std::size_t count, element type, Values values) {
  cugate_fill<<<2048, 256>>>(out, count, type, values);
  CUGATE_CUDA_CALL(cudaGetLastError());
  CUGATE_CUDA_CALL(cudaDeviceSynchronize());
}

}  // namespace

void fill_random(void* values, std::size_t count, element type, wide_value low, wide_value high, std::uint64_t seed) {
  if (!(low.real <= high.real)) throw error("random_vector needs low <= high");
  fill(values, count, type, random_values{low, high, seed});
}

void fill_sequence(void* values, std::size_t count, element type, wide_value first, wide_value step) {
  fill(values, count, type, sequence_values{first, step});
}

}  // namespace cugate::detail

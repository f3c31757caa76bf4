#pragma once

#include <thrust/iterator/counting_iterator.h>
#include <thrust/logical.h>

#include <cstddef>

/// Recomputes a thousand elements spread over c (n x n) = a (n x depth) * b (depth x n), all row-major and readable by
/// the device.
inline bool is_product(const float* a, const float* b, const float* c, std::size_t n, std::size_t depth) {
  const thrust::counting_iterator<std::size_t> first(0);
  return thrust::all_of(first, first + 1000, [=] __host__ __device__(std::size_t probe) {
    const auto at = probe * 1'000'003 % (n * n);
    double expected = 0;
    for (std::size_t k = 0; k < depth; ++k) expected += double{a[at / n * depth + k]} * b[k * n + at % n];
    return fabs(c[at] - expected) <= 1e-4 * expected;
  });
}

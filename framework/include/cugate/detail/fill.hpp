// The kernels that fill buffers are compiled into the library, so that a test does not compile them for each type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace cugate::detail {

struct element {
  std::size_t bytes;
  bool is_integer;
};

template <class T>
constexpr element element_of() {
  static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8,
                "cugate: only integers, float and double can be generated; convert from one of them");
  return {sizeof(T), std::is_integral_v<T>};
}

/// A value of any such type. An integer's two's complement is in `bits`.
struct wide_value {
  std::uint64_t bits;
  double real;
};

template <class T>
constexpr wide_value widened(T value) {
  if constexpr (std::is_integral_v<T>) {
    return {static_cast<std::uint64_t>(value), static_cast<double>(value)};
  } else {
    return {0, value};
  }
}

void fill_random(void* values, std::size_t count, element type, wide_value low, wide_value high, std::uint64_t seed);
void fill_sequence(void* values, std::size_t count, element type, wide_value first, wide_value step);

}  // namespace cugate::detail

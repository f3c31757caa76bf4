// The kernels that fill buffers are compiled into the library, so that a test does not compile them for each type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

// Whoever asks for these has included their headers, which are slow to compile.
struct __half;
struct __nv_bfloat16;

namespace cugate::detail {

enum class number { boolean, unsigned_integer, signed_integer, floating, half, bfloat16 };

struct element {
  std::size_t bytes;
  number kind;
};

template <class T>
constexpr element element_of() {
  if constexpr (std::is_same_v<T, __half>) {
    return {2, number::half};
  } else if constexpr (std::is_same_v<T, __nv_bfloat16>) {
    return {2, number::bfloat16};
  } else if constexpr (std::is_same_v<T, __int128_t> || std::is_same_v<T, __uint128_t>) {
    return {16, std::is_same_v<T, __int128_t> ? number::signed_integer : number::unsigned_integer};
  } else {
    static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8,
                  "cugate: only integers, float, double, __half and __nv_bfloat16 can be generated; convert from one "
                  "of them");
    return {sizeof(T), std::is_floating_point_v<T> ? number::floating
                       : std::is_same_v<T, bool>   ? number::boolean
                       : std::is_signed_v<T>       ? number::signed_integer
                                                   : number::unsigned_integer};
  }
}

/// Each pointer to const is to one element on the host. Without `low` and `high`, the range is the type's own.
void fill_random(void* values, std::size_t count, element type, const void* low, const void* high, double entropy,
                 std::uint64_t seed);
void fill_sequence(void* values, std::size_t count, element type, const void* first, const void* step);

}  // namespace cugate::detail

// Thrust vectors to measure on. Each is complete when it is returned.
#pragma once

#include <thrust/device_vector.h>
#include <thrust/host_vector.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <cugate/detail/fill.hpp>
#include <cugate/memory.cuh>

namespace cugate {

/// What a kernel or a copy takes.
template <class Vector>
auto raw(Vector& buffer) {
  return thrust::raw_pointer_cast(buffer.data());
}

/// The Shannon entropy of each random bit, from 0 to 1. At 1 values are uniform. Below it ones are rarer than zeros, as
/// when k uniform words are ANDed: 0.811, 0.544, 0.337 and 0.201 for k of 2 to 5. At 0 all values are the same.
struct bit_entropy {
  constexpr explicit bit_entropy(double of_each_bit) : value(of_each_bit) {}
  double value;
};

/// Between `low` and `high`: both included for integers, `high` excluded for floats. A seed gives the same values on
/// every device and in every release, so that baselines stay valid.
template <class T>
thrust::device_vector<T> random_vector(std::size_t count, T low, T high, bit_entropy entropy, std::uint64_t seed = 0) {
  thrust::device_vector<T> values(count);
  detail::fill_random(raw(values), count, detail::element_of<T>(), &low, &high, entropy.value, seed);
  return values;
}

/// Any value of an integer type; from 0 to 1 for floats.
template <class T>
thrust::device_vector<T> random_vector(std::size_t count, bit_entropy entropy, std::uint64_t seed = 0) {
  thrust::device_vector<T> values(count);
  detail::fill_random(raw(values), count, detail::element_of<T>(), nullptr, nullptr, entropy.value, seed);
  return values;
}

/// These two are uniform.
template <class T>
thrust::device_vector<T> random_vector(std::size_t count, T low, T high, std::uint64_t seed = 0) {
  return random_vector<T>(count, low, high, bit_entropy(1), seed);
}

template <class T>
thrust::device_vector<T> random_vector(std::size_t count, std::uint64_t seed = 0) {
  return random_vector<T>(count, bit_entropy(1), seed);
}

template <class T>
thrust::device_vector<T> sequence_vector(std::size_t count, T first = T{0}, T step = T{1}) {
  thrust::device_vector<T> values(count);
  detail::fill_sequence(raw(values), count, detail::element_of<T>(), &first, &step);
  return values;
}

template <class T>
thrust::device_vector<T> constant_vector(std::size_t count, const T& value) {
  return thrust::device_vector<T>(count, value);
}

/// The kind of memory is a value and not part of the type, so that a sweep can choose it.
template <class T>
class host_buffer : public thrust::host_vector<T, detail::memory_allocator<T>> {
  using vector = thrust::host_vector<T, detail::memory_allocator<T>>;

 public:
  using vector::vector;
  using vector::operator=;

  /// Thrust's own would grow into a vector with the default allocator, and so turn pinned memory into pageable.
  void assign(std::size_t count, T value) {
    this->clear();
    this->resize(count, value);
  }
  template <class Iterator, class = std::enable_if_t<!std::is_integral_v<Iterator>>>
  void assign(Iterator first, Iterator last) {
    vector::assign(first, last);
  }
};

template <class T>
host_buffer<T> buffer_in(memory kind, std::size_t count, const T& value = T{}) {
  return host_buffer<T>(count, value, detail::memory_allocator<T>(kind));
}

/// These three are for buffers in memory::managed, and the current device.
template <class T>
void prefetch_to_device(const host_buffer<T>& managed, cudaStream_t stream) {
  detail::prefetch(raw(managed), managed.size() * sizeof(T), true, stream);
}

template <class T>
void prefetch_to_host(const host_buffer<T>& managed, cudaStream_t stream) {
  detail::prefetch(raw(managed), managed.size() * sizeof(T), false, stream);
}

template <class T>
void advise(const host_buffer<T>& managed, advice hint) {
  detail::advise(raw(managed), managed.size() * sizeof(T), hint);
}

}  // namespace cugate

// Memory that the CPU can address, and hints for managed memory.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <type_traits>

namespace cugate {

enum class memory {
  pageable,
  pinned,
  mapped,   ///< Pinned, and read by kernels in place: zero-copy.
  managed,  ///< Refused if larger than the free device memory, since oversubscription can hang a GPU.
};

enum class advice { read_mostly, prefer_device, prefer_host, accessed_by_device, accessed_by_host };

namespace detail {

void* allocate(memory kind, std::size_t bytes);
void deallocate(memory kind, void* block) noexcept;
void prefetch(const void* block, std::size_t bytes, bool to_device, cudaStream_t stream);
void advise(const void* block, std::size_t bytes, advice hint);

template <class T>
struct memory_allocator {
  using value_type = T;
  using propagate_on_container_move_assignment = std::true_type;
  using propagate_on_container_swap = std::true_type;

  explicit memory_allocator(memory chosen = memory::pageable) : kind(chosen) {}
  template <class U>
  explicit memory_allocator(const memory_allocator<U>& other) : kind(other.kind) {}

  T* allocate(std::size_t count) { return static_cast<T*>(detail::allocate(kind, count * sizeof(T))); }
  void deallocate(T* block, std::size_t /*count*/) noexcept { detail::deallocate(kind, block); }
  bool operator==(const memory_allocator& other) const { return kind == other.kind; }
  bool operator!=(const memory_allocator& other) const { return kind != other.kind; }

  memory kind;
};

}  // namespace detail
}  // namespace cugate

#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

namespace cugate {
namespace detail {

class launch_resources;

/// Thrust's temporary storage, kept from call to call so that cudaMalloc and cudaFree are not what is measured.
struct temporary_allocator {
  using value_type = char;
  char* allocate(std::ptrdiff_t bytes) const;
  void deallocate(char* block, std::size_t bytes) const noexcept;

  launch_resources* resources;
};

}  // namespace detail

/// Where a body does its work. It is valid during that call only, and the stream changes between calls.
class launch {
 public:
  launch(cudaStream_t stream, detail::launch_resources& resources) : stream_(stream), allocator_{&resources} {}
  launch(const launch&) = delete;
  launch& operator=(const launch&) = delete;

  cudaStream_t stream() const { return stream_; }

  /// A Thrust execution policy on stream(). It waits for the device only where an algorithm returns a value.
  template <class = void>
  auto policy();

  /// What follows on `other` waits for all that is on stream() so far.
  void fork(cudaStream_t other);
  /// What follows on stream() waits for all that is on `other` so far. Work that is never joined fails the test.
  void join(cudaStream_t other);

 private:
  cudaStream_t stream_;
  detail::temporary_allocator allocator_;
};

}  // namespace cugate

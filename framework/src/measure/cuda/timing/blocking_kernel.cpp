#include "measure/cuda/timing/blocking_kernel.hpp"

#include <atomic>
#include <new>

namespace cugate::core {

device_link::device_link() {
  void* block = nullptr;
  CUGATE_CUDA_CALL(cudaHostAlloc(&block, sizeof(signals), cudaHostAllocMapped));
  block_.reset(new (block) signals{});
  load_kernels();
}

bool device_link::is_in_managed_memory() const {
  cudaPointerAttributes attributes{};
  CUGATE_CUDA_CALL(cudaPointerGetAttributes(&attributes, block_.get()));
  return attributes.type == cudaMemoryTypeManaged;
}

// Its length varies, so that rounds do not keep in step with the memory, which on an H100 stalls every 100 us.
void device_link::queue_clock_reading(cudaStream_t stream) const {
  static std::uint64_t readings = 0;
  launch_spin(stream, shared(), 10'000 + readings++ * 31'000 % 50'000);
}

double device_link::clock_mhz() const {
  return static_cast<double>(shared()->spin_cycles) / static_cast<double>(shared()->spin_ns) * 1e3;
}

double device_link::share_lost_to_others(cudaStream_t stream) const {
  launch_spin(stream, shared(), 8'000'000);  // contexts take turns of about 2 ms
  CUGATE_CUDA_CALL(cudaStreamSynchronize(stream));
  return static_cast<double>(shared()->spin_lost_ns) / static_cast<double>(shared()->spin_ns);
}

blocked_stream::blocked_stream(const device_link& link, cudaStream_t stream, duration patience, bool whole_device)
    : shared_(link.shared()), stream_(stream) {
  shared_->released = 0;
  shared_->heartbeat = 0;
  shared_->block_started = 0;
  shared_->block_expired = 0;
  launch_block(stream, shared_, static_cast<std::uint64_t>(patience.count() * 1e3), whole_device);
  // Another stream's kernel could otherwise slip in before the last block has its place.
  while (whole_device && shared_->block_started == 0 && cudaStreamQuery(stream) == cudaErrorNotReady) {
  }
}

blocked_stream::~blocked_stream() {
  if (shared_->released != 0) return;
  shared_->released = 1;
  cudaStreamSynchronize(stream_);  // the kernel must not outlive the memory that it polls
}

bool blocked_stream::release_and_wait() {
  std::atomic_thread_fence(std::memory_order_seq_cst);
  shared_->released = 1;
  CUGATE_CUDA_CALL(cudaStreamSynchronize(stream_));
  return shared_->block_expired == 0;
}

}  // namespace cugate::core

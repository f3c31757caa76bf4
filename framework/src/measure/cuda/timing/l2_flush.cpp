#include "measure/cuda/timing/l2_flush.hpp"

#include "measure/cuda/runtime/device.hpp"
#include "measure/cuda/timing/kernels.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

bool supports_persistence() {
  int most = 0;
  CUGATE_CUDA_CALL(cudaDeviceGetAttribute(&most, cudaDevAttrMaxPersistingL2CacheSize, current_device()));
  return most > 0;
}

// On an H100, reading gives the same times from one to four times the cache's size. Other caches were not measured, and
// get just under twice theirs, which leaves room for CUPTI.
std::size_t bytes_for(flush kind) {
  const auto& device = facts_of_device();
  return kind == flush::read ? device.l2_bytes / 8 * (device.is_hopper ? 10 : 15) : device.l2_bytes;
}

}  // namespace

// Keeping the buffer for the next test would save 0.5 ms, but a test's free memory would then depend on its neighbours.
l2_flush::l2_flush(flush kind) : kind_(kind), bytes_(bytes_for(kind)) {
  try {
    buffer_ = make_device_block(bytes_);
  } catch (const cuda_error& failure) {
    throw cuda_error(
        failure.code(),
        formatted("a cold measurement needs {} MiB of device memory to flush the L2 cache; leave that much free. {}",
                  bytes_ >> 20, failure.what()));
  }
  CUGATE_CUDA_CALL(cudaMemset(buffer_.get(), 0, bytes_));
}

void l2_flush::queue(cudaStream_t stream) const {
  if (kind_ == flush::read) {
    launch_read(stream, buffer_.get(), bytes_);
  } else {
    CUGATE_CUDA_CALL(cudaMemsetAsync(buffer_.get(), 0, bytes_, stream));
  }
}

bool l2_flush::has_persisting_window(cudaStream_t stream) {
  if (!supports_persistence()) return false;
  cudaStreamAttrValue value{};
  CUGATE_CUDA_CALL(cudaStreamGetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &value));
  return value.accessPolicyWindow.num_bytes > 0;
}

void l2_flush::demote_persisting() {
  if (supports_persistence()) CUGATE_CUDA_CALL(cudaCtxResetPersistingL2Cache());
}

}  // namespace cugate::core

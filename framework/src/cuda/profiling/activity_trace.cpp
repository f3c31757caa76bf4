#include "cuda/profiling/activity_trace.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <mutex>
#include <utility>

#include "cuda/profiling/attachment.hpp"
#include "cuda/runtime/owners.hpp"

namespace cugate::core {
namespace {

constexpr std::array kinds = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                              CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET};

// CUPTI's callbacks carry no pointer of ours, and come on its own thread too.
std::mutex guard;
std::map<const activity_trace*, std::vector<activity>> unread;

template <class Record>
activity copy_of(const CUpti_Activity* record) {
  const auto& copy = *reinterpret_cast<const Record*>(record);
  return {activity::kind::copy, copy.start, copy.end, copy.bytes,
          copy.srcKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE || copy.dstKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE};
}

// Later versions of each record only add to these.
activity activity_of(const CUpti_Activity* record) {
  if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) return copy_of<CUpti_ActivityMemcpy5>(record);
  if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY2) return copy_of<CUpti_ActivityMemcpyPtoP4>(record);
  if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
    const auto& fill = *reinterpret_cast<const CUpti_ActivityMemset4*>(record);
    return {activity::kind::memset, fill.start, fill.end, fill.bytes};
  }
  const auto& kernel = *reinterpret_cast<const CUpti_ActivityKernel9*>(record);
  activity found{activity::kind::kernel, kernel.start, kernel.end};
  found.name = kernel.name != nullptr ? kernel.name : "unnamed";
  found.grid = {kernel.gridX, kernel.gridY, kernel.gridZ};
  found.block = {kernel.blockX, kernel.blockY, kernel.blockZ};
  found.registers = kernel.registersPerThread;
  found.shared_bytes = kernel.staticSharedMemory + kernel.dynamicSharedMemory;
  found.local_bytes = static_cast<int>(kernel.localMemoryPerThread);
  if (kernel.isSharedMemoryCarveoutRequested != 0) found.carveout_percent = kernel.sharedMemoryCarveoutRequested;
  return found;
}

void CUPTIAPI lend_buffer(std::uint8_t** buffer, std::size_t* bytes, std::size_t* most_records) {
  *bytes = std::size_t{1} << 18;
  *buffer = static_cast<std::uint8_t*>(std::malloc(*bytes));
  *most_records = 0;
}

void CUPTIAPI take_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer, std::size_t /*bytes*/,
                          std::size_t used) {
  const std::lock_guard lock(guard);
  const auto next_record = CUGATE_CUPTI(cuptiActivityGetNextRecord);
  for (CUpti_Activity* record = nullptr; next_record(buffer, used, &record) == CUPTI_SUCCESS;) {
    if (std::find(kinds.begin(), kinds.end(), record->kind) == kinds.end()) continue;
    for (auto& reader : unread) reader.second.push_back(activity_of(record));
  }
  std::free(buffer);
}

// CUPTI's defaults take device memory that the body may need. One buffer holds 100,000 records.
void spare_device_memory() {
  const auto set = [](CUpti_ActivityAttribute attribute, std::size_t value) {
    auto size = sizeof value;
    CUGATE_CUPTI(cuptiActivitySetAttribute)(attribute, &size, &value);
  };
  set(CUPTI_ACTIVITY_ATTR_DEVICE_BUFFER_PRE_ALLOCATE_VALUE, 1);
  set(CUPTI_ACTIVITY_ATTR_DEVICE_BUFFER_SIZE_CDP, 1 << 20);
#if CUPTI_API_VERSION >= 24
  set(CUPTI_ACTIVITY_ATTR_DEVICE_BUFFER_SIZE_DEVICE_GRAPHS, 1 << 20);
#endif
}

}  // namespace

std::shared_ptr<activity_trace> activity_trace::shared() {
  static std::weak_ptr<activity_trace> running;
  auto trace = running.lock();
  if (!trace) running = trace = std::make_shared<activity_trace>();
  return trace;
}

activity_trace::activity_trace() {
  wait_for_device();
  attached_ = attachment::shared();
  if (unread.empty()) {
    spare_device_memory();
    CUGATE_CUPTI_CALL(cuptiActivityRegisterCallbacks, lend_buffer, take_buffer);
    for (const auto kind : kinds) CUGATE_CUPTI_CALL(cuptiActivityEnable, kind);
  }
  CUGATE_CUPTI_CALL(cuptiActivityFlushAll, 0);
  const std::lock_guard lock(guard);
  unread[this] = {};
}

activity_trace::~activity_trace() {
  {
    const std::lock_guard lock(guard);
    unread.erase(this);
    if (!unread.empty()) return;
  }
  try {
    cudaDeviceSynchronize();
    for (const auto kind : kinds) CUGATE_CUPTI(cuptiActivityDisable)(kind);
    CUGATE_CUPTI(cuptiActivityFlushAll)(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  } catch (const error&) {
    return;  // a function that this CUPTI lacks leaves nothing to undo
  }
}

std::vector<activity> activity_trace::collect() {
  CUGATE_CUPTI_CALL(cuptiActivityFlushAll, 0);
  const std::lock_guard lock(guard);
  auto records = std::exchange(unread.at(this), {});
  std::sort(records.begin(), records.end(),
            [](const activity& a, const activity& b) { return a.start_ns < b.start_ns; });
  return records;
}

}  // namespace cugate::core

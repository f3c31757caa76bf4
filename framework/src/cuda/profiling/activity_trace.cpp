#include "cuda/profiling/activity_trace.hpp"

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <utility>

#include "cuda/profiling/cupti_library.hpp"
#include "cuda/runtime/owners.hpp"
#include "settings/settings.hpp"

namespace cugate::core {
namespace {

constexpr std::array kinds = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                              CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET};

// CUPTI's callbacks carry no pointer of ours, and come on its own thread too.
std::mutex guard;
std::vector<activity> completed;

template <class Record>
activity span_of(const CUpti_Activity* record, bool is_copy) {
  const auto& timed = *reinterpret_cast<const Record*>(record);
  return {"", timed.start, timed.end, is_copy, {}};
}

// Later versions of each record only add to these.
activity activity_of(const CUpti_Activity* record) {
  if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) return span_of<CUpti_ActivityMemcpy5>(record, true);
  if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY2) return span_of<CUpti_ActivityMemcpyPtoP4>(record, true);
  if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET) return span_of<CUpti_ActivityMemset4>(record, false);
  const auto& kernel = *reinterpret_cast<const CUpti_ActivityKernel9*>(record);
  auto found = span_of<CUpti_ActivityKernel9>(record, false);
  found.name = kernel.name != nullptr ? kernel.name : "unnamed";
  found.launch.grid = {kernel.gridX, kernel.gridY, kernel.gridZ};
  found.launch.block = {kernel.blockX, kernel.blockY, kernel.blockZ};
  found.launch.registers = kernel.registersPerThread;
  found.launch.shared_bytes = kernel.staticSharedMemory + kernel.dynamicSharedMemory;
  found.launch.local_bytes = kernel.localMemoryPerThread;
  return found;
}

void CUPTIAPI lend_buffer(std::uint8_t** buffer, std::size_t* bytes, std::size_t* most_records) {
  *bytes = std::size_t{1} << 18;
  *buffer = static_cast<std::uint8_t*>(std::calloc(*bytes, 1));
  *most_records = 0;
}

void CUPTIAPI take_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer, std::size_t /*bytes*/,
                          std::size_t used) {
  const std::lock_guard lock(guard);
  const auto next_record = CUGATE_CUPTI(cuptiActivityGetNextRecord);
  for (CUpti_Activity* record = nullptr; next_record(buffer, used, &record) == CUPTI_SUCCESS;) {
    if (std::find(kinds.begin(), kinds.end(), record->kind) != kinds.end()) completed.push_back(activity_of(record));
  }
  std::free(buffer);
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
  CUGATE_CUPTI_CALL(cuptiActivityRegisterCallbacks, lend_buffer, take_buffer);
  for (const auto kind : kinds) CUGATE_CUPTI_CALL(cuptiActivityEnable, kind);
  collect();
}

activity_trace::~activity_trace() {
  try {
    cudaDeviceSynchronize();
    for (const auto kind : kinds) CUGATE_CUPTI(cuptiActivityDisable)(kind);
    CUGATE_CUPTI(cuptiActivityFlushAll)(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    // Disabled is not detached, and a later test's time must not depend on this one having run.
    if (process_settings().mode != mode::diagnose) CUGATE_CUPTI(cuptiFinalize)();
  } catch (const error&) {
    return;  // a function that this CUPTI lacks leaves nothing to undo
  }
}

std::vector<activity> activity_trace::collect() {
  CUGATE_CUPTI_CALL(cuptiActivityFlushAll, 0);
  const std::lock_guard lock(guard);
  auto records = std::exchange(completed, {});
  std::sort(records.begin(), records.end(),
            [](const activity& a, const activity& b) { return a.start_ns < b.start_ns; });
  return records;
}

}  // namespace cugate::core

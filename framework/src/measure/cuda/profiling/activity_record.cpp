#include "measure/cuda/profiling/activity_record.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "measure/cuda/profiling/attachment.hpp"
#include "measure/cuda/profiling/nvtx_injection.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

// One offset for all records, or they would move against each other.
std::uint64_t by_steady_clock(std::uint64_t ns) {
  static const auto offset = [] {
    const auto read_clock = CUGATE_CUPTI(cuptiGetTimestamp);
    std::uint64_t now = 0;
    read_clock(&now);  // the first is slow
    read_clock(&now);
    return now - static_cast<std::uint64_t>(steady_us() * 1e3);
  }();
  return ns != 0 ? ns - offset : 0;
}

template <class Record>
activity timed_as(activity::kind what, const Record& record) {
  activity found{what, by_steady_clock(record.start), by_steady_clock(record.end)};
  found.step = record.correlationId;
  found.graph_node = record.graphNodeId;
  found.stream = record.streamId;
  if (found.graph_node != 0) found.range = range_of_node(found.graph_node);
  return found;
}

template <class Record>
activity copy_of(const CUpti_Activity* record) {
  const auto& copy = *reinterpret_cast<const Record*>(record);
  auto found = timed_as(activity::kind::copy, copy);
  found.bytes = copy.bytes;
  found.name = copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD   ? "copies to the device"
               : copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_DTOH ? "copies to the host"
                                                                  : "copies";
  found.is_pageable =
      copy.srcKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE || copy.dstKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE;
  const bool goes_in =
      copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD || copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOA;
  if (goes_in || copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_DTOH || copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_ATOH)
    found.way =
        route_of(found.is_pageable ? crossing::pageable : crossing::pinned, goes_in, static_cast<double>(copy.bytes));
  return found;
}

// Later versions of each record only add to these.
activity activity_of(const CUpti_Activity* record) {
  if (record->kind == CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER) {
    const auto& moved = *reinterpret_cast<const CUpti_ActivityUnifiedMemoryCounter2*>(record);
    const bool is_fault = moved.counterKind == CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_GPU_PAGE_FAULT;
    return {activity::kind::page_faults, by_steady_clock(moved.start), by_steady_clock(moved.end),
            is_fault ? 0 : moved.value};
  }
  if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) return copy_of<CUpti_ActivityMemcpy5>(record);
  if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY2) return copy_of<CUpti_ActivityMemcpyPtoP4>(record);
  if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
    const auto& fill = *reinterpret_cast<const CUpti_ActivityMemset4*>(record);
    auto found = timed_as(activity::kind::memset, fill);
    found.bytes = fill.bytes;
    return found;
  }
  const auto& kernel = *reinterpret_cast<const CUpti_ActivityKernel9*>(record);
  auto found = timed_as(activity::kind::kernel, kernel);
  found.name = kernel.name != nullptr ? kernel.name : "unnamed";
  found.grid = {kernel.gridX, kernel.gridY, kernel.gridZ};
  found.block = {kernel.blockX, kernel.blockY, kernel.blockZ};
  found.registers = kernel.registersPerThread;
  found.shared_bytes = kernel.staticSharedMemory + kernel.dynamicSharedMemory;
  found.local_bytes = static_cast<int>(kernel.localMemoryPerThread);
  if (kernel.isSharedMemoryCarveoutRequested != 0) found.carveout_percent = kernel.sharedMemoryCarveoutRequested;
  found.cache_preference = kernel.cacheConfig.config.requested;
  found.cluster_blocks = static_cast<int>(kernel.clusterX * kernel.clusterY * kernel.clusterZ);
  return found;
}

}  // namespace

void CUPTIAPI lend_activity_buffer(std::uint8_t** buffer, std::size_t* bytes, std::size_t* most_records) {
  *bytes = std::size_t{1} << 15;  // CUPTI clears each, and fresh pages are slow to touch
  *buffer = static_cast<std::uint8_t*>(std::malloc(*bytes));
  *most_records = 0;
}

std::vector<activity> take_activities(std::uint8_t* buffer, std::size_t used) {
  std::vector<activity> taken;
  const auto next_record = CUGATE_CUPTI(cuptiActivityGetNextRecord);
  for (CUpti_Activity* record = nullptr; next_record(buffer, used, &record) == CUPTI_SUCCESS;) {
    if (record->kind == CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER ||
        std::count(activity_kinds.begin(), activity_kinds.end(), record->kind) != 0)
      taken.push_back(activity_of(record));
  }
  std::free(buffer);
  return taken;
}

std::size_t take_dropped_count(CUcontext context, std::uint32_t stream) {
  std::size_t dropped = 0;
  CUGATE_CUPTI(cuptiActivityGetNumDroppedRecords)(context, stream, &dropped);
  return dropped;
}

std::string dropped_text(std::size_t count) {
  return formatted("CUPTI dropped {}, so nothing is concluded from this trace", counted(count, "record"));
}

void record_page_faults() {
  static bool has_tried = false;
  if (!has_managed_memory() || std::exchange(has_tried, true)) return;
  std::vector<CUpti_ActivityUnifiedMemoryCounterConfig> counters;
  for (const auto kind : {CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_GPU_PAGE_FAULT,
                          CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD,
                          CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH})
    counters.push_back({CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_SCOPE_PROCESS_ALL_DEVICES, kind, 0, 1});
  const auto count = static_cast<std::uint32_t>(counters.size());
  if (CUGATE_CUPTI(cuptiActivityConfigureUnifiedMemoryCounter)(counters.data(), count) == CUPTI_SUCCESS)
    CUGATE_CUPTI(cuptiActivityEnable)(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER);
}

}  // namespace cugate::core

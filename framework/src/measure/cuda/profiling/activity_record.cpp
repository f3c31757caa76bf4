#include "measure/cuda/profiling/activity_record.hpp"

#include <algorithm>
#include <cstdlib>

#include "measure/cuda/profiling/cupti_library.hpp"

namespace cugate::core {
namespace {

template <class Record>
activity timed_as(activity::kind what, const Record& record) {
  activity found{what, record.start, record.end};
  found.step = record.correlationId;
  found.graph_node = record.graphNodeId;
  return found;
}

template <class Record>
activity copy_of(const CUpti_Activity* record) {
  const auto& copy = *reinterpret_cast<const Record*>(record);
  auto found = timed_as(activity::kind::copy, copy);
  found.bytes = copy.bytes;
  found.is_pageable =
      copy.srcKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE || copy.dstKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE;
  return found;
}

// Later versions of each record only add to these.
activity activity_of(const CUpti_Activity* record) {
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
    if (std::count(activity_kinds.begin(), activity_kinds.end(), record->kind) != 0)
      taken.push_back(activity_of(record));
  }
  std::free(buffer);
  return taken;
}

}  // namespace cugate::core

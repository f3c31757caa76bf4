#include "measure/cuda/profiling/driver_calls.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include "support/text.hpp"

namespace cugate::core {
namespace {

template <class Parameters>
const Parameters& given(const CUpti_CallbackData& call) {
  return *static_cast<const Parameters*>(call.functionParams);
}

}  // namespace

std::string_view name_of(const CUpti_CallbackData& call) {
  const std::string_view name = call.functionName;
  return name.substr(0, name.find('_'));
}

const char* kind_of(const CUpti_CallbackData& call) {
  const auto name = name_of(call);
  const bool blocking_copy = starts_with(name, "cuMemcpy") && !contains(name, "Async") && !contains(name, "DtoD");
  if (contains(name, "Synchronize") || blocking_copy) return "synchronisations";
  if (starts_with(name, "cuMemAlloc") || name == "cuMemHostAlloc" || name == "cuMemCreate") return "allocations";
  return nullptr;
}

driver_call::kind role_of(const CUpti_CallbackData& call) {
  const auto name = name_of(call);
  const bool polls = name == "cuStreamQuery" || name == "cuEventQuery";
  const bool migrates = starts_with(name, "cuMem") && contains(name, "Prefetch");
  if (polls || migrates || contains(name, "Synchronize")) return driver_call::kind::wait;
  return starts_with(name, "cuMemcpy") ? driver_call::kind::copy : driver_call::kind::other;
}

CUgraphExec graph_launched_by(const CUpti_CallbackData& call) {
  return name_of(call) == "cuGraphLaunch" ? given<cuGraphLaunch_params>(call).hGraph : nullptr;
}

CUfunction launched_by(const CUpti_CallbackData& call) {
  if (call.symbolName == nullptr) return nullptr;
  const auto name = name_of(call);
  if (name == "cuLaunchKernel") return given<cuLaunchKernel_params>(call).f;
  if (name == "cuLaunchKernelEx") return given<cuLaunchKernelEx_params>(call).f;
  if (name == "cuLaunchCooperativeKernel") return given<cuLaunchCooperativeKernel_params>(call).f;
  return nullptr;
}

CUevent recorded_by(const CUpti_CallbackData& call) {
  return starts_with(name_of(call), "cuEventRecord") ? given<cuEventRecord_params>(call).hEvent : nullptr;
}

std::pair<CUevent, CUevent> timed_by(const CUpti_CallbackData& call) {
  if (name_of(call) != "cuEventElapsedTime") return {nullptr, nullptr};
  const auto& asked = given<cuEventElapsedTime_params>(call);
  return {asked.hStart, asked.hEnd};
}

bool ends_a_context(const CUpti_CallbackData& call) {
  const auto name = name_of(call);
  return name == "cuDevicePrimaryCtxReset" || name == "cuDevicePrimaryCtxRelease" || name == "cuCtxDestroy";
}

void memory_ledger::note(const CUpti_CallbackData& call) {
  const auto name = name_of(call);
  const auto allocate_as = [this](const auto& asked) { allocate(*asked.dptr, asked.bytesize); };
  if (name == "cuMemAlloc") {
    allocate_as(given<cuMemAlloc_v2_params>(call));
  } else if (name == "cuMemAllocManaged") {
    allocate_as(given<cuMemAllocManaged_params>(call));
  } else if (name == "cuMemAllocAsync") {
    allocate_as(given<cuMemAllocAsync_params>(call));
  } else if (name == "cuMemAllocFromPoolAsync") {
    allocate_as(given<cuMemAllocFromPoolAsync_params>(call));
  } else if (name == "cuMemAllocPitch") {
    const auto& asked = given<cuMemAllocPitch_v2_params>(call);
    allocate(*asked.dptr, *asked.pPitch * asked.Height);
  } else if (name == "cuMemFree") {
    free(given<cuMemFree_v2_params>(call).dptr);
  } else if (name == "cuMemFreeAsync") {
    free(given<cuMemFreeAsync_params>(call).dptr);
  } else if (name == "cuMemCreate") {
    const auto& asked = given<cuMemCreate_params>(call);
    if (asked.prop->location.type != CU_MEM_LOCATION_TYPE_DEVICE) return;
    handles_[*asked.handle] = {asked.size, 1};
    grow(asked.size);
  } else if (name == "cuMemRelease") {
    release(given<cuMemRelease_params>(call).handle);
  } else if (name == "cuMemMap") {
    map(given<cuMemMap_params>(call).ptr, given<cuMemMap_params>(call).handle);
  } else if (name == "cuMemUnmap") {
    unmap(given<cuMemUnmap_params>(call).ptr, given<cuMemUnmap_params>(call).size);
  }
}

double memory_ledger::take_peak() { return std::exchange(peak_, bytes_); }

void memory_ledger::allocate(CUdeviceptr address, std::size_t bytes) {
  if (blocks_.emplace(address, bytes).second) grow(bytes);
}

void memory_ledger::free(CUdeviceptr address) {
  if (const auto block = blocks_.extract(address)) bytes_ -= static_cast<double>(block.mapped());
}

void memory_ledger::map(CUdeviceptr address, CUmemGenericAllocationHandle handle) {
  if (handles_.count(handle) == 0) return;
  ++handles_.at(handle).references;
  mappings_[address] = handle;
}

void memory_ledger::unmap(CUdeviceptr address, std::size_t bytes) {
  for (auto at = mappings_.lower_bound(address); at != mappings_.end() && at->first < address + bytes;) {
    release(at->second);
    at = mappings_.erase(at);
  }
}

void memory_ledger::release(CUmemGenericAllocationHandle handle) {
  const auto found = handles_.find(handle);
  if (found == handles_.end() || --found->second.references > 0) return;
  bytes_ -= static_cast<double>(found->second.bytes);
  handles_.erase(found);
}

void memory_ledger::grow(std::size_t bytes) {
  bytes_ += static_cast<double>(bytes);
  peak_ = std::max(peak_, bytes_);
}

}  // namespace cugate::core

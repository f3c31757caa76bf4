#include "measure/cuda/profiling/bus_log.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <cstring>

#include "core/explanation/transfers.hpp"
#include "measure/cuda/profiling/cupti_library.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

// The host's touch of a managed page that is on the device is one.
long major_faults() {
  rusage used{};
  getrusage(RUSAGE_SELF, &used);
  return used.ru_majflt;
}

// The device maps managed pages that are advised to stay on the host, unless a prefetch has brought them over.
bool stays_on_host(const host_block& block) {
  const auto location = [&block](CUmem_range_attribute which) {
    int device = CU_DEVICE_INVALID;
    CUGATE_DRIVER(cuMemRangeGetAttribute)(&device, sizeof device, which, block.address, block.bytes);
    return device;
  };
  return location(CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION) == CU_DEVICE_CPU &&
         location(CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION) < 0;
}

std::optional<host_block> host_block_at(std::uint64_t address) {
  if (address >> 32 == 0) return std::nullopt;
  std::array names = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                      CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  unsigned type = 0, is_managed = 0;
  host_block block;
  std::array<void*, 4> answers = {&type, &is_managed, &block.address, &block.bytes};
  static const auto ask = CUGATE_DRIVER(cuPointerGetAttributes);
  ask(static_cast<unsigned>(names.size()), names.data(), answers.data(), address);
  block.migrates = is_managed != 0 && !stays_on_host(block);
  return is_managed != 0 || type == CU_MEMORYTYPE_HOST ? std::optional(block) : std::nullopt;
}

}  // namespace

bus_log::bus_log() : faults_at_start_(major_faults()) {}

void bus_log::hear(const CUpti_CallbackData& call, traced_call* made) {
  const std::string_view name = call.functionName;
  puts_pages_on_host_ |= name == "cuMemAllocManaged";  // or nowhere, which faults as well
  if (!starts_with(name, "cuMemPrefetchAsync")) return;
  const auto& asked = *static_cast<const cuMemPrefetchAsync_params*>(call.functionParams);
  const bool to_device = contains(name, "_v2")
                             ? static_cast<const cuMemPrefetchAsync_v2_params*>(call.functionParams)->location.type ==
                                   CU_MEM_LOCATION_TYPE_DEVICE
                             : asked.dstDevice != CU_DEVICE_CPU;
  puts_pages_on_host_ |= !to_device;
  if (made == nullptr) return;
  auto& prefetch = made->prefetches.emplace_back();
  prefetch.bytes = asked.count;
  prefetch.step = call.correlationId;
  prefetch.way = route_of(crossing::prefetched, to_device, static_cast<double>(asked.count));
}

void bus_log::route_kernels(std::vector<traced_call>& calls, const profile& seen, const launch_log& launches) const {
  const bool pages_return = puts_pages_on_host_ || major_faults() - faults_at_start_ >= static_cast<long>(calls.size());
  const auto may_cross = [](const kernel_profile& kernel) { return may_cross_by(kernel, crossing::mapped); };
  if (std::none_of(seen.kernels.begin(), seen.kernels.end(), may_cross)) return;
  const auto blocks_given_to = [](const activity& kernel) {
    std::vector<host_block> blocks;
    const auto given = kernel.given ? std::string_view(kernel.given->bytes) : std::string_view();
    for (std::uint64_t word = 0, at = 0; at + sizeof(word) <= given.size(); at += sizeof(word)) {
      std::memcpy(&word, given.data() + at, sizeof(word));
      if (const auto block = host_block_at(word)) blocks.push_back(*block);
    }
    return blocks;
  };
  for (auto& call : calls) {
    launches.add_to_records(call);
    core::route_kernels(call, blocks_given_to, pages_return);
  }
}

}  // namespace cugate::core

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

std::optional<host_block> host_block_at(std::uint64_t address) {
  if (address >> 32 == 0) return std::nullopt;
  std::array names = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                      CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  unsigned type = 0, is_managed = 0;
  host_block block;
  std::array<void*, 4> answers = {&type, &is_managed, &block.address, &block.bytes};
  static const auto ask = CUGATE_DRIVER(cuPointerGetAttributes);
  ask(static_cast<unsigned>(names.size()), names.data(), answers.data(), address);
  block.is_managed = is_managed != 0;
  return block.is_managed || type == CU_MEMORYTYPE_HOST ? std::optional(block) : std::nullopt;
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
  const auto may_cross = [pages_return](const kernel_profile& kernel) {
    return may_cross_by(kernel, crossing::mapped) || (pages_return && may_cross_by(kernel, crossing::faulted));
  };
  if (std::none_of(seen.kernels.begin(), seen.kernels.end(), may_cross)) return;
  const auto blocks_given_to = [&launches](const activity& kernel) {
    std::vector<host_block> blocks;
    const auto given = launches.arguments_at(kernel.step);
    for (std::uint64_t word = 0, at = 0; at + sizeof(word) <= given.size(); at += sizeof(word)) {
      std::memcpy(&word, given.data() + at, sizeof(word));
      if (const auto block = host_block_at(word)) blocks.push_back(*block);
    }
    return blocks;
  };
  for (auto& call : calls) core::route_kernels(call, blocks_given_to, pages_return);
}

}  // namespace cugate::core

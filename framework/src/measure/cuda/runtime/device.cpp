#include "measure/cuda/runtime/device.hpp"

#include <fstream>
#include <map>

#include "measure/cuda/runtime/owners.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

std::string version_text(int version) { return formatted("{}.{}", version / 1000, version % 1000 / 10); }

// The runtime knows only which CUDA version the driver supports; the driver's own number is in this file.
std::string driver_text() {
  int supported = 0;
  CUGATE_CUDA_CALL(cudaDriverGetVersion(&supported));
  std::ifstream banner("/proc/driver/nvidia/version");
  for (std::string word; banner >> word && word != "GCC";) {
    if (contains(word, ".") && word.find_first_not_of("0123456789.") == std::string::npos) return word;
  }
  return "for CUDA " + version_text(supported);
}

device_facts query(int device) {
  cudaDeviceProp properties{};
  CUGATE_CUDA_CALL(cudaGetDeviceProperties(&properties, device));
  int memory_khz = 0;
  CUGATE_CUDA_CALL(cudaDeviceGetAttribute(&memory_khz, cudaDevAttrMemoryClockRate, device));
  int clock_khz = 0;
  CUGATE_CUDA_CALL(cudaDeviceGetAttribute(&clock_khz, cudaDevAttrClockRate, device));
  // Sparse FP8 on Hopper's tensor cores, which nothing earlier beats, at a clock that leaves room for a boost.
  const double flops = 16384.0 * properties.multiProcessorCount * clock_khz * 1e3 * 1.5;
  int runtime = 0;
  CUGATE_CUDA_CALL(cudaRuntimeGetVersion(&runtime));
  // Two transfers a cycle. An integrated GPU, as on Jetson, reports a clock that is not its memory's.
  const double peak = 2.0 * memory_khz * 1e3 * properties.memoryBusWidth / 8;
  return {properties.name, fingerprint({properties.uuid.bytes, sizeof properties.uuid.bytes}),
          properties.multiProcessorCount, static_cast<std::size_t>(properties.l2CacheSize),
          peak > 0 && properties.integrated == 0 ? std::optional(peak) : std::nullopt,
          flops > 0 && properties.major <= 9 ? std::optional(flops) : std::nullopt, driver_text(),
          version_text(runtime),
          // Grace Hopper has memory of its own, but the kernel manages it, and keeps its page cache there.
          properties.integrated != 0 || properties.pageableMemoryAccessUsesHostPageTables != 0,
          properties.concurrentManagedAccess != 0, properties.major == 9};
}

}  // namespace

const device_facts& facts_of_device() {
  static std::map<int, device_facts> known;
  const int device = current_device();
  if (known.count(device) == 0) known.emplace(device, query(device));
  return known.at(device);
}

}  // namespace cugate::core

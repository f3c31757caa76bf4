#include "measure/cuda/profiling/kernel_resources.hpp"

#include <cuda_occupancy.h>
#include <dlfcn.h>

#include "core/explanation/traced_calls.hpp"
#include "io/binaries/loaded_code.hpp"
#include "measure/cuda/profiling/attachment.hpp"
#include "measure/cuda/runtime/owners.hpp"

namespace cugate::core {
namespace {

// Activity records leave out the stack frame, which is where spilled registers go. A launch names its kernel by either
// kind of handle.
int local_bytes_of(CUfunction function) {
  int bytes = 0;
  if (CUGATE_DRIVER(cuFuncGetAttribute)(&bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, function) != CUDA_SUCCESS) {
    const auto of_kernel = CUGATE_DRIVER(cuKernelGetAttribute);
    of_kernel(&bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, reinterpret_cast<CUkernel>(function), current_device());
  }
  return bytes;
}

const cudaOccDeviceProp& limits_of_device() {
  static std::map<int, cudaOccDeviceProp> known;
  const int device = current_device();
  if (known.count(device) == 0) {
    cudaDeviceProp properties{};
    CUGATE_CUDA_CALL(cudaGetDeviceProperties(&properties, device));
    known.emplace(device, properties);
  }
  return known.at(device);
}

// The toolkit's calculator, unlike the runtime's, needs no handle and says what the limit is.
void add_occupancy(kernel_profile& kernel, const activity& launch) {
  const auto& device = limits_of_device();
  cudaOccFuncAttributes function;
  function.maxThreadsPerBlock = device.maxThreadsPerBlock;
  function.numRegs = launch.registers;
  function.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  function.maxDynamicSharedSizeBytes = static_cast<std::size_t>(launch.shared_bytes);
  function.numBlockBarriers = 1;
  cudaOccDeviceState state;
  if (launch.carveout_percent <= 100) state.carveoutConfig = launch.carveout_percent;
  const auto threads = static_cast<int>(launch.block[0] * launch.block[1] * launch.block[2]);
  cudaOccResult found{};
  if (cudaOccMaxActiveBlocksPerMultiprocessor(&found, &device, &function, &state, threads,
                                              function.maxDynamicSharedSizeBytes) != CUDA_OCC_SUCCESS) {
    return;  // a device newer than the toolkit
  }
  const auto limits = [&found](unsigned factor) { return (found.limitingFactors & factor) != 0; };
  kernel.resident_blocks = found.activeBlocksPerMultiprocessor;
  kernel.limiter = "blocks";
  if (limits(OCC_LIMIT_SHARED_MEMORY)) kernel.limiter = "shared memory";
  if (limits(OCC_LIMIT_REGISTERS)) kernel.limiter = "registers";
  if (limits(OCC_LIMIT_WARPS)) kernel.limiter = "threads";
  if (launch.grid[0] * launch.grid[1] * launch.grid[2] <= kernel.resident_blocks * device.numSms)
    kernel.limiter = "grid";
}

}  // namespace

kernel_profile resources_of(const activity& launch, CUfunction function) {
  auto kernel = kernel_of(launch);
  if (function != nullptr) kernel.local_bytes = local_bytes_of(function);
  add_occupancy(kernel, launch);
  kernel.code = code_hash(launch.name);
  return kernel;
}

std::vector<std::string> add_machine_code(profile& seen) {
  static loaded_code code([] {
    Dl_info cupti{};
    return dladdr(cupti_symbol("cuptiGetVersion"), &cupti) != 0 ? cupti.dli_fname : "";
  }());
  return is_watching_machine_code() ? code.describe(seen, module_of) : std::vector<std::string>();
}

}  // namespace cugate::core

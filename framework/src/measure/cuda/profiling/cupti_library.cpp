#include "measure/cuda/profiling/cupti_library.hpp"

#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <filesystem>

#include "support/text.hpp"

namespace cugate::core {
namespace {

void* symbol_of(void* library, const std::string& library_name, const char* name) {
  if (library == nullptr)
    throw error(formatted("{} cannot be loaded; put its folder on LD_LIBRARY_PATH", library_name));
  void* symbol = dlsym(library, name);
  if (symbol == nullptr) throw error(formatted("{} is too old: it has no {}", library_name, name));
  return symbol;
}

const char* advice_on(CUptiResult status) {
  switch (status) {
    case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
      return "the driver lets only root read hardware counters; run as root (in a container, with --cap-add "
             "SYS_ADMIN), "
             "or load the nvidia module with NVreg_RestrictProfilingToAdminUsers=0";
    case CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED:
      return "another profiler is using CUPTI";
    case CUPTI_ERROR_HARDWARE_BUSY:
      return "another program holds the hardware counters; end any profiler, or pause DCGM with dcgmi profile --pause";
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_NOT_SUPPORTED:
      return "CUPTI does not support this virtual GPU; use one that is passed through whole";
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES:
      return "profiling is off for this virtual GPU; its administrator can turn it on with enable_profiling=1";
    case CUPTI_ERROR_CONFIDENTIAL_COMPUTING_NOT_SUPPORTED:
      return "confidential computing shuts CUPTI out, unless the GPU is in its devtools mode";
    case CUPTI_ERROR_CMP_DEVICE_NOT_SUPPORTED:
      return "CUPTI does not support mining cards";
    case CUPTI_ERROR_MIG_DEVICE_NOT_SUPPORTED:
      return "CUPTI does not support this MIG instance; use a compute instance that has a whole GPU instance, or a "
             "whole GPU";
    case CUPTI_ERROR_SLI_DEVICE_NOT_SUPPORTED:
      return "CUPTI does not support GPUs in SLI; turn that off";
    case CUPTI_ERROR_WSL_DEVICE_NOT_SUPPORTED:
      return "CUPTI does not support this WSL; it needs WSL 2 on Windows 11, with driver 525 or later";
    default:
      return nullptr;
  }
}

}  // namespace

void* cupti_symbol(const char* name) {
  static const auto file = formatted("libcupti.so.{}", CUDART_VERSION / 1000);
  // Toolkits keep it where the loader does not look, and the machine that runs a test need not be the one that built
  // it. One that PyTorch has loaded comes first, since two copies would each take the driver's one slot.
  static void* const library = [] {
    if (void* loaded = dlopen(file.c_str(), RTLD_NOW | RTLD_NOLOAD)) return loaded;
    void* as_built = dlopen(CUGATE_CUPTI_LIBRARY, RTLD_NOW);
    return as_built != nullptr ? as_built : dlopen(file.c_str(), RTLD_NOW);
  }();
  return symbol_of(library, file, name);
}

void* driver_symbol(const char* name) {
  static void* const library = dlopen("libcuda.so.1", RTLD_NOW);
  return symbol_of(library, "libcuda.so.1", name);
}

void check_cupti(CUptiResult status, const char* call) {
  if (status == CUPTI_SUCCESS) return;
  if (const char* advice = advice_on(status)) throw cupti_error(status, advice);
  const char* name = "an unknown error";
  CUGATE_CUPTI(cuptiGetResultString)(status, &name);
  throw cupti_error(status, formatted("{} failed with {}", call, name));
}

std::uint32_t cupti_version() {
  std::uint32_t version = 0;
  CUGATE_CUPTI_CALL(cuptiGetVersion, &version);
  return version;
}

bool cupti_is_recent() {
  constexpr std::uint32_t of_cuda_12_6 = 24;
  return cupti_version() >= of_cuda_12_6;
}

void load_perfworks() {
  Dl_info cupti{};
  if (dladdr(cupti_symbol("cuptiGetVersion"), &cupti) == 0) return;
  // One that is not beside it may still be on the loader's path.
  for (const char* name : {"libnvperf_host.so", "libnvperf_target.so"})
    dlopen(std::filesystem::path(cupti.dli_fname).replace_filename(name).c_str(), RTLD_NOW);
}

}  // namespace cugate::core

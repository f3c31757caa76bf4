#include "cuda/profiling/cupti_library.hpp"

#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <cugate/error.hpp>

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

}  // namespace

void* cupti_symbol(const char* name) {
  static const auto file = formatted("libcupti.so.{}", CUDART_VERSION / 1000);
  // Toolkits keep it where the loader does not look, and the machine that runs a test need not be the one that built
  // it.
  static void* const library = [] {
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
  const char* name = "an unknown error";
  CUGATE_CUPTI(cuptiGetResultString)(status, &name);
  throw error(formatted("{} failed with {}", call, name));
}

}  // namespace cugate::core

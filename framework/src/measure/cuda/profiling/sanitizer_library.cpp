#include "measure/cuda/profiling/sanitizer_library.hpp"

#include <dlfcn.h>

#include <cugate/error.hpp>

#include "support/text.hpp"

namespace cugate::core::sanitizer {
namespace {

void* open_library() {
  for (const char* folder : {CUGATE_SANITIZER_FOLDER "/", "", "/usr/local/cuda/compute-sanitizer/"}) {
    if (void* found = dlopen(formatted("{}libsanitizer-public.so", folder).c_str(), RTLD_NOW)) return found;
  }
  return nullptr;
}

template <class... Arguments>
void call(const char* name, Arguments... arguments) {
  static void* const library = open_library();
  if (library == nullptr) {
    throw error(
        "libsanitizer-public.so cannot be loaded; install compute-sanitizer or PyPI's nvidia-cuda-sanitizer-api, and "
        "put "
        "its folder on LD_LIBRARY_PATH");
  }
  const auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(library, name));
  if (function == nullptr) throw error(formatted("libsanitizer-public.so is too old: it has no {}", name));
  if (const int status = function(arguments...)) throw error(formatted("{} failed with status {}", name, status));
}

void* subscriber = nullptr;

}  // namespace

void subscribe(callback hear) { call("sanitizerSubscribe", &subscriber, hear, static_cast<void*>(nullptr)); }

void enable(domain of, std::uint32_t event) { call("sanitizerEnableCallback", 1U, subscriber, of, event); }

void add_patches(const void* fatbin, CUcontext context) { call("sanitizerAddPatches", fatbin, context); }
void patch(instruction each, CUmodule module, const char* with) {
  call("sanitizerPatchInstructions", each, module, with);
}
void apply_patches(CUmodule module) { call("sanitizerPatchModule", module); }

void pass_data(const launch_data& launch, const void* data) {
  call("sanitizerSetLaunchCallbackData", launch.handle, launch.function, launch.stream_handle, data);
}

std::uint64_t address_of(CUmodule module, const char* symbol) {
  std::uint64_t address = 0, bytes = 0;
  call("sanitizerGetFunctionPcAndSize", module, symbol, &address, &bytes);
  return address;
}

}  // namespace cugate::core::sanitizer

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <mutex>

#include "cuda/profiling/activity_trace.hpp"
#include "cuda/profiling/cupti_library.hpp"
#include "cuda/profiling/diagnosis.hpp"
#include "cuda/runtime/owners.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

// Watches the driver's API, through which the runtime and every library go.
class call_watcher {
 public:
  call_watcher() {
    CUGATE_CUPTI_CALL(cuptiSubscribe, &subscriber_, on_call, this);
    CUGATE_CUPTI_CALL(cuptiEnableDomain, 1, subscriber_, CUPTI_CB_DOMAIN_DRIVER_API);
  }
  call_watcher(const call_watcher&) = delete;
  call_watcher& operator=(const call_watcher&) = delete;
  ~call_watcher() { unsubscribe_(subscriber_); }

  double allocations = 0;
  double synchronisations = 0;
  std::map<std::string, CUfunction> functions;

 private:
  static void CUPTIAPI on_call(void* self, CUpti_CallbackDomain /*domain*/, CUpti_CallbackId /*id*/, const void* data) {
    const auto& call = *static_cast<const CUpti_CallbackData*>(data);
    if (call.callbackSite == CUPTI_API_EXIT) static_cast<call_watcher*>(self)->note(call);
  }

  void note(const CUpti_CallbackData& call) {
    const std::lock_guard lock(guard_);
    const std::string_view name = call.functionName;
    const bool blocking_copy = starts_with(name, "cuMemcpy") && !contains(name, "Async") && !contains(name, "DtoD");
    if (contains(name, "Synchronize") || blocking_copy) ++synchronisations;
    if (starts_with(name, "cuMemAlloc") || starts_with(name, "cuMemHostAlloc") || name == "cuMemCreate") ++allocations;
    if (starts_with(name, "cuLaunchKernelEx") && call.symbolName != nullptr) {
      functions[call.symbolName] = static_cast<const cuLaunchKernelEx_params*>(call.functionParams)->f;
    } else if (starts_with(name, "cuLaunchKernel") && call.symbolName != nullptr) {
      functions[call.symbolName] = static_cast<const cuLaunchKernel_params*>(call.functionParams)->f;
    }
  }

  decltype(&cuptiUnsubscribe) unsubscribe_ = CUGATE_CUPTI(cuptiUnsubscribe);
  CUpti_SubscriberHandle subscriber_ = nullptr;
  std::mutex guard_;
};

// Activity records leave out the stack frame, which is where spilled registers go. A launch names its kernel by either
// kind of handle.
std::int64_t local_bytes_of(CUfunction function) {
  int bytes = 0;
  if (CUGATE_DRIVER(cuFuncGetAttribute)(&bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, function) != CUDA_SUCCESS) {
    CUGATE_DRIVER(cuKernelGetAttribute)
    (&bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, reinterpret_cast<CUkernel>(function), current_device());
  }
  return bytes;
}

// Without namespaces, template arguments and parameters, which run to kilobytes and change with the library's version.
std::string short_name(const std::string& mangled) {
  std::string name;
  int depth = 0;
  for (const char c : boost::core::demangle(mangled.c_str())) {
    if (c == '<' || c == '(') ++depth;
    if (depth == 0) name = c == ':' || c == ' ' ? "" : name + c;
    if (c == '>' || c == ')') --depth;
  }
  return name.empty() ? mangled : name;
}

}  // namespace

double device_time_of(const body_pass& pass) {
  const auto trace = activity_trace::shared();
  pass.prepare();
  trace->collect();
  pass.call();
  wait_for_device();
  std::uint64_t ns = 0;
  for (const auto& record : trace->collect()) ns += record.end_ns - record.start_ns;
  return static_cast<double>(ns) / 1e3;
}

profile profile_of(const body_pass& pass) {
  const auto trace = activity_trace::shared();
  std::map<std::string, CUfunction> functions;
  std::vector<activity> records;
  profile seen;
  for (int round = 0; round < 2; ++round) {  // the first pays for instrumenting each kernel
    pass.prepare();
    trace->collect();
    {
      const call_watcher calls;
      pass.call();
      seen.calls = {{"allocations", calls.allocations},
                    {"synchronisations", calls.synchronisations},
                    {"copies", 0},
                    {"launches", 0}};
      functions = calls.functions;
    }
    wait_for_device();
    records = trace->collect();
  }

  std::map<std::string, std::size_t> position;
  std::map<std::string, int> namesakes;
  for (const auto& record : records) {
    if (record.is_copy) ++seen.calls["copies"];
    if (record.name.empty()) continue;
    ++seen.calls["launches"];
    const auto [at, is_new] = position.emplace(record.name, seen.kernels.size());
    if (is_new) {
      auto& kernel = seen.kernels.emplace_back(record.launch);
      kernel.name = short_name(record.name);
      if (const int count = ++namesakes[kernel.name]; count > 1) kernel.name += formatted("#{}", count);
      if (functions.count(record.name) != 0) kernel.local_bytes = local_bytes_of(functions.at(record.name));
    }
    auto& kernel = seen.kernels[at->second];
    ++kernel.launches;
    kernel.time_us += static_cast<double>(record.end_ns - record.start_ns) / 1e3;
  }
  return seen;
}

}  // namespace cugate::core

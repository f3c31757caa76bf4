#include <chrono>
#include <cugate/detail/runner.hpp>

#include "io/settings/settings.hpp"
#include "measure/backend/gpu_services.hpp"
#include "measure/cuda/cuda_device.hpp"
#include "measure/cuda/profiling/collectors.hpp"
#include "measure/cuda/profiling/launch_log.hpp"
#include "measure/cuda/runtime/device.hpp"
#include "measure/cuda/runtime/nvtx.hpp"
#include "measure/cuda/timing/blocking_kernel.hpp"
#include "support/text.hpp"

namespace cugate::detail {
namespace {

using core::formatted;

class services final : public gpu_services {
 public:
  std::optional<std::string> unavailable() override {
    int count = 0;
    const auto status = cudaGetDeviceCount(&count);
    if (status == cudaSuccess && count > 0) return std::nullopt;
    return formatted("no usable GPU: {}", status == cudaErrorInsufficientDriver
                                              ? "the CUDA driver is missing, or older than the toolkit"
                                              : cudaGetErrorString(status));
  }

  std::string uuid() override { return core::facts_of_device().uuid; }
  std::string model() override { return core::facts_of_device().model; }

  bool is_exclusive() override {
    int compute_mode = 0;
    CUGATE_CUDA_CALL(cudaDeviceGetAttribute(&compute_mode, cudaDevAttrComputeMode, core::current_device()));
    return compute_mode == cudaComputeModeExclusiveProcess;
  }

  void watch_machine_code() override try {
    if (core::process_settings().purpose == core::purpose::patch)
      return core::watch_accesses(core::orders_of_this_process().kernels);
    core::watch_machine_code();
    core::watch_graphs();
  } catch (const error&) {
    return;  // each collector meets the same fault, and reports it
  }

  void begin_test(const std::string& name) override {
    test_ = name;
    core::expect_more_measurements();
    core::push_range(name.c_str());
  }

  std::optional<std::string> end_test() override {
    core::pop_range();
    auto status = cudaGetLastError();
    if (const auto waited = cudaDeviceSynchronize(); waited != cudaSuccess) {
      if (spoiled_by_.empty()) spoiled_by_ = test_;
      status = waited;
    }
    if (status != cudaSuccess) {
      const bool inherited = !spoiled_by_.empty() && spoiled_by_ != test_;
      return formatted(
          "{}{}",
          inherited ? spoiled_by_ + " spoiled this process's CUDA context with " : "the test left the CUDA error ",
          cudaGetErrorName(status));
    }
    // A confirming run needs the memory that cudaFreeAsync has kept. Not every device has a pool.
    cudaMemPool_t pool = nullptr;
    if (cudaDeviceGetMemPool(&pool, core::current_device()) == cudaSuccess) cudaMemPoolTrimTo(pool, 0);
    cudaGetLastError();
    return std::nullopt;
  }

  bool is_busy() override {
    constexpr double notable_share = 0.1;
    // Looking takes longer than a quick test, so those that follow a look at an idle device share it.
    constexpr std::chrono::milliseconds idle_for(400);
    if (std::chrono::steady_clock::now() < idle_until_) return false;
    if (core::device_link().share_lost_to_others(core::make_stream().get()) > notable_share) return true;
    idle_until_ = std::chrono::steady_clock::now() + idle_for;
    return false;
  }

 private:
  std::chrono::steady_clock::time_point idle_until_;
  std::string test_;
  std::string spoiled_by_;  // an illegal access makes every later call fail
};

}  // namespace

gpu_services& cuda_services() {
  static services only;
  return only;
}

}  // namespace cugate::detail

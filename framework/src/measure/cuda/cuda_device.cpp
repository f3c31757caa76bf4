#include "measure/cuda/cuda_device.hpp"

#include <cuda_profiler_api.h>

#include "measure/cuda/profiling/body_collector.hpp"
#include "measure/cuda/runtime/device.hpp"
#include "measure/cuda/runtime/nvtx.hpp"
#include "measure/cuda/timing/blocking_kernel.hpp"
#include "measure/cuda/timing/bus_references.hpp"
#include "measure/cuda/timing/l2_flush.hpp"
#include "measure/cuda/timing/launch_resources.hpp"
#include "measure/cuda/timing/methods.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

bool more_will_follow = false;

// The driver takes 1.5 ms to make and free its pool of pinned memory, and keeps it while any block is in use.
void keep_pinned_pool() {
  static void* never_used = nullptr;
  if (never_used == nullptr) CUGATE_CUDA_CALL(cudaHostAlloc(&never_used, 1, cudaHostAllocMapped));
}

class cuda_launcher final : public launcher {
 public:
  void run(const std::function<void(launch*)>& code, stream_handle stream, const char* what) override {
    launch on(stream, resources_);
    code(&on);
    const auto status = cudaGetLastError();
    if (status == cudaSuccess) return;
    throw cuda_error(status, formatted("a launch or CUDA call in {} failed with {}: {}", what, cudaGetErrorName(status),
                                       cudaGetErrorString(status)));
  }

  std::size_t temporary_bytes() const override { return resources_.cached_bytes(); }

 private:
  detail::launch_resources resources_;
};

owned_graph captured_graph(cudaStream_t stream, const std::function<void()>& calls) {
  const auto refusal = [](const char* cause) {
    return error(
        formatted("the body cannot be captured as a graph, so it cannot use method::graph_replay. It must not "
                  "synchronise, allocate or use the default stream: {}",
                  cause));
  };
  cudaError_t status = cudaSuccess;
  const auto end_capture = [&] {
    cudaGraph_t graph = nullptr;
    status = cudaStreamEndCapture(stream, &graph);
    cudaGetLastError();
    return owned_graph(graph);
  };
  CUGATE_CUDA_CALL(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
  try {
    calls();
  } catch (const std::exception& failure) {
    end_capture();
    throw refusal(failure.what());
  }
  auto graph = end_capture();
  if (status != cudaSuccess) throw refusal(cudaGetErrorString(status));
  return graph;
}

class cuda_device final : public device {
 public:
  cuda_device() {
    const auto& facts = facts_of_device();
    traits_ = {{facts.peak_bytes_per_s, static_cast<double>(facts.l2_bytes), facts.peak_flops_per_s},
               link_.is_in_managed_memory(),
               facts.shares_host_memory,
               facts.has_concurrent_managed_access};
    for (std::size_t i = 0; i < rotation; ++i) streams_.push_back(make_stream());
  }
  cuda_device(const cuda_device&) = delete;
  cuda_device& operator=(const cuda_device&) = delete;
  ~cuda_device() override {
    if (!more_will_follow) core::detach_cupti();
  }

  const device_traits& traits() const override { return traits_; }
  stream_handle stream(std::size_t number) const override { return streams_[number].get(); }

  std::size_t free_bytes() override {
    std::size_t free = 0;
    std::size_t total = 0;
    CUGATE_CUDA_CALL(cudaMemGetInfo(&free, &total));
    return free;
  }

  void wait() override { wait_for_device(); }
  void wait_for(stream_handle stream) override { CUGATE_CUDA_CALL(cudaStreamSynchronize(stream)); }

  void drain() noexcept override {
    link_.shared()->block_expired = 1;
    link_.shared()->released = 1;
    cudaDeviceSynchronize();
  }

  std::unique_ptr<stream_hold> hold(stream_handle stream, duration patience, bool whole_device) override {
    return std::make_unique<blocked_stream>(link_, stream, patience, whole_device);
  }

  std::unique_ptr<launcher> make_launcher() override { return std::make_unique<cuda_launcher>(); }

  std::unique_ptr<timing_method> make_method(time_source source, const stream_state& on) override {
    return cuda_method(source, on);
  }

  queued_work make_flush(flush kind) override {
    return [flusher = std::make_shared<l2_flush>(kind)](stream_handle stream) { flusher->queue(stream); };
  }

  queued_work capture(stream_handle stream, const std::function<void()>& calls) override {
    cudaGraphExec_t made = nullptr;
    CUGATE_CUDA_CALL(cudaGraphInstantiateWithFlags(&made, captured_graph(stream, calls).get(), 0));
    const std::shared_ptr<CUgraphExec_st> graph = owned_executable_graph(made);
    return [graph](stream_handle on) { CUGATE_CUDA_CALL(cudaGraphLaunch(graph.get(), on)); };
  }

  void launch_empty(stream_handle stream) override { core::launch_empty(stream); }
  std::map<route, double> time_transfers(crossing by, std::size_t most_bytes) override {
    return core::time_transfers(by, most_bytes, stream(0));
  }
  bool has_persisting_window(stream_handle stream) override { return l2_flush::has_persisting_window(stream); }
  void demote_persisting() override { l2_flush::demote_persisting(); }
  void queue_clock_reading(stream_handle stream) override { link_.queue_clock_reading(stream); }
  double clock_mhz() override { return link_.clock_mhz(); }
  recorder::annotator ranges() const override { return {push_range, pop_range}; }

  void profile(const std::function<void()>& work) override {
    CUGATE_CUDA_CALL(cudaProfilerStart());
    work();
    CUGATE_CUDA_CALL(cudaProfilerStop());
  }

  std::unique_ptr<collector> make_collector(gpu_body& body, bool decides) override {
    return std::make_unique<body_collector>(body, decides);
  }

  bool detach_cupti() override { return core::detach_cupti(); }

 private:
  device_link link_;
  device_traits traits_;
  std::vector<owned_stream> streams_;
};

}  // namespace

std::unique_ptr<device> open_device() {
  wait_for_device();
  // A sanitizer would call it a leak.
  if (more_will_follow && !process_settings().tool_is_attached) keep_pinned_pool();
  return std::make_unique<cuda_device>();
}

void expect_more_measurements() { more_will_follow = true; }

}  // namespace cugate::core

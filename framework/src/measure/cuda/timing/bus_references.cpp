#include "measure/cuda/timing/bus_references.hpp"

#include <chrono>
#include <cstring>
#include <cugate/memory.cuh>
#include <cugate/workload.hpp>

#include "core/statistics/summary.hpp"
#include "measure/cuda/runtime/device.hpp"
#include "measure/cuda/runtime/owners.hpp"
#include "measure/cuda/timing/kernels.hpp"

namespace cugate::core {
namespace {

using steady = std::chrono::steady_clock;

// Fresh pages make the largest references take several milliseconds, so the points of a sweep share them for this long.
constexpr std::chrono::milliseconds readings_last(250);

memory memory_for(crossing by) {
  if (by == crossing::pinned) return memory::pinned;
  if (by == crossing::pageable) return memory::pageable;
  return by == crossing::mapped ? memory::mapped : memory::managed;
}

double time_of_transfer(const route& way, void* host, void* device, cudaStream_t stream) {
  const auto start = steady::now();
  if (way.by == crossing::mapped) {
    launch_read(stream, host, way.bytes);
  } else if (way.by == crossing::prefetched) {
    detail::prefetch(host, way.bytes, way.to_device, stream);
  } else {
    CUGATE_CUDA_CALL(cudaMemcpyAsync(way.to_device ? device : host, way.to_device ? host : device, way.bytes,
                                     cudaMemcpyDefault, stream));
  }
  CUGATE_CUDA_CALL(cudaStreamSynchronize(stream));
  return duration(steady::now() - start).count();
}

std::map<route, double> read_references(crossing by, std::size_t most_bytes, cudaStream_t stream) {
  const auto kind = memory_for(by);
  const auto release = [kind](void* block) { detail::deallocate(kind, block); };
  const std::unique_ptr<void, decltype(release)> host(detail::allocate(kind, most_bytes), release);
  std::memset(host.get(), 0, most_bytes);
  const auto device = by == crossing::pinned || by == crossing::pageable ? make_device_block(most_bytes) : nullptr;
  std::map<route, double> found;
  for (const auto bytes : route::sizes) {
    std::map<route, std::vector<double>> times;
    for (int turn = 0; bytes <= most_bytes && turn < (bytes < route::sizes.back() ? 9 : 5); ++turn) {
      for (const route way : {route{by, true, bytes}, route{by, false, bytes}}) {
        if (way.to_device || by != crossing::mapped)
          times[way].push_back(time_of_transfer(way, host.get(), device.get(), stream));
      }
    }
    // Whatever disturbs one, such as being the first, makes it longer.
    for (auto& [way, us] : times) found[way] = quantile(std::move(us), 0.25);
  }
  return found;
}

}  // namespace

std::map<route, double> time_transfers(crossing by, std::size_t most_bytes, cudaStream_t stream) try {
  if (memory_for(by) == memory::managed && !facts_of_device().has_concurrent_managed_access) return {};
  static std::map<std::tuple<int, crossing, std::size_t>, std::pair<steady::time_point, std::map<route, double>>> read;
  auto& [when, times] = read[{current_device(), by, most_bytes}];
  if (times.empty() || steady::now() > when + readings_last) {
    times = read_references(by, most_bytes, stream);
    when = steady::now();
  }
  return times;
} catch (const error&) {
  cudaGetLastError();  // a test may hold all the memory that there is
  return {};
}

}  // namespace cugate::core

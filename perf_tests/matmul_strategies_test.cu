// A matrix multiply from host data to host result, by eight ways of getting the data to the device and back.
//
//     cugate show build/cugate-results --only MatmulStrategies
#include <algorithm>
#include <cugate/cugate.cuh>
#include <map>
#include <numeric>

#include "kernels/kernels.hpp"

using cugate::memory;
using cugate::raw;

namespace {

enum class transfer { none, prefetch, copy };

struct strategy {
  memory kind;
  ::transfer transfer;
  bool asynchronous;
};

const std::map<std::string, strategy> strategies = {
    {"managed_hints", {memory::managed, transfer::prefetch, false}},
    {"managed_hints_async", {memory::managed, transfer::prefetch, true}},
    {"managed", {memory::managed, transfer::none, false}},
    {"zero_copy", {memory::mapped, transfer::none, false}},
    {"pageable", {memory::pageable, transfer::copy, false}},
    {"pageable_async", {memory::pageable, transfer::copy, true}},
    {"pinned", {memory::pinned, transfer::copy, false}},
    {"pinned_async", {memory::pinned, transfer::copy, true}},
};

cugate::axis strategy_axis() {
  std::vector<std::string> names;
  for (const auto& named : strategies) names.push_back(named.first);
  return cugate::strings("strategy", names);
}

class matrix {
 public:
  matrix(const strategy& way, std::size_t n)
      : host(cugate::buffer_in<float>(way.kind, n * n)),
        way_(way),
        device_(way.transfer == transfer::copy ? n * n : 0) {}

  float* for_kernel() { return way_.transfer == transfer::copy ? raw(device_) : raw(host); }

  void to_device(cudaStream_t stream) {
    if (way_.transfer == transfer::prefetch) cugate::prefetch_to_device(host, stream);
    finish(raw(device_), raw(host), stream);
  }

  void to_host(cudaStream_t stream) {
    if (way_.transfer == transfer::prefetch) cugate::prefetch_to_host(host, stream);
    finish(raw(host), raw(device_), stream);
  }

  cugate::host_buffer<float> host;

 private:
  void finish(float* to, const float* from, cudaStream_t stream) const {
    if (way_.transfer == transfer::copy) {
      CUGATE_CUDA_CALL(cudaMemcpyAsync(to, from, host.size() * sizeof(float), cudaMemcpyDefault, stream));
    }
    if (!way_.asynchronous) CUGATE_CUDA_CALL(cudaStreamSynchronize(stream));
  }

  strategy way_;
  thrust::device_vector<float> device_;
};

}  // namespace

class MatmulStrategies : public cugate::sweep_test {};

TEST_P(MatmulStrategies, HostToHost) {
  const auto n = static_cast<int>(GetParam().integer("n"));
  const auto way = strategies.at(GetParam().string("strategy"));
  matrix a(way, n), b(way, n), c(way, n);
  const bool transfers = way.transfer != transfer::none;
  double total = 0;

  const auto multiply =
      cugate::workload([&](cugate::launch& on, cugate::stopwatch& watch) {
        if (transfers) {
          watch.phase("transfer_in", [&] {
            a.to_device(on.stream());
            b.to_device(on.stream());
            if (way.transfer == transfer::prefetch) c.to_device(on.stream());
          });
        }
        watch.phase("kernel",
                    [&] { kernels::matmul(a.for_kernel(), b.for_kernel(), c.for_kernel(), n, n, on.stream()); });
        if (transfers) watch.phase("transfer_out", [&] { c.to_host(on.stream()); });
        watch.phase("synchronise", [&] { CUGATE_CUDA_CALL(cudaStreamSynchronize(on.stream())); });
        watch.host_phase("cpu_access", [&] { total = std::accumulate(raw(c.host), raw(c.host) + c.host.size(), 0.0); });
      })
          // Writing the inputs also brings managed pages back to the host.
          .reset([&] {
            std::fill_n(raw(a.host), a.host.size(), 1.0f);
            std::fill_n(raw(b.host), b.host.size(), 2.0f);
            std::fill_n(raw(c.host), c.host.size(), 0.0f);
          })
          .bytes_read(2 * a.host.size() * sizeof(float))
          .bytes_written(c.host.size() * sizeof(float))
          .max_time(std::chrono::milliseconds(10));

  const auto taken = cugate::cold(multiply);
  EXPECT_NO_REGRESSION(taken.without_phase("cpu_access").tolerance(cugate::percent(5)));
  EXPECT_NO_REGRESSION(taken.phase("cpu_access").tolerance(cugate::percent(25)));  // CPU code, on a shared host
  EXPECT_EQ(total, 2.0 * n * n * n);
}

INSTANTIATE_SWEEP(MatmulStrategies, cugate::range("n", 64, 1024, 4), strategy_axis());

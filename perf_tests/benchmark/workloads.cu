#include <cugate/buffers.cuh>
#include <cugate/cuda_call.cuh>
#include <map>
#include <memory>

#include "kernels/kernels.hpp"
#include "workloads.hpp"

using cugate::raw;
using kernels::MiB;

namespace {

// Converts to a pointer to its elements, and is cheap to capture.
template <class T>
struct shared_buffer {
  template <class... Range>
  explicit shared_buffer(std::size_t count, Range... range)
      : values(std::make_shared<thrust::device_vector<T>>(cugate::random_vector<T>(count, range...))) {}
  operator T*() const { return raw(*values); }

  std::shared_ptr<thrust::device_vector<T>> values;
};

using floats = shared_buffer<float>;
using words = shared_buffer<unsigned>;

benchmark_workload copy(std::size_t bytes) {
  const auto count = bytes / sizeof(float);
  return {[count, in = floats(count), out = floats(count)](auto on) { kernels::copy(in, out, count, on); }};
}

benchmark_workload mod2() {
  const words input(16 * MiB), values(16 * MiB);
  return {[=](auto on) { kernels::mod2(values, 16 * MiB, on); },
          [=](auto on) { CUGATE_CUDA_CALL(cudaMemcpyAsync(values, input, 64 * MiB, cudaMemcpyDefault, on)); }};
}

benchmark_workload fma() {
  return {[out = floats(kernels::fma_threads)](auto on) { kernels::fma(out, on); }};
}

benchmark_workload reduce() {
  return {[in = floats(16 * MiB), sum = floats(1), scratch = words(kernels::reduce_scratch_bytes / 4)](auto on) {
    kernels::reduce(in, sum, 16 * MiB, scratch, on);
  }};
}

benchmark_workload sort() {
  return {[in = words(4 * MiB), out = words(4 * MiB), scratch = words(kernels::sort_scratch_bytes / 4)](auto on) {
    kernels::sort(in, out, 4 * MiB, scratch, on);
  }};
}

benchmark_workload histogram() {
  return {[in = words(8 * MiB), bins = words(kernels::histogram_bins)](auto on) {
    kernels::histogram(in, 8 * MiB, bins, on);
  }};
}

benchmark_workload gather() {
  return {[source = floats(64 * MiB), at = words(4 * MiB, 0u, unsigned{8 * MiB - 1}), out = floats(4 * MiB)](auto on) {
    kernels::gather(at, source, out, 4 * MiB, on);
  }};
}

benchmark_workload matmul() {
  return {[a = floats(1536 * 3200), b = floats(3200 * 1536), c = floats(1536 * 1536)](auto on) {
    kernels::matmul(a, b, c, 1536, 3200, on);
  }};
}

benchmark_workload pinned_copy() {
  const auto in =
      std::make_shared<cugate::host_buffer<float>>(cugate::buffer_in<float>(cugate::memory::pinned, 4 * MiB));
  return {[in, out = floats(4 * MiB)](auto on) {
    CUGATE_CUDA_CALL(cudaMemcpyAsync(out, raw(*in), 16 * MiB, cudaMemcpyDefault, on));
  }};
}

const std::map<std::string, benchmark_workload (*)()>& makers() {
  static const std::map<std::string, benchmark_workload (*)()> all = {
      {"empty", [] { return benchmark_workload{kernels::empty}; }},
      {"copy_1MiB", [] { return copy(MiB); }},
      {"copy_16MiB", [] { return copy(16 * MiB); }},
      {"copy_256MiB", [] { return copy(256 * MiB); }},
      {"mod2", mod2},
      {"fma", fma},
      {"reduce", reduce},
      {"sort", sort},
      {"histogram", histogram},
      {"gather", gather},
      {"matmul", matmul},
      {"pinned_copy", pinned_copy}};
  return all;
}

}  // namespace

std::vector<std::string> workload_names() {
  std::vector<std::string> names;
  for (const auto& maker : makers()) names.push_back(maker.first);
  return names;
}

benchmark_workload make_workload(const std::string& name) { return makers().at(name)(); }

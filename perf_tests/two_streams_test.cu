// Copy in, compute and copy out, on two streams at once: one adds and the other subtracts.
#include <algorithm>
#include <cugate/cugate.cuh>

#include "kernels/kernels.hpp"

using cugate::memory;
using cugate::raw;

namespace {

constexpr std::size_t count = kernels::MiB;
constexpr std::size_t bytes = count * sizeof(float);

// One stream's share of the work.
class lane {
 public:
  using operation = decltype(&kernels::add);

  lane(memory kind, operation compute)
      : managed_(kind == memory::managed),
        compute_(compute),
        a_(cugate::buffer_in(kind, count, 5.0f)),
        b_(cugate::buffer_in(kind, count, 3.0f)),
        out_(cugate::buffer_in(kind, count, 0.0f)),
        device_(managed_ ? 0 : 3 * count) {}

  void run(cudaStream_t stream) {
    if (managed_) {
      for (const auto* buffer : {&a_, &b_, &out_}) cugate::prefetch_to_device(*buffer, stream);
      compute_(raw(a_), raw(b_), raw(out_), count, stream);
      cugate::prefetch_to_host(out_, stream);
      return;
    }
    float* const on_device = raw(device_);
    CUGATE_CUDA_CALL(cudaMemcpyAsync(on_device, raw(a_), bytes, cudaMemcpyDefault, stream));
    CUGATE_CUDA_CALL(cudaMemcpyAsync(on_device + count, raw(b_), bytes, cudaMemcpyDefault, stream));
    compute_(on_device, on_device + count, on_device + 2 * count, count, stream);
    CUGATE_CUDA_CALL(cudaMemcpyAsync(raw(out_), on_device + 2 * count, bytes, cudaMemcpyDefault, stream));
  }

  void return_inputs_to_host(cudaStream_t stream) const {
    if (!managed_) return;
    cugate::prefetch_to_host(a_, stream);
    cugate::prefetch_to_host(b_, stream);
  }

  bool gave(float expected) const {
    return std::count(raw(out_), raw(out_) + count, expected) == std::ptrdiff_t{count};
  }

 private:
  bool managed_;
  operation compute_;
  cugate::host_buffer<float> a_, b_, out_;
  thrust::device_vector<float> device_;
};

}  // namespace

class TwoStreams : public cugate::sweep_test {
 protected:
  void SetUp() override { CUGATE_CUDA_CALL(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking)); }
  void TearDown() override { CUGATE_CUDA_CALL(cudaStreamDestroy(second)); }

  cudaStream_t second = nullptr;
};

TEST_P(TwoStreams, AddAndSubtract) {
  const auto& name = GetParam().string("memory");
  const auto kind = name == "pageable" ? memory::pageable : name == "pinned" ? memory::pinned : memory::managed;
  lane adding(kind, kernels::add);
  lane subtracting(kind, kernels::subtract);

  const auto both = cugate::workload([&](cugate::launch& on) {
                      on.fork(second);
                      adding.run(on.stream());
                      subtracting.run(second);
                      on.join(second);
                    })
                        .reset([&](cugate::launch& on) {
                          adding.return_inputs_to_host(on.stream());
                          subtracting.return_inputs_to_host(on.stream());
                        })
                        .bytes_read(4 * bytes)
                        .bytes_written(2 * bytes)
                        .max_time(std::chrono::milliseconds(10));

  EXPECT_NO_REGRESSION(cugate::cold(both).label("events").each_kernel().tolerance(std::chrono::microseconds(2)));
  EXPECT_NO_REGRESSION(cugate::cold(both.method(cugate::method::wall_clock)).label("wall_clock"));
  EXPECT_TRUE(adding.gave(8));
  EXPECT_TRUE(subtracting.gave(2));
}

INSTANTIATE_SWEEP(TwoStreams, cugate::strings("memory", {"pageable", "pinned", "managed"}));

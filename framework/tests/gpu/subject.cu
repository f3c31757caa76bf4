// Perf tests whose behaviour test_gate_on_gpu.py sets through variables.
#include <cstdlib>
#include <cugate/cugate.hpp>
#include <cugate/memory.cuh>
#include <fstream>
#include <thread>

#include "graph_loop.cuh"
#include "planted.cuh"

using cugate::launch;

namespace {

double knob(const char* name, double otherwise = 0) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::atof(value) : otherwise;
}

// Two blocks on an SM leave each thread 32 registers, too few for its values.
template <int Blocks>
__global__ void __launch_bounds__(1024, Blocks) juggle(float* out) {
  float values[40];
  for (int i = 0; i < 40; ++i) values[i] = static_cast<float>(threadIdx.x + i);
  for (int step = 0; step < 200; ++step) {
    for (int i = 0; i < 40; ++i) values[i] = values[i] * 0.5f + values[(i + 7) % 40] * 0.25f;
  }
  float sum = 0;
  for (const float value : values) sum += value;
  out[threadIdx.x] = sum;
}

// Reads every other float, and reads it again shifted, so that no counter is at a trivial value.
__global__ void strided(const float* in, float* out) {
  const auto i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  out[i] = in[2 * i] + in[2 * (i ^ 64) + 1];
}

__global__ void store(int* target) { *target = 1; }

__global__ void increment(char* bytes) { ++bytes[std::size_t{blockIdx.x} * blockDim.x + threadIdx.x]; }

auto bytes_in(cugate::memory kind, std::size_t count) {
  using allocator = cugate::detail::memory_allocator<char>;
  return std::vector<char, allocator>(count, allocator(kind));
}

void plain_body(launch& on) {
  keep_cpu_for(knob("HOST_US"));
  spin(knob("SPIN_US", 100), on.stream());
  if (knob("SYNCHRONISE") != 0) CUGATE_CUDA_CALL(cudaStreamSynchronize(on.stream()));
}

}  // namespace

TEST(Subject, Spin) {
  cugate::core::wait_for_device();
  std::this_thread::sleep_for(std::chrono::duration<double>(knob("IDLE_S")));
  EXPECT_NO_REGRESSION(cugate::measure(plain_body));
}

TEST(Subject, Juggle) {
  const auto out = cugate::core::make_device_block(1024 * sizeof(float));
  const auto kernel = knob("SPILL") != 0 ? juggle<2> : juggle<1>;
  std::this_thread::sleep_for(std::chrono::duration<double>(knob("IDLE_S")));
  EXPECT_NO_REGRESSION(
      cugate::cold([&](launch& on) { kernel<<<132, 1024, 0, on.stream()>>>(static_cast<float*>(out.get())); }));
}

TEST(Subject, HoldsMostOfTheMemory) {
  std::size_t free = 0, total = 0;
  CUGATE_CUDA_CALL(cudaMemGetInfo(&free, &total));
  const auto most = cugate::core::make_device_block(total / 10 * 8);
  EXPECT_NO_REGRESSION(cugate::cold(plain_body));
}

TEST(Subject, Phases) {
  EXPECT_NO_REGRESSION(cugate::cold([](launch& on, cugate::stopwatch& watch) {
    watch.phase("first", [&] { spin(100, on.stream()); });
    watch.phase("second", [&] { spin(knob("SPIN_US", 100), on.stream()); });
  }));
}

TEST(Subject, Step) {
  const auto step = cugate::workload([](launch& on, cugate::stopwatch& watch) {
    spin(300, on.stream());
    CUGATE_CUDA_CALL(cudaStreamSynchronize(on.stream()));
    watch.start();
    watch.host_phase("prepare", [] { keep_cpu_for(knob("HOST_US", 1000)); });
    watch.phase("kernel", [&] { spin(100, on.stream()); });
    watch.stop();
  });
  EXPECT_NO_REGRESSION(cugate::cold(step));
}

#if CUDART_VERSION >= 12040
TEST(Subject, GraphLoop) {
  const graph_loop loop;
  const auto iterate = [&](launch& on) { loop.launch(static_cast<int>(100 * knob("WORK", 1)), on.stream()); };
  EXPECT_NO_REGRESSION(cugate::cold(cugate::workload(iterate).method(cugate::method::cupti)).label("cupti"));
  EXPECT_NO_REGRESSION(cugate::cold([&](launch& on) {
    iterate(on);
    CUGATE_CUDA_CALL(cudaStreamSynchronize(on.stream()));
  }));
}
#endif

TEST(Subject, Migration) {
  const auto bytes = static_cast<std::size_t>(16 * knob("WORK", 1)) << 20;
  auto managed = bytes_in(cugate::memory::managed, bytes);
  const auto there_and_back = cugate::workload([&](launch& on) {
    cugate::detail::prefetch(managed.data(), bytes, true, on.stream());
    spin(10, on.stream());
    cugate::detail::prefetch(managed.data(), bytes, false, on.stream());
  });
  EXPECT_NO_REGRESSION(cugate::cold(there_and_back.method(cugate::method::wall_clock)));
}

TEST(Subject, CopyBesideTheTimer) {
  const auto bytes = static_cast<std::size_t>(8 * knob("WORK", 1)) << 20;
  const auto pinned = bytes_in(cugate::memory::pinned, bytes);
  const auto block = cugate::core::make_device_block(bytes);
  const auto own = private_stream();
  EXPECT_NO_REGRESSION(cugate::cold([&](launch& on) {
    CUGATE_CUDA_CALL(cudaMemcpyAsync(block.get(), pinned.data(), bytes, cudaMemcpyDefault, own.get()));
    CUGATE_CUDA_CALL(cudaStreamSynchronize(own.get()));
    spin(400, on.stream());
  }));
}

TEST(Transfers, Upload) {
  const auto from = bytes_in(knob("MISTAKE") != 0 ? cugate::memory::pageable : cugate::memory::pinned, 8 << 20);
  const auto to = cugate::core::make_device_block(from.size());
  EXPECT_NO_REGRESSION(cugate::cold([&](launch& on) {
    CUGATE_CUDA_CALL(cudaMemcpyAsync(to.get(), from.data(), from.size(), cudaMemcpyDefault, on.stream()));
  }));
}

TEST(Transfers, Prefetch) {
  auto managed = bytes_in(cugate::memory::managed, 4 << 20);
  const auto work = cugate::workload([&](launch& on) {
    if (knob("MISTAKE") == 0) cugate::detail::prefetch(managed.data(), managed.size(), true, on.stream());
    increment<<<static_cast<unsigned>(managed.size() / 256), 256, 0, on.stream()>>>(managed.data());
  });
  EXPECT_NO_REGRESSION(cugate::cold(work.reset([&] { std::fill(managed.begin(), managed.end(), 0); })));
}

// The second upload runs beside the first kernel.
TEST(Transfers, Overlap) {
  const auto from = bytes_in(cugate::memory::pinned, 8 << 20);
  const auto to = cugate::core::make_device_block(from.size());
  const auto second = private_stream();
  EXPECT_NO_REGRESSION(cugate::cold([&](launch& on) {
    on.fork(second.get());
    for (auto* stream : {on.stream(), knob("MISTAKE") != 0 ? on.stream() : second.get()}) {
      CUGATE_CUDA_CALL(cudaMemcpyAsync(to.get(), from.data(), from.size(), cudaMemcpyDefault, stream));
      spin(80, stream);
    }
    on.join(second.get());
  }));
}

// The call is 5% slower, which a bus could be too.
TEST(Transfers, KernelAfterAnUpload) {
  const auto from = bytes_in(cugate::memory::pinned, 8 << 20);
  const auto to = cugate::core::make_device_block(from.size());
  EXPECT_NO_REGRESSION(cugate::cold([&](launch& on) {
    CUGATE_CUDA_CALL(cudaMemcpyAsync(to.get(), from.data(), from.size(), cudaMemcpyDefault, on.stream()));
    spin(knob("MISTAKE") != 0 ? 114 : 100, on.stream());
  }));
}

TEST(HostMemory, InAGraph) {
  auto mapped = bytes_in(cugate::memory::pinned, 1 << 20);
  const auto capturing = private_stream();
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t made = nullptr;
  CUGATE_CUDA_CALL(cudaStreamBeginCapture(capturing.get(), cudaStreamCaptureModeThreadLocal));
  for (int passes = knob("MISTAKE") != 0 ? 2 : 1; passes > 0; --passes)
    increment<<<static_cast<unsigned>(mapped.size() / 256), 256, 0, capturing.get()>>>(mapped.data());
  CUGATE_CUDA_CALL(cudaStreamEndCapture(capturing.get(), &graph));
  CUGATE_CUDA_CALL(cudaGraphInstantiateWithFlags(&made, cugate::core::owned_graph(graph).get(), 0));
  const cugate::core::owned_executable_graph ready(made);
  EXPECT_NO_REGRESSION(cugate::cold([&](launch& on) { CUGATE_CUDA_CALL(cudaGraphLaunch(ready.get(), on.stream())); }));
}

TEST(HostMemory, AdvisedToStay) {
  auto managed = bytes_in(cugate::memory::managed, 1 << 20);
#if CUDART_VERSION >= 13000
  const cudaMemLocation host{cudaMemLocationTypeHost, 0};
#else
  const int host = cudaCpuDeviceId;
#endif
  CUGATE_CUDA_CALL(cudaMemAdvise(managed.data(), managed.size(), cudaMemAdviseSetPreferredLocation, host));
  EXPECT_NO_REGRESSION(cugate::cold([&](launch& on) {
    increment<<<static_cast<unsigned>(managed.size() / 256), 256, 0, on.stream()>>>(managed.data());
  }));
}

TEST(Subject, Counters) {
  constexpr std::size_t count = 64 << 20;
  const auto in = cugate::core::make_device_block(2 * count * sizeof(float));
  const auto out = cugate::core::make_device_block(count * sizeof(float));
  CUGATE_CUDA_CALL(cudaMemset(in.get(), 1, 2 * count * sizeof(float)));
  EXPECT_NO_REGRESSION(cugate::cold(cugate::workload([&](launch& on) {
                                      strided<<<count / 256, 256, 0, on.stream()>>>(static_cast<float*>(in.get()),
                                                                                    static_cast<float*>(out.get()));
                                    }).hardware_counters()));
}

TEST(Subject, UsesUpItsInput) {
  double us = 2000;
  EXPECT_NO_REGRESSION(cugate::cold([&](launch& on) {
    spin(std::exchange(us, 20), on.stream());
    CUGATE_CUDA_CALL(cudaStreamSynchronize(on.stream()));
  }));
}

TEST(Subject, AllocatesAndUsesUpItsInput) {
  double us = 2000;
  EXPECT_NO_REGRESSION(cugate::cold([&](launch& on) {
    void* scratch = nullptr;
    CUGATE_CUDA_CALL(cudaMallocAsync(&scratch, 1024, on.stream()));
    spin(std::exchange(us, 20), on.stream());
    CUGATE_CUDA_CALL(cudaFreeAsync(scratch, on.stream()));
  }));
}

TEST(Subject, IllegalAccess) {
  EXPECT_NO_REGRESSION(cugate::cold([](launch& on) { store<<<1, 1, 0, on.stream()>>>(nullptr); }));
}

TEST(Subject, LogsItsTurn) {
  std::ofstream(std::getenv("TURNS"), std::ios::app) << "in\n";
  std::this_thread::sleep_for(std::chrono::duration<double>(knob("IDLE_S")));
  EXPECT_FASTER_THAN(cugate::hot(plain_body), std::chrono::seconds(1));
  std::ofstream(std::getenv("TURNS"), std::ios::app) << "out\n";
}

TEST(Subject, LoadsTheCard) {
  spin(1, nullptr);
  cugate::core::wait_for_device();
  std::ofstream(std::getenv("TURNS")) << "in\n";
  for (int i = 0; i < 3000; ++i) {
    spin(20'000, nullptr);
    cugate::core::wait_for_device();
  }
}

// What a trace learns of the arguments and machine code of each way to launch.
#include <cuda.h>
#include <gtest/gtest.h>

#include "measure/cuda/profiling/collectors.hpp"
#include "measure/cuda/profiling/cupti_library.hpp"
#include "measure/cuda/profiling/launch_log.hpp"
#include "measure/cuda/runtime/owners.hpp"

namespace cugate::core {
namespace {

struct padded {
  char unused;
  alignas(8) int steps;
};

__global__ void repeat(float* values, padded asked, int call) {
  for (int i = 0; i < asked.steps; ++i) values[threadIdx.x] = values[threadIdx.x] * 0.5f + static_cast<float>(call);
}

__global__ void idle() {}

class Launches : public testing::Test {
 protected:
  void SetUp() override {
    watch_machine_code();
    watch_graphs();
    block_ = make_device_block(1 << 20);
  }

  float* values() const { return static_cast<float*>(block_.get()); }
  static kernel_profile traced(std::function<void()> call) {
    return trace_calls({wait_for_device, std::move(call)}).profile.kernels.at(0);
  }
  static std::vector<double> values_of(const kernel_profile& kernel) {
    std::vector<double> found;
    for (const auto& one : kernel.given.value().arguments)
      found.push_back(one.kind == argument_kind::unsteady ? -1 : one.value);
    return found;
  }
  template <class Kernel>
  static CUfunction handle_of(Kernel* kernel) {
    cudaFunction_t function = nullptr;
    CUGATE_CUDA_CALL(cudaGetFuncBySymbol(&function, reinterpret_cast<const void*>(kernel)));
    return function;
  }

  device_block block_;
};

TEST_F(Launches, LeaveOutPaddingAndWhatDiffersBetweenCalls) {
  int calls = 0;
  const auto kernel = traced([&] { repeat<<<1, 32>>>(values() + 2, {'x', 40}, ++calls); });
  EXPECT_EQ(values_of(kernel), (std::vector<double>{8, 40, -1}));
  EXPECT_GT(kernel.classes.at({quantity_kind::fp32, "in_loops"}), 0);
  EXPECT_FALSE(kernel.source.ranges.empty());
}

TEST_F(Launches, TellTheHostsAddressesFromTheDevices) {
  const auto kind_of = [](const void* address) { return pointer_kind_of(reinterpret_cast<std::uint64_t>(address)); };
  const std::vector<int> on_heap(100);
  EXPECT_EQ(kind_of(&on_heap), argument_kind::stray);
  EXPECT_EQ(kind_of(on_heap.data()), argument_kind::stray);
  EXPECT_EQ(kind_of(values()), argument_kind::device_pointer);
  const void* freed = make_device_block(8 << 20).get();
  EXPECT_NE(kind_of(freed), argument_kind::stray);
}

TEST_F(Launches, HaveArgumentsInABufferOrNone) {
  struct {
    float* values;
    padded asked;
    int call;
  } buffer{values(), {'x', 40}, 7};
  auto size = offsetof(decltype(buffer), call) + sizeof buffer.call;
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &buffer, CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
  const auto launched = [](CUfunction function, void** given) {
    return traced([=] { CUGATE_DRIVER(cuLaunchKernel)(function, 1, 1, 1, 32, 1, 1, 0, nullptr, nullptr, given); });
  };
  EXPECT_EQ(values_of(launched(handle_of(repeat), extra)), (std::vector<double>{32, 40, 7}));
  EXPECT_TRUE(values_of(launched(handle_of(idle), nullptr)).empty());
}

TEST_F(Launches, HaveTheCodeOfTheirOwnModuleAmongSeveralWithOneSymbol) {
  const auto loaded = [](const std::string& instructions) {
    const auto ptx =
        ".version 7.0\n.target sm_75\n.address_size 64\n.visible .entry twin() { " + instructions + " ret; }";
    CUmodule module = nullptr;
    CUfunction function = nullptr;
    EXPECT_EQ(CUGATE_DRIVER(cuModuleLoadData)(&module, ptx.c_str()), CUDA_SUCCESS);
    EXPECT_EQ(CUGATE_DRIVER(cuModuleGetFunction)(&function, module, "twin"), CUDA_SUCCESS);
    return function;
  };
  const auto has_fence = [](CUfunction function) {
    const auto kernel = traced([=] {
      CUGATE_DRIVER(cuLaunchKernel)
      (function, 1, 1, 1, 32, 1, 1, 0, nullptr, nullptr, nullptr);
    });
    return kernel.classes.count(quantity_kind::system_fences) != 0;
  };
  auto* const first = loaded("membar.sys;");
  auto* const second = loaded("");
  EXPECT_TRUE(has_fence(first));
  EXPECT_FALSE(has_fence(second));
  EXPECT_TRUE(has_fence(first));
}

TEST_F(Launches, OfAGraphHaveTheArgumentsOfItsLastUpdate) {
  const auto stream = make_stream();
  const auto captured = [&](int steps) {
    cudaGraph_t graph = nullptr;
    CUGATE_CUDA_CALL(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeThreadLocal));
    repeat<<<1, 32, 0, stream.get()>>>(values(), {'x', steps}, 7);
    CUGATE_CUDA_CALL(cudaStreamEndCapture(stream.get(), &graph));
    return graph;
  };
  cudaGraphExec_t ready = nullptr;
  CUGATE_CUDA_CALL(cudaGraphInstantiate(&ready, captured(40), 0));
  const auto replay = [&] { CUGATE_CUDA_CALL(cudaGraphLaunch(ready, stream.get())); };
  EXPECT_EQ(values_of(traced(replay)), (std::vector<double>{32, 40, 7}));
  cudaGraphExecUpdateResultInfo outcome{};
  CUGATE_CUDA_CALL(cudaGraphExecUpdate(ready, captured(50), &outcome));
  EXPECT_EQ(values_of(traced(replay)), (std::vector<double>{32, 50, 7}));
}

TEST_F(Launches, HaveTheAttributesOfTheFunctionAndTheLaunch) {
  CUGATE_CUDA_CALL(cudaFuncSetAttribute(repeat, cudaFuncAttributePreferredSharedMemoryCarveout, 50));
  cudaLaunchAttribute urgent{};
  urgent.id = cudaLaunchAttributePriority;
  urgent.val.priority = -1;
  const cudaLaunchConfig_t config{1, 32, 0, nullptr, &urgent, 1};
  const auto kernel = traced([&] {
    CUGATE_CUDA_CALL(cudaLaunchKernelEx(&config, repeat, values(), padded{'x', 4}, 7));
  });
  EXPECT_EQ(kernel.given.value().attributes,
            (std::map<attribute, double>{{attribute::carveout, 50}, {attribute::priority, -1}}));
}

}  // namespace
}  // namespace cugate::core

// A step of 10,000 launches of 300 kernels in 50 layers. PLANTED=1 makes the shortest of them far slower.
#include <array>
#include <cstdlib>
#include <cugate/cugate.cuh>
#include <nvtx3/nvtx3.hpp>
#include <string>
#include <utility>

namespace {

constexpr int kernels = 300;
constexpr int layers = 50;
constexpr int launches_in_a_layer = 200;

template <int Number>
__global__ void elementwise_stage_of_the_model(float* values, int steps) {
  float x = values[threadIdx.x];
#pragma unroll 1
  for (int i = 0; i < steps; ++i) x = x * 0.999f + Number;
  values[blockIdx.x * blockDim.x + threadIdx.x] = x;
}

template <int... Numbers>
auto all_stages(std::integer_sequence<int, Numbers...>) {
  return std::array{elementwise_stage_of_the_model<Numbers>...};
}

}  // namespace

TEST(LongStep, TenThousandLaunches) {
  const auto stages = all_stages(std::make_integer_sequence<int, kernels>());
  const char* planted = std::getenv("PLANTED");
  const int first_steps = planted != nullptr && *planted == '1' ? 20000 : 100;
  auto values = cugate::constant_vector(132 * 128, 0.0f);
  EXPECT_NO_REGRESSION(cugate::cold([&](cugate::launch& on) {
    for (int layer = 0, at = 0; layer < layers; ++layer) {
      const nvtx3::scoped_range named("layer " + std::to_string(layer));
      for (int i = 0; i < launches_in_a_layer; ++i, at = (at + 1) % kernels)
        stages[at]<<<132, 128, 0, on.stream()>>>(cugate::raw(values), at == 0 ? first_steps : 200 + at);
    }
  }));
}

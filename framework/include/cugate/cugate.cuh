// All that a perf test of CUDA code needs:
//
//     TEST(Reduce, Floats) {
//       const auto input = cugate::random_vector<float>(1 << 24);
//       EXPECT_NO_REGRESSION(cugate::measure([&](cugate::launch& on) {
//         thrust::reduce(on.policy(), input.begin(), input.end());
//       }));
//     }
#pragma once

#include <cugate/buffers.cuh>
#include <cugate/cuda_call.cuh>
#include <cugate/cugate.hpp>
#include <cugate/gpu.cuh>
#include <cugate/policy.cuh>

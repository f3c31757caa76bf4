// The twelve workloads of reference_test.cu, in a form that either harness can run.
#pragma once

#include <cuda_runtime_api.h>

#include <functional>
#include <string>
#include <vector>

struct benchmark_workload {
  std::function<void(cudaStream_t)> run;  // owns the buffers
  std::function<void(cudaStream_t)> reset{};
};

std::vector<std::string> workload_names();
benchmark_workload make_workload(const std::string& name);

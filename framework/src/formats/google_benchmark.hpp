// What Google Benchmark writes with --benchmark_out or --benchmark_format=json.
#pragma once

#include <vector>

#include "model/result.hpp"

namespace cugate::core {

class field;

/// One run of each benchmark. Repetitions share a process, so they are its samples.
std::vector<result> read_google_benchmark(const field& root);

}  // namespace cugate::core

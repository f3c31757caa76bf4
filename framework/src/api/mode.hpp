#pragma once

#include <vector>

#include "sampling/sampler.hpp"

namespace cugate::core {

/// Why this process was started.
enum class mode {
  direct,    // by a person
  ctest,     // for one test
  profile,   // to run each body once under a profiler
  measure,   // to take one more run for a parent, which judges
  diagnose,  // to list kernels and read counters for a parent
  list,
  list_for_ctest,
};

mode current_mode();

/// Whether ncu, nsys or compute-sanitizer has injected itself, so that times mean nothing.
bool tool_is_attached();

/// False while profiling or diagnosing, and under such a tool.
bool times_are_the_purpose();

/// collect(), or a single call of each source where times are not the purpose.
std::vector<samples> sample_as_the_mode_asks(const std::vector<sample_source*>& sources, const sampling_rules& rules);

}  // namespace cugate::core

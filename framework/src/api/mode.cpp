#include "api/mode.hpp"

#include <algorithm>

#include "model/description.hpp"
#include "support/variables.hpp"
#include "workers/worker.hpp"

namespace cugate::core {

mode current_mode() {
  static const mode chosen = [] {
    const auto asked = value_or<mode>({{"ctest", mode::ctest},
                                       {"measure", mode::measure},
                                       {"diagnose", mode::diagnose},
                                       {"list", mode::list},
                                       {"list_for_ctest", mode::list_for_ctest}},
                                      variable(mode_variable).value_or(""), mode::direct);
    const bool judges = asked == mode::direct || asked == mode::ctest;
    return judges && switch_variable("CUGATE_PROFILE") ? mode::profile : asked;
  }();
  return chosen;
}

bool tool_is_attached() {
  const auto names = {"CUDA_INJECTION64_PATH", "NV_COMPUTE_PROFILER_PERFWORKS_DIR", "NV_NSIGHT_INJECTION_PORT_BASE",
                      "NV_SANITIZER_INJECTION_PORT_BASE", "NSYS_PROFILING_SESSION_ID"};
  return std::any_of(names.begin(), names.end(), [](const char* name) { return variable(name).has_value(); });
}

bool times_are_the_purpose() {
  return current_mode() != mode::profile && current_mode() != mode::diagnose && !tool_is_attached();
}

std::vector<samples> sample_as_the_mode_asks(const std::vector<sample_source*>& sources, const sampling_rules& rules) {
  if (times_are_the_purpose()) return collect(sources, rules);
  std::vector<samples> taken;
  taken.reserve(sources.size());
  for (auto* source : sources) taken.push_back(source->take(1, 1));
  return taken;
}

}  // namespace cugate::core

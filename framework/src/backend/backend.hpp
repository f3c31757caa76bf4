#pragma once

#include <cugate/workload.hpp>
#include <vector>

#include "model/result.hpp"
#include "sampling/sampler.hpp"
#include "settings/settings.hpp"

namespace cugate::core {

/// What a backend saw of one workload.
struct observation {
  result described;  // with one run, which has its card and any quantities beside the time
  samples taken;
};

}  // namespace cugate::core

namespace cugate::detail {

/// Where workloads run: the GPU, or the host. It knows nothing of assertions or of the public measurement types.
class backend {
 public:
  virtual ~backend() = default;

  /// The device, the setup, and one run with its card. Throws cugate::error on an option that this backend lacks.
  virtual core::result describe(core::cache_state state, const workload_spec& spec, const core::settings& given) = 0;
  /// The workloads take turns. Each observation starts as a copy of `described`.
  virtual std::vector<core::observation> observe(const std::vector<workload_spec>& specs, const core::result& described,
                                                 core::sampling_rules rules, const core::settings& given) = 0;
};

}  // namespace cugate::detail

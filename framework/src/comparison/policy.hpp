#pragma once

#include <cstddef>
#include <string>

#include "comparison/noise.hpp"

namespace cugate::core {

/// How a run of the gate judges, whatever the measurement.
struct policy {
  core::tolerance tolerance;  // overrides all others
  bool strict = false;
  bool allow_new = false;        // a missing baseline does not fail a strict run
  bool interleaved = false;      // the baseline was measured by turns with the runs
  std::size_t runs_to_fail = 1;  // fewer are inconclusive
};

/// From CI, CUGATE_STRICT, CUGATE_ALLOW_NEW and CUGATE_TOLERANCE.
policy policy_from_environment();

/// "2%", "1.5us" or "2%,1.5us". Throws input_error.
tolerance parse_tolerance(const std::string& text);
std::string tolerance_text(const tolerance& allowed);

struct resolved_tolerance {
  double share = 0;
  std::string source;
};

/// Each part comes from the first that sets it: the override, the entry, the assertion, the suite, the default.
resolved_tolerance resolve_tolerance(const policy& rules, const description& measured, const baseline_suite& suite,
                                     double reference_us);

}  // namespace cugate::core

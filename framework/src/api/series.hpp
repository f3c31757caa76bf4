// What lies behind the public measurement types, and how samples become it.
#pragma once

#include <cugate/measurement.hpp>
#include <cugate/workload.hpp>
#include <string>
#include <vector>

#include "model/result.hpp"
#include "sampling/sampler.hpp"

namespace cugate::detail {

struct series_list {
  struct part {
    std::vector<core::result> series;  // the whole first, then its phases and percentile; each has one run
    bool wants_counters = false;
  };
  std::vector<part> parts;  // one; or cold and hot; or the two of a contest
};

inline const core::result& whole_of(const measurement& taken) { return series_of(taken)->parts.front().series.front(); }

}  // namespace cugate::detail

namespace cugate::core {

const char* name_of(detail::cache state);

/// Throws cugate::error on options that make no sense, or in which the workloads of a contest disagree.
sampling_rules rules_for(const std::vector<detail::workload_spec>& specs);

/// The series of one workload. `common` has the device, the setup, and one run with its card.
detail::series_list::part make_series(result common, const detail::workload_spec& spec, samples taken);

/// Warns if the first call took several times as long as the later ones, and at least `notable_us` more.
void check_first_call(std::vector<std::string>& warnings, double first_us, double later_us, double notable_us);

}  // namespace cugate::core

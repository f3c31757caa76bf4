// What a baseline keeps of a step with many kernels, so that its file stays small and its diffs short.
#pragma once

#include <map>

#include "core/model/baseline.hpp"

namespace cugate::core {

/// Every kernel stays, with its time, shape and hash, but only the longest keep the rest, and their runs. Ranges are
/// merged where there are too many. Of callers it keeps functions, and of spans nothing.
void shorten_long_step(baseline_entry& entry);

/// Puts back the lines of the profile that is being replaced, where they differ by no more than noise.
void keep_what_has_not_changed(profile& fresh, const profile& old);

/// The times of kernels and ranges, as far as the entry's profile tells them and its runs may not.
std::map<quantity, double> times_in_profile(const baseline_entry& entry);

}  // namespace cugate::core

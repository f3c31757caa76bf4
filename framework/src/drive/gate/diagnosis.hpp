// Which cases get which of the costly evidence. Each kind is taken in a process that times nothing.
#pragma once

#include <functional>
#include <vector>

#include "core/model/verdict.hpp"
#include "drive/supervisor/run_pool.hpp"

namespace cugate::core {

/// The verdicts on the measurements that a case has so far.
using verdicts_of_case = std::function<std::vector<judged>(const case_result&)>;

/// For putting cases in order. One that was not compared comes below all that were.
double worst_change(const std::vector<judged>& items);

/// Traces the cases, with the counts and source lines that their verdicts can use.
void diagnose(run_pool& pool, const name_set& cases, const verdicts_of_case& judge);
/// After that, patches the kernels of a failure that are slower, and all notable ones of a case with no baseline.
void patch(run_pool& pool, const name_set& cases, const verdicts_of_case& judge);

/// Gives `cases` all that a baseline keeps. Of a sweep, whose points are among `all`, only some are counted or patched.
void describe_as_baselines(run_pool& pool, const name_set& cases, const name_set& all);

}  // namespace cugate::core

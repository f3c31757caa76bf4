#pragma once

#include <functional>
#include <vector>

#include "comparison/policy.hpp"
#include "model/verdict.hpp"

namespace cugate::core {

using judge_function = std::function<judged(const result&)>;

/// Judges one test's measurements, and adds the runs of `measure_again` until none of them wants more.
std::vector<judged> confirm(std::vector<result> results, const policy& rules, const judge_function& judge_one,
                            const std::function<std::vector<result>()>& measure_again);

}  // namespace cugate::core

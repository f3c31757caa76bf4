#pragma once

#include "backend/backend.hpp"

namespace cugate::core {

/// Times and traces the workloads of each job on the current device, which must be idle.
std::vector<observation> run_jobs(const std::vector<job>& jobs, const settings& given);

}  // namespace cugate::core

// The kernels of a program that knows nothing of cugate, as the collector that is loaded into it saw them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/model/case_result.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

namespace cugate::core {

/// Has each process of `call` that starts CUDA write a trace into `folder`. Throws input_error.
void load_collector(command& call, const fs::path& folder);

/// By name, each case with one result that holds its profile, or with an error. `order` names the case of each timed
/// call. If it is empty there is one case, and all that the process did is that case's. Throws input_error.
std::map<std::string, case_result> traced_cases(const std::vector<test_case>& cases,
                                                const std::vector<std::string>& order, const fs::path& folder,
                                                const fs::path& checkout);

}  // namespace cugate::core

// The parts of a call beside its kernels, in a profile and in a verdict.
#pragma once

#include "core/model/profile.hpp"
#include "io/formats/json.hpp"

namespace cugate::core {

/// The kernels that are kept in brief, the costs, callers and spans. A baseline gets no lines and no spans.
void write_parts(json& object, const profile& seen, bool for_baseline);
void read_parts(const field& object, profile& seen);

json json_of(const span& one);
json json_of(const account_row& row);

}  // namespace cugate::core

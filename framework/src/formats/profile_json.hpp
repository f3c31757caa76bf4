#pragma once

#include "formats/json.hpp"
#include "model/profile.hpp"

namespace cugate::core {

json json_of(const profile& seen, bool for_baseline);
profile read_profile(const field& object);

}  // namespace cugate::core

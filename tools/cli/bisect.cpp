#include "bisect.hpp"

namespace cugate::cli {

int bisect(const bisect_options& /*options*/, const core::settings& /*given*/) { return wrong_usage; }

}  // namespace cugate::cli

#include "run.hpp"

namespace cugate::cli {

int run(const run_options& /*options*/, const core::settings& /*given*/) { return wrong_usage; }

}  // namespace cugate::cli

// The bookkeeping around <build>/cugate-results that the tool and the test executables share.
#pragma once

#include <optional>
#include <string>

#include "support/files.hpp"
#include "support/git.hpp"

namespace cugate::core {

/// The result that a test writes when it starts, and replaces when it ends, has this error.
constexpr const char* unfinished_error = "the test did not finish: it crashed, timed out or was killed";

fs::path results_in(const fs::path& build);
/// Where `cugate record --local` keeps baselines of devices that have none checked in.
fs::path local_baselines(const fs::path& results);

/// Empties the folder, so that nothing left by an earlier run is reused, and notes whose it is now.
void begin_ctest_run(const fs::path& results, const revision& measured);
/// Nothing unless the CTest run that started this process has begun in the folder.
std::optional<revision> ctest_run_revision(const fs::path& results);

}  // namespace cugate::core

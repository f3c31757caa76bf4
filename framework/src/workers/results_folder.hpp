// The bookkeeping around <build>/cugate-results that the tool and the test executables share.
#pragma once

#include <optional>
#include <string>

#include "support/files.hpp"
#include "support/git.hpp"

namespace cugate::core {

/// Empties the folder, so that nothing left by an earlier run is reused, and notes that a CTest run has begun.
void begin_ctest_run(const fs::path& results, const revision& measured);
void end_ctest_run(const fs::path& results);
/// Nothing unless a CTest run is under way.
std::optional<revision> ctest_run_revision(const fs::path& results);

/// Where `cugate record --local` keeps baselines of devices that have none checked in.
fs::path local_baselines(const fs::path& results);

/// The folder to judge `device` against: the checked-in one, unless a run that is not strict has a local stand-in.
fs::path baselines_for(const std::string& device, const fs::path& checked_in, const fs::path& results, bool strict);

}  // namespace cugate::core

#pragma once

#include <string>
#include <vector>

#include "io/formats/history_file.hpp"
#include "io/settings/settings.hpp"

namespace cugate::core {

struct history_request {
  std::string baselines;             // may be empty
  std::vector<std::string> results;  // that were kept
  std::string since;
  std::string only;
  std::string bisect_with = "--test-dir build";  // the options that give `bisect` the project
};

/// Throws input_error if there is nothing to list.
history read_history(const history_request& request, const settings& given);

}  // namespace cugate::core

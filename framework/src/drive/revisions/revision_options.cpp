#include "drive/revisions/revision_options.hpp"

#include "drive/project/next_commands.hpp"
#include "io/settings/axis_request.hpp"
#include "support/text.hpp"

namespace cugate::core {

std::string revision_options::as_options(const std::string& more) const {
  auto options = config_option(tree.config) + axis_options(tree.axes);
  if (!build.empty()) options += " --build " + shell_word(build);
  for (const auto& path : kept) options += " --keep " + shell_word(path);
  return options + (benchmark ? benchmark_options_of(*benchmark, more) : more);
}

}  // namespace cugate::core

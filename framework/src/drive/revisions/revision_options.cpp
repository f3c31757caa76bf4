#include "drive/revisions/revision_options.hpp"

#include <algorithm>

#include "drive/project/next_commands.hpp"
#include "drive/revisions/variables.hpp"
#include "io/settings/axis_request.hpp"
#include "support/git.hpp"
#include "support/text.hpp"

namespace cugate::core {

std::string revision_options::as_variables() const {
  if (!benchmark) return "";
  const auto is_in_project = [this](const std::string& entry) {
    return is_below(checkout_of(benchmark->folder), (benchmark->folder / entry).lexically_normal());
  };
  auto variables = environment_with({});
  std::string words;
  for (const char* name : {"LD_LIBRARY_PATH", "PYTHONPATH"}) {
    const auto entries = split(variables[name], ':');
    if (std::any_of(entries.begin(), entries.end(), is_in_project))
      words += formatted("{}={} ", name, shell_word(variables[name]));
  }
  return words;
}

std::string revision_options::as_options(const std::string& more) const {
  auto options = config_option(tree.config) + axis_options(tree.axes);
  if (!build.empty()) options += " --build " + shell_word(build);
  for (const auto& path : kept) options += " --keep " + shell_word(path);
  return options + (benchmark ? benchmark_options_of(*benchmark, more) : more);
}

}  // namespace cugate::core

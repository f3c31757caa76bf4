#include "drive/upkeep/history.hpp"

#include <iostream>

#include "commands.hpp"
#include "present/history_text.hpp"
#include "support/errors.hpp"
#include "support/printable.hpp"

namespace cugate::cli {

struct history_options {
  history_request request;
  std::string json;
};

int list_history(const history_options& options, const core::settings& given) {
  if (!options.request.baselines.empty()) require_folder(options.request.baselines, "--baselines");
  if (options.request.baselines.empty() && options.request.results.empty())
    throw input_error("give a folder of kept results, or --baselines, or both");
  const auto past = read_history(options.request, given);
  for (const auto& warning : past.warnings) std::cerr << printable("warning: " + warning) << '\n';
  std::cout << history_text(past) << std::flush;
  if (!options.json.empty()) write_history(options.json, past);
  return gate_holds;
}

void add_history(command_line& line) {
  auto [sub, options] =
      line.add("history", "Find the steps in kept results, and list those that were accepted into the baselines",
               "--baselines baselines nightly/ --since v1.0 --json history.json", list_history);
  auto& request = options.request;
  sub.add_option("results", request.results, "Results of many commits, or what --json wrote for each");
  add_baselines(sub, request.baselines);
  sub.add_option("--since", request.since, "Start at this git revision");
  add_only(sub, request.only);
  sub.add_option("--bisect-with", request.bisect_with, "The options that give your project to the bisect commands")
      ->capture_default_str();
  sub.add_option("--json", options.json, "Write every series to this file, to keep or for cugate-report");
}

}  // namespace cugate::cli

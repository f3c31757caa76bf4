#include <iostream>

#include "commands.hpp"
#include "drive/project/prune.hpp"
#include "support/printable.hpp"
#include "support/text.hpp"

namespace cugate::cli {
namespace {

struct prune_options : prune_request {
  build_options build;
  benchmark_options benchmark;  // its baselines are also those to choose from by name
};

int prune(const prune_options& options, const settings& given) {
  const auto& baselines = options.benchmark.baselines;
  const bool seeks_orphans = options.benchmark.is_given() || !options.build.folder.empty();
  if (!seeks_orphans && (baselines.empty() || !options.chooses()))
    throw input_error("give --test-dir or --benchmark to remove orphans, or --baselines with --only or --device");
  if (options.build.folder.empty()) require_folder(baselines, "--baselines");
  const auto done = seeks_orphans ? prune_orphans(options.benchmark.tree_or(options.build), options, given)
                                  : prune_chosen(baselines, options);
  for (const auto& why : done.kept) std::cout << printable("kept     " + why) << '\n';
  for (const auto& [name, device] : done.removed)
    std::cout << printable(formatted("removed  {} on {}", name, device)) << '\n';
  std::cout << "entries removed: " << done.removed.size() << '\n';
  return gate_holds;
}

}  // namespace

void add_prune(command_line& line) {
  auto [sub, options] = line.add("prune", "Remove the baselines of tests that are gone, or those chosen by name",
                                 "--test-dir build", prune);
  auto* build = add_build(sub, options.build);
  auto* baselines = add_baselines(sub, options.benchmark.baselines)->excludes(build);
  add_command(sub, options.benchmark, add_benchmark(sub, options.benchmark))->excludes(build)->needs(baselines);
  add_only(sub, options.only);
  sub.add_option("--device", options.device, "Only devices whose name this regular expression matches");
}

}  // namespace cugate::cli

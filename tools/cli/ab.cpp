#include "drive/revisions/ab.hpp"

#include "commands.hpp"
#include "publish.hpp"

namespace cugate::cli {

struct ab_options : ab_request {
  benchmark_options command;
  output_options output;
  std::string tolerance;
  bool gate_advisory = false;
};

int ab(const ab_options& options, const core::settings& read) {
  auto given = with_tolerance(read, options.tolerance);
  given.policy.gate_advisory = options.gate_advisory;
  ab_request request = options;
  if (options.command.is_given()) {
    request.benchmark = options.command.as_target();
    request.benchmark->axes = options.tree.axes;
    if (!options.tree.folder.empty()) require_folder(options.tree.folder, "--head");
    if (!options.tree.folder.empty()) request.benchmark->folder = fs::canonical(options.tree.folder);
    if (!options.command.baselines.empty()) require_folder(options.command.baselines, "--baselines");
  } else if (options.tree.folder.empty()) {
    throw input_error("give --head <build tree>, or --benchmark and its command");
  }
  return publish(with_traces(compare_with_base(request, given), options.output), options.output);
}

void add_ab(command_line& line) {
  auto [sub, options] = line.add("ab", "Judge one build against another, by turns on one device",
                                 "--base-rev main --head build --tolerance 0.5%", ab);
  auto* base =
      sub.add_option("--base", options.base, "The build tree, or for --benchmark the checkout, to compare with");
  sub.add_option("--base-rev", options.base_revision, "The git revision to compare with, which is built apart")
      ->excludes(base);
  sub.add_option("--head", options.tree.folder, "The build tree to judge, or the folder in which --benchmark runs");
  add_config(sub, options.tree.config);
  for (auto* option : add_revision_options(sub, options)) option->excludes(base);
  add_baselines(sub, options.command.baselines)
      ->needs(add_command(sub, options.command, add_benchmark(sub, options.command)));
  add_tests_filter(sub, options.only);
  add_axes(sub, options.tree.axes);
  add_tolerance(sub, options.tolerance);
  sub.add_flag("--gate-advisory", options.gate_advisory, "Let advisory measurements fail too");
  add_output(sub, options.output);
}

}  // namespace cugate::cli

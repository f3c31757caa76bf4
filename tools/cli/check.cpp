#include "drive/gate/check.hpp"
#include "commands.hpp"
#include "publish.hpp"

namespace cugate::cli {
namespace {

struct check_options {
  input_options input;  // with a benchmark, its paths are the command
  benchmark_options benchmark;
  output_options output;
  std::string baselines;
  std::string tolerance;
  std::string against;
  bool complete = false;
};

int check(const check_options& options, const settings& read) {
  require_folder(options.baselines, "--baselines");
  auto given = with_tolerance(read, options.tolerance);
  given.policy.complete = options.complete;
  if (!options.against.empty()) given.against = options.against;
  auto benchmark = options.benchmark;
  benchmark.command = options.input.paths;
  benchmark.baselines = options.baselines;
  auto report = benchmark.is_given() ? check_benchmark(bare_tree(benchmark.as_target()), options.input.only, given)
                                     : check_results(options.input, options.baselines, given);
  return publish(with_traces(std::move(report), options.output), options.output);
}

}  // namespace

void add_check(command_line& line) {
  auto [sub, options] = line.add("check", "Judge existing results, or a benchmark, against baselines",
                                 "run1.jsonl run2.jsonl --baselines baselines --json verdicts.json", check);
  add_input(sub, options.input);
  add_baselines(sub, options.baselines)->required();
  add_benchmark(sub, options.benchmark)->excludes("--percentile");
  add_tolerance(sub, options.tolerance);
  sub.add_flag("--complete", options.complete, "Fail if a baseline of a measured device has no result");
  sub.add_option("--against", options.against, "List baselines and tolerances that differ from this git revision");
  add_output(sub, options.output);
}

}  // namespace cugate::cli

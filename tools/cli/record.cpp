#include <iostream>

#include "commands.hpp"
#include "drive/gate/record.hpp"
#include "present/write_text.hpp"
#include "support/printable.hpp"
#include "support/text.hpp"

namespace cugate::cli {
namespace {

struct record_options : record_request {
  build_options build;
  benchmark_options benchmark;
};

int record_command(const record_options& options, const settings& given) {
  const auto tree = options.benchmark.tree_or(options.build);
  const auto print = [&tree](const recording& done) {
    for (const auto& device : done.local_devices) {
      std::cout << printable(formatted("No baseline is checked in for {}, so one is recorded in {}.", device,
                                       display_path(tree.location.local_baselines())))
                << '\n';
    }
    for (const auto& written : done.writes) std::cout << write_text(written);
    if (done.was_interrupted) std::cout << "The recording was interrupted. Tests that had all their runs are kept.\n";
    std::cout.flush();
  };
  return record(tree, options, given, print).succeeded() ? gate_holds : gate_fails;
}

}  // namespace

void add_record(command_line& line) {
  auto [sub, options] = line.add("record", "Measure in fresh processes, and write the baselines that changed",
                                 "--test-dir build -R Sort --reason 'onesweep for small keys'", record_command);
  auto* build = add_build(sub, options.build);
  auto* benchmark = add_command(sub, options.benchmark, add_benchmark(sub, options.benchmark))->excludes(build);
  benchmark->needs(add_baselines(sub, options.benchmark.baselines)->needs(benchmark));
  add_tests_filter(sub, options.only);
  sub.add_option("--runs", options.runs, "Processes for each test")
      ->check(CLI::Range(1, 1000))
      ->capture_default_str()
      ->each([&given = options.runs_are_given](const std::string&) { given = true; });
  add_write(sub, options.write);
  sub.add_flag("--local", options.local,
               "Record what is missing, inside the build tree, for devices with no baselines checked in")
      ->excludes(benchmark);
}

}  // namespace cugate::cli

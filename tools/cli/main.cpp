#include <CLI/CLI.hpp>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <memory>

#include "ab.hpp"
#include "bisect.hpp"
#include "commands.hpp"
#include "presentation/pivot.hpp"
#include "presentation/printable.hpp"
#include "run.hpp"
#include "show.hpp"
#include "support/text.hpp"

namespace cugate::cli {
namespace {

class command_line {
 public:
  command_line() {
    app_.require_subcommand(1);
    app_.set_version_flag("--version", CUGATE_VERSION);
    app_.footer("Exit status: 0 the gate holds, 1 it fails, 2 wrong usage or unreadable input.");
  }

  /// Returns the subcommand and the options that it fills.
  template <class Options>
  std::pair<CLI::App&, Options&> add(const char* name, const char* purpose, const char* example,
                                     int (*command)(const Options&, const core::settings&)) {
    auto options = std::make_shared<Options>();
    auto* sub = app_.add_subcommand(name, purpose);
    sub->footer(std::string("Example: cugate ") + name + ' ' + example);
    sub->callback([this, options, command] {
      chosen_ = [options, command] { return command(*options, core::read_settings()); };
    });
    return {*sub, *options};
  }

  int run(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& failure) {
      return app_.exit(failure) == 0 ? 0 : wrong_usage;
    }
    return chosen_();
  }

 private:
  CLI::App app_{"Keeps the baselines of a performance gate, and judges results against them.", "cugate"};
  std::function<int()> chosen_;
};

constexpr const char* results_help = "Results folders, or files of cugate, plain samples, nvbench or Google Benchmark";

void add_config(CLI::App& sub, std::string& config) {
  sub.add_option("-C,--config", config, "The configuration, for a multi-config generator");
}

CLI::Option* add_build(CLI::App& sub, build_options& build) {
  auto* folder = sub.add_option("--test-dir", build.folder, "The top of the build tree");
  add_config(sub, build.config);
  return folder;
}

CLI::Option* add_baselines(CLI::App& sub, std::string& folder) {
  return sub.add_option("--baselines", folder, "The baselines folder");
}

void add_only(CLI::App& sub, std::string& pattern) {
  sub.add_option("--only", pattern, "Only measurements whose name this regular expression matches");
}

CLI::Option* add_tests_filter(CLI::App& sub, std::string& pattern) {
  return sub.add_option("-R,--tests-regex", pattern, "Only tests whose name this regular expression matches");
}

void add_tolerance(CLI::App& sub, std::string& tolerance) {
  sub.add_option("--tolerance", tolerance, "Overrides every other tolerance: 2%, 0.5us or 2%,0.5us");
}

void add_input(CLI::App& sub, input_options& input) {
  sub.add_option("results", input.paths, results_help)->required();
  add_only(sub, input.only);
  sub.add_option("--percentile", input.percentiles,
                 "Also gate this percentile (0.1 to 99.9) of each measurement's samples")
      ->allow_extra_args(false);
}

void add_output(CLI::App& sub, output_options& output) {
  sub.add_option("--json", output.json, "Write every verdict and result to this file");
  sub.add_option("--markdown", output.markdown, "Write the summary to this file");
  sub.add_option("--junit", output.junit, "Write JUnit XML to this file");
  sub.add_flag("--annotations", output.annotations, "Print GitHub annotations");
}

CLI::Option* add_write(CLI::App& sub, write_options& write) {
  auto* add =
      sub.add_flag("--add", write.add, "Add the runs to each entry, as from another card, and keep those it has");
  sub.add_flag("--force", write.force, "Replace entries that did not change too")->excludes(add);
  return sub.add_option("--reason", write.reason, "Why the baseline moves; stored with each entry written");
}

CLI::Option* add_benchmark(CLI::App& sub, benchmark_options& benchmark) {
  auto* name = sub.add_option("--benchmark", benchmark.name, "Start the command that follows --, under this name");
  name->check([](const std::string& text) { return text.empty() ? "the name must not be empty" : ""; });
  auto* format = sub.add_option("--format", benchmark.format, "The harness of that command");
  format->check(CLI::IsMember({"nvbench", "google", "samples"}))->needs(name);
  sub.add_flag("--host", benchmark.host, "That command needs no GPU")->needs(name);
  return name->needs(format);
}

void add_axes(CLI::App& sub, std::vector<std::string>& axes) {
  sub.add_option("-a,--axis", axes,
                 "Other values for an axis of the sweeps: n=4096, n=2^20,16MiB, n=0:100:25 or n=1:1024:x2")
      ->allow_extra_args(false);
}

void add_table(CLI::App& sub, table_options& table) {
  sub.add_option("--as", table.as, "What the cells hold; peak is the share of the device's bandwidth")
      ->check(CLI::IsMember(core::views()));
  sub.add_option("--down", table.down, "The axis of the rows; by default all but the one across");
  sub.add_option("--across", table.across,
                 "The axis of the columns; by default a string axis, if there are several axes");
  sub.add_option("--relative-to", table.relative_to, "Show speed-ups over one value of an axis: variant=naive");
  sub.add_option("--format", table.format, "How to write the tables")
      ->check(CLI::IsMember({"text", "markdown", "csv"}))
      ->capture_default_str();
}

void add_run(command_line& line) {
  auto [sub, options] = line.add("run", "Measure, and print a table; it needs no baseline and never fails for speed",
                                 "--test-dir build -R Matmul --axis n=4096 --relative-to variant=naive", run);
  add_build(sub, options.build)->required();
  add_tests_filter(sub, options.only);
  add_axes(sub, options.axes);
  sub.add_option("--runs", options.runs, "Processes for each test")->check(CLI::Range(1, 1000))->capture_default_str();
  add_table(sub, options.table);
  sub.add_option("--json", options.json, "Write every result to this file");
}

void add_record(command_line& line) {
  auto [sub, options] = line.add("record", "Measure in fresh processes, and write the baselines that changed",
                                 "--test-dir build -R Sort --reason 'onesweep for small keys'", record);
  auto* build = add_build(sub, options.build);
  auto* benchmark = add_benchmark(sub, options.benchmark)->excludes(build);
  benchmark->needs(add_baselines(sub, options.baselines)->needs(benchmark));
  benchmark->needs(sub.add_option("command", options.command, "With --benchmark, what to start")->needs(benchmark));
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

void add_accept(command_line& line) {
  auto [sub, options] =
      line.add("accept", "Write the baselines that changed, from existing results",
               "build/cugate-results --baselines baselines --only Sort --reason 'stable sort'", accept);
  add_input(sub, options.input);
  add_baselines(sub, options.baselines)->required();
  add_write(sub, options.write)->required();
}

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

void add_ab(command_line& line) {
  auto [sub, options] = line.add("ab", "Judge one build against another, by turns on one device",
                                 "--base-rev main --head build --tolerance 0.5%", ab);
  auto* base = sub.add_option("--base", options.base, "The build tree to compare with");
  sub.add_option("--base-rev", options.base_revision, "The git revision to compare with, which is built apart")
      ->excludes(base);
  sub.add_option("--head", options.head, "The build tree to judge")->required();
  add_config(sub, options.config);
  add_tests_filter(sub, options.only);
  add_axes(sub, options.axes);
  add_tolerance(sub, options.tolerance);
  sub.add_flag("--gate-advisory", options.gate_advisory, "Let advisory measurements fail too");
  add_output(sub, options.output);
}

void add_bisect(command_line& line) {
  auto [sub, options] = line.add("bisect", "Find the commit that made a test slower",
                                 "--test-dir build --good v1.0 -R Sort.Keys", bisect);
  add_build(sub, options.build)->required();
  sub.add_option("--good", options.good, "A git revision at which the test was fast")->required();
  sub.add_option("--bad", options.bad, "One at which it is slow")->capture_default_str();
  add_tests_filter(sub, options.only)->required();
  add_tolerance(sub, options.tolerance);
}

void add_audit(command_line& line) {
  auto [sub, options] = line.add("audit", "List orphans, missing devices, noisy tests and unaccepted improvements",
                                 "--test-dir build", audit);
  sub.add_option("results", options.results, "Where to look for improvements; by default the build's results");
  add_build(sub, options.build);
  add_baselines(sub, options.baselines);
}

void add_prune(command_line& line) {
  auto [sub, options] = line.add("prune", "Remove the baselines of tests that are gone, or those chosen by name",
                                 "--test-dir build", prune);
  auto* build = add_build(sub, options.build);
  add_baselines(sub, options.baselines)->excludes(build);
  add_only(sub, options.only);
  sub.add_option("--device", options.device, "Only devices whose name this regular expression matches");
}

void add_rename(command_line& line) {
  auto [sub, options] = line.add("rename", "Move baselines to a test's, suite's or target's new name, on every device",
                                 "--baselines baselines Sort.Keys Sort.FourMillionKeys", rename);
  sub.add_option("from", options.from, "Suite.Test or Suite")->required();
  sub.add_option("to", options.to, "Its new name")->required();
  add_baselines(sub, options.baselines)->required();
  sub.add_flag("--target", options.target, "The names are of a CMake target");
}

void add_show(command_line& line) {
  auto [sub, options] = line.add("show", "Print results as tables, pivoted by their axes",
                                 "build/cugate-results --only Matmul --as GB/s --format markdown", show);
  sub.add_option("results", options.paths, results_help)->required();
  add_only(sub, options.only);
  add_table(sub, options.table);
  sub.add_flag("--samples", options.samples, "Every sample, in place of their mean and deviation");
}

void add_history(command_line& line) {
  auto [sub, options] =
      line.add("history", "List the accepted steps in the baselines' git log, and their compounded drift",
               "--baselines baselines nightly/ --since v1.0 --json history.json", history);
  sub.add_option("results", options.results, "Kept results, to list beside the steps");
  add_baselines(sub, options.baselines)->required();
  sub.add_option("--since", options.since, "Start from the baselines as they were at this git revision");
  add_only(sub, options.only);
  sub.add_option("--json", options.json, "Write every series to this file, for cugate-report");
}

void add_ctest_step(command_line& line) {
  auto [sub, options] = line.add("ctest", "Run by CTest around the perf tests", "begin --test-dir build", ctest_step);
  sub.group("");
  sub.add_option("step", options.step)
      ->required()
      ->check(CLI::IsMember({"begin", "unlisted", "kernels", "benchmark", "summary"}));
  sub.add_option("executable", options.executable);
  add_build(sub, options.build)->required();
}

}  // namespace
}  // namespace cugate::cli

int main(int argc, char** argv) try {
  using namespace cugate::cli;
  unsetenv(cugate::core::axes_variable);  // only --axis may set it, or the tests would look other than they are
  command_line line;
  for (const auto add : {add_run, add_record, add_accept, add_check, add_ab, add_bisect, add_audit, add_prune,
                         add_rename, add_show, add_history, add_ctest_step}) {
    add(line);
  }
  const int status = line.run(argc, argv);
  if (!std::cout.flush()) throw std::runtime_error("cannot write the output; is the disk full?");
  return status;
} catch (const std::exception& failure) {
  for (const auto& line : cugate::core::split(cugate::core::formatted("cugate: {}", failure.what()), '\n')) {
    std::cerr << cugate::core::printable(line) << '\n';
  }
  return cugate::cli::wrong_usage;
}

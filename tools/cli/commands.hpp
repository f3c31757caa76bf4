// The tool's commands. Each returns its exit status, and throws input_error for wrong usage or unreadable input.
#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "drive/project/build_tree.hpp"
#include "drive/revisions/revision_options.hpp"
#include "drive/upkeep/baseline_writer.hpp"
#include "drive/upkeep/stored_results.hpp"
#include "io/settings/settings.hpp"
#include "support/files.hpp"
#include "support/name_filter.hpp"

namespace cugate::cli {

using namespace core;  // NOLINT(google-build-using-namespace): the tool is a front end to it

constexpr int gate_holds = 0;
constexpr int gate_fails = 1;
constexpr int wrong_usage = 2;

struct output_options {
  std::string json;
  std::string markdown;
  std::string junit;
  bool annotations = false;
};

/// A program of another harness, without a build tree.
struct benchmark_options {
  std::string name;
  std::string format;
  bool host = false;
  std::vector<std::string> command;
  std::string baselines;

  bool is_given() const { return !name.empty(); }
  /// It runs in the working directory.
  target as_target() const;
  /// The benchmark's tree, or else that build tree, brought up to date. Throws input_error if there is neither.
  build_tree tree_or(const build_options& build) const;
};

class command_line {
 public:
  explicit command_line(const char* version) {
    app_.require_subcommand(1);
    app_.set_version_flag("--version", version);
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

// Options that several commands have.
struct table_options;
constexpr const char* results_help =
    "Results folders, or files of cugate, plain samples, nvbench, Google Benchmark or pytest-benchmark";
void add_config(CLI::App& sub, std::string& config);
CLI::Option* add_build(CLI::App& sub, build_options& build);
CLI::Option* add_baselines(CLI::App& sub, std::string& folder);
void add_only(CLI::App& sub, std::string& pattern);
CLI::Option* add_tests_filter(CLI::App& sub, std::string& pattern);
void add_tolerance(CLI::App& sub, std::string& tolerance);
void add_input(CLI::App& sub, input_options& input);
void add_output(CLI::App& sub, output_options& output);
CLI::Option* add_write(CLI::App& sub, write_options& write);
/// --benchmark and --host. They need a --format.
CLI::Option* add_benchmark_name(CLI::App& sub, benchmark_options& benchmark);
CLI::Option* add_benchmark(CLI::App& sub, benchmark_options& benchmark);
/// What follows --, for the option `name`.
CLI::Option* add_command(CLI::App& sub, benchmark_options& benchmark, CLI::Option* name);
/// --build and --keep.
std::vector<CLI::Option*> add_revision_options(CLI::App& sub, revision_options& revisions);
void add_axes(CLI::App& sub, std::vector<std::string>& axes);
/// All but its --format.
void add_table(CLI::App& sub, table_options& table);

void add_run(command_line& line);
void add_record(command_line& line);
void add_accept(command_line& line);
void add_check(command_line& line);
void add_ab(command_line& line);
void add_bisect(command_line& line);
void add_audit(command_line& line);
void add_prune(command_line& line);
void add_rename(command_line& line);
void add_tolerance_command(command_line& line);
void add_show(command_line& line);
void add_history(command_line& line);
void add_ctest_step(command_line& line);
void add_reference(command_line& line);

}  // namespace cugate::cli

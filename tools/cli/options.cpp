// Options that several commands have.
#include "commands.hpp"
#include "drive/project/cmake_build.hpp"
#include "drive/sources/sources.hpp"
#include "present/pivot.hpp"
#include "show.hpp"
#include "support/text.hpp"

namespace cugate::cli {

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
  sub.add_flag("--add", write.add, "Add the runs to each entry, as from another card, and keep those it has");
  sub.add_flag("--force", write.force, "Write entries that did not change, or that would catch less, too");
  sub.add_option("--id", write.ids, "Only this measurement of one device, as a printed command names it")
      ->allow_extra_args(false);
  sub.add_flag("--new", write.only_new, "Write only entries that are missing");
  sub.add_flag("--passing", write.only_passing, "Leave alone each entry that its result fails against");
  return sub.add_option("--reason", write.reason, "Why the baseline moves; stored with each entry written");
}

target benchmark_options::as_target() const {
  return {name, format, command, fs::current_path(), baselines, !host && format != kernels_kind};
}

build_tree benchmark_options::tree_or(const build_options& build) const {
  if (!is_given() && build.folder.empty()) throw input_error("give --test-dir, or --benchmark and its command");
  if (!is_given()) return read_current_build(build);
  auto declared = as_target();
  declared.axes = build.axes;
  return bare_tree(std::move(declared));
}

CLI::Option* add_benchmark_name(CLI::App& sub, benchmark_options& benchmark) {
  auto* name =
      sub.add_option("--benchmark", benchmark.name, "Start the command that follows --, as a benchmark of this name");
  name->check([](const std::string& text) { return text.empty() ? "the name must not be empty" : ""; });
  sub.add_flag("--host", benchmark.host, "The benchmark needs no GPU")->needs(name);
  return name;
}

CLI::Option* add_benchmark(CLI::App& sub, benchmark_options& benchmark) {
  auto* name = add_benchmark_name(sub, benchmark);
  auto formats = benchmark_formats();
  auto* format =
      sub.add_option("--format", benchmark.format,
                     formatted("The benchmark's harness: {}; or kernels, for binaries", join(formats, ", ")));
  formats.emplace_back(kernels_kind);
  format->check(CLI::IsMember(formats))->needs(name);
  return name->needs(format);
}

CLI::Option* add_command(CLI::App& sub, benchmark_options& benchmark, CLI::Option* name) {
  return name->needs(sub.add_option("command", benchmark.command, "With --benchmark, what to start")->needs(name));
}

std::vector<CLI::Option*> add_revision_options(CLI::App& sub, revision_options& revisions) {
  return {sub.add_option("--build", revisions.build, "A shell command that builds a revision in its checkout"),
          sub.add_option("--keep", revisions.kept, "A file or folder of the working tree that each revision gets")
              ->allow_extra_args(false)};
}

void add_axes(CLI::App& sub, std::vector<std::string>& axes) {
  sub.add_option("-a,--axis", axes, "Other values for an axis: n=4096, n=2^20,16MiB, n=0:100:25 or n=1:1024:x2")
      ->allow_extra_args(false);
}

void add_table(CLI::App& sub, table_options& table) {
  std::vector<std::string> names;
  for (const auto& view : core::views()) names.push_back(view.first);
  sub.add_option("--as", table.as, "What the cells hold: " + join(names, ", "))->check(CLI::IsMember(core::views()));
  sub.add_option("--down", table.down, "The first axis of the rows");
  sub.add_option("--across", table.across,
                 "The axis of the columns; by default the string axis with most values, if there are several axes");
  sub.add_option("--relative-to", table.relative_to, "Show speed-ups over one value of an axis: variant=naive");
}

}  // namespace cugate::cli

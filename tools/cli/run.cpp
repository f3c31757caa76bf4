#include <algorithm>
#include <iostream>

#include "commands.hpp"
#include "drive/gate/run.hpp"
#include "drive/sources/sources.hpp"
#include "io/formats/result_file.hpp"
#include "present/case_messages.hpp"
#include "present/overview.hpp"
#include "show.hpp"
#include "support/text.hpp"

namespace cugate::cli {
namespace {

struct run_options {
  build_options build;
  benchmark_options benchmark;
  std::vector<std::string> formats;  // of the table and of the benchmark, in any order
  std::string only;
  unsigned runs = 1;
  table_options table;
  std::string json;
};

std::string table_of(const std::vector<judged>& items, const table_options& table) {
  if (table.as.empty() && table.down.empty() && table.across.empty())
    return overview_as(format_of(table), items, table.relative_to);
  std::vector<result> results;
  results.reserve(items.size());
  for (const auto& item : items) results.push_back(item.result);
  return pivoted(results, table);
}

// Only plain text has room for the notes.
void print_with_notes(const std::string& table, const std::vector<judged>& items, table_format format) {
  std::cout << table << std::flush;
  std::set<std::string> said;
  (format == table_format::text ? std::cout : std::cerr)
      << overview_notes(items) << unavailable_text(items, said) << std::flush;
}

run_options with_formats_sorted(run_options options) {
  const auto harnesses = benchmark_formats();
  const auto is_among = [](const auto& all, const std::string& one) {
    return std::count(all.begin(), all.end(), one) != 0;
  };
  auto& harness = options.benchmark.format;
  std::vector<std::string> others;
  for (const auto& format : options.formats) {
    if (format == kernels_kind) throw input_error("run takes times, and --format kernels has none; use check or ab");
    if (harness.empty() && is_among(harnesses, format)) {
      harness = format;
    } else {
      others.push_back(format);
    }
  }
  const auto wrong =
      std::find_if_not(others.begin(), others.end(), [&](auto& one) { return is_among(table_formats, one); });
  if (options.benchmark.is_given() && harness.empty()) {
    throw input_error(
        formatted("--benchmark needs --format with the harness of its command, one of {}{}", join(harnesses, ", "),
                  others.empty() ? "" : formatted("; '{}' is none", wrong != others.end() ? *wrong : others[0])));
  }
  if (!options.benchmark.is_given() && !harness.empty()) {
    throw input_error(formatted("--format {} names a harness, which needs --benchmark; a table's format is one of {}",
                                harness, join(table_formats, ", ")));
  }
  if (wrong != others.end())
    throw input_error(
        formatted("--format expected a table's format, one of {}; '{}' is none", join(table_formats, ", "), *wrong));
  if (others.size() > 1) throw input_error("--format gives the table several formats");
  if (!others.empty()) options.table.format = others.front();
  return options;
}

int run_command(const run_options& typed, const settings& given) {
  const auto options = with_formats_sorted(typed);
  if (!options.benchmark.baselines.empty()) require_folder(options.benchmark.baselines, "--baselines");
  pivot_request_of(options.table);  // refuses what it can before the time is spent
  const auto format = format_of(options.table);
  const bool shows_counters = options.table.as == "counters" || !options.json.empty();
  const auto report =
      run_tests(options.benchmark.tree_or(options.build), {options.only, options.runs, shows_counters}, given);
  const auto& items = report.results;
  const bool any_measured =
      std::any_of(items.begin(), items.end(), [](auto& item) { return !item.result.runs().empty(); });

  std::string table;
  try {
    if (!options.json.empty()) write_verdicts(options.json, report);
    if (any_measured) table = table_of(items, options.table);
  } catch (const std::exception&) {
    print_with_notes(overview_as(format, items, ""), items, format);  // so that nothing measured is lost
    throw;
  }
  print_with_notes(table, items, format);
  if (!any_measured) std::cerr << "cugate: nothing was measured\n";
  const bool any_broken = std::any_of(items.begin(), items.end(), [](auto& item) { return item.result.failure(); });
  return any_measured && !any_broken ? gate_holds : gate_fails;
}

}  // namespace

void add_run(command_line& line) {
  auto [sub, options] = line.add("run", "Measure, and print a table; it needs no baseline and never fails for speed",
                                 "--test-dir build -R Matmul --axis n=4096 --relative-to variant=naive", run_command);
  auto* build = add_build(sub, options.build);
  auto* benchmark = add_command(sub, options.benchmark, add_benchmark_name(sub, options.benchmark))->excludes(build);
  add_baselines(sub, options.benchmark.baselines)->needs(benchmark);
  add_tests_filter(sub, options.only);
  add_axes(sub, options.build.axes);
  sub.add_option("--runs", options.runs, "Processes for each test")->check(CLI::Range(1, 1000))->capture_default_str();
  add_table(sub, options.table);
  sub.add_option(
         "--format", options.formats,
         formatted("The benchmark's harness, or the tables' format ({}), or twice for both", join(table_formats, ", ")))
      ->allow_extra_args(false);
  sub.add_option("--json", options.json, "Write every verdict and result to this file");
}

}  // namespace cugate::cli

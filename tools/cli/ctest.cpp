#include <algorithm>
#include <iostream>

#include "commands.hpp"
#include "drive/ctest/steps.hpp"
#include "drive/gate/check.hpp"
#include "io/formats/googletest.hpp"
#include "present/case_messages.hpp"
#include "present/ci_outputs.hpp"
#include "present/summary.hpp"
#include "publish.hpp"
#include "support/printable.hpp"

namespace cugate::cli {
namespace {

struct ctest_options {
  build_options build;
  std::string step;
  ctest_request test;
  std::vector<double> shard_loads;
};

int test_step(const build_tree& tree, const ctest_request& asked, const settings& given) {
  const auto answers =
      run_ctest_test(tree, asked, given, [](const std::string& log) { std::cout << quoted_log(log) << std::flush; });
  if (!answers) {
    std::cout << printable("cugate: " + asked.name)
              << " already failed in this CTest run, and a retry does not overrule that\n";
    return gate_fails;
  }
  const auto report = report_on_part(all_verdicts(*answers), given);
  std::cout << (tree.target_named(asked.target).is_kernel_check() ? summary_text(report) : cases_text(*answers));
  if (const auto path = xml_report_path(given.googletest_report.value_or(""), asked.name))
    write_file(*path, junit_xml(report));
  if (!report.holds()) return gate_fails;
  return std::all_of(answers->begin(), answers->end(), shows_as_skipped) ? skip_exit_status : gate_holds;
}

int summary_step(const build_tree& tree, const std::string& run, const settings& given) {
  const auto summary = summarise_ctest_run(tree, run, given);
  if (!summary) {
    std::cout << "No perf test ran before this summary, and results of an earlier run do not count: ctest -L perf\n";
    return gate_fails;
  }
  const auto folder = tree.location.summary();
  publish(summary->report, {folder / "verdicts.json", folder / "summary.md", folder / "junit.xml", false});
  write_file(folder / "summary.txt", summary_text(summary->report));
  write_file(folder / "annotations.txt", annotations(summary->report));
  return summary->fails ? gate_fails : gate_holds;
}

int ctest_step(const ctest_options& options, const settings& given) {
  const auto tree = read_build(options.build);
  fs::current_path(tree.location.source());  // commands are shown as they are typed there
  if (options.step == "test") return test_step(tree, options.test, given);
  if (options.step == "summary") return summary_step(tree, options.test.run, given);
  if (options.step == "begin") begin_ctest_run(tree, options.test.run);
  if (options.step == "list")
    std::cout << ctest_script(list_for_ctest(tree, options.test.target, options.shard_loads, given));
  return gate_holds;
}

}  // namespace

void add_ctest_step(command_line& line) {
  auto [sub, options] = line.add("ctest", "Run by CTest for the perf tests", "begin --test-dir build", ctest_step);
  sub.group("");
  sub.add_option("step", options.step)->required()->check(CLI::IsMember({"list", "begin", "test", "summary"}));
  add_build(sub, options.build)->required();
  sub.add_option("--run", options.test.run);
  sub.add_option("--target", options.test.target);
  sub.add_option("--name", options.test.name);
  sub.add_option("--case", options.test.one_case);
  sub.add_option("--members", options.test.members);
  sub.add_option("--only", options.test.only);
  sub.add_option("--load", options.shard_loads);
}

}  // namespace cugate::cli

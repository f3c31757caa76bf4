// What CTest has the tool do, so that a plain `ctest -L perf` is a whole gate. Every perf test is one such process, and
// the user's code runs only in its children, so that code cannot choose the status that CTest sees.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/model/case_verdicts.hpp"
#include "drive/ctest/plan.hpp"

namespace cugate::core {

/// Throws input_error if the target is unbuilt, or cannot list its cases.
ctest_plan list_for_ctest(const build_tree& tree, const std::string& target, std::vector<double> shard_loads,
                          const settings& given);

/// For a child of CTest, before its first perf test.
void begin_ctest_run(const build_tree& tree, const std::string& id);

/// One of the last three chooses its cases. With none, it stands for a target that could not list them.
struct ctest_request {
  std::string run;
  std::string target;
  std::string name;
  std::string one_case;  // see case_text()
  std::string members;   // see members_text()
  std::string only;
};

/// Judges the test's cases and stores their results. Nothing if it has failed before in this run: a retry does not
/// overrule that. `show` is given what the user's program printed.
std::optional<std::vector<case_verdicts>> run_ctest_test(const build_tree& tree, const ctest_request& asked,
                                                         const settings& given,
                                                         const std::function<void(const std::string&)>& show);

struct ctest_summary {
  gate_report report;
  /// It has a failure that CTest has not already heard of from a test, so that the two cannot disagree.
  bool fails = false;
};

/// Nothing if that run has not begun in the tree.
std::optional<ctest_summary> summarise_ctest_run(const build_tree& tree, const std::string& id, const settings& given);

}  // namespace cugate::core

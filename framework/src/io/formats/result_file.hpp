// One measurement with its verdict, and the verdict JSON that lists many of them.
#pragma once

#include <string>
#include <vector>

#include "core/model/verdict.hpp"
#include "support/files.hpp"

namespace cugate::core {

class field;

/// Holds all files of one test case, and nothing else.
fs::path test_case_folder(const fs::path& results, const std::string& target, const std::string& test_case);
fs::path result_path(const fs::path& results, const result& measured);

/// Beside the result, if it leaves a trace, and otherwise empty.
std::string trace_path(const fs::path& results, const judged& item);
/// With that trace.
void write_result(const fs::path& results, const judged& item);
void write_verdicts(const fs::path& path, const gate_report& report);

/// One result, on one line and with no verdict that means anything; and back.
std::string result_line(const result& measured);
result read_result(const field& unnamed);

/// The results in either kind of file, without their verdicts, which are always worked out afresh.
std::vector<result> read_cugate_results(const field& root);

}  // namespace cugate::core

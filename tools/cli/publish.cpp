#include "publish.hpp"

#include <iostream>

#include "io/formats/perfetto_trace.hpp"
#include "io/formats/result_file.hpp"
#include "present/ci_outputs.hpp"
#include "present/summary.hpp"
#include "support/printable.hpp"
#include "support/text.hpp"

namespace cugate::cli {
namespace {

// Beside the first file that is written. With none, they stay out of the user's folders.
fs::path traces_folder(const output_options& output) {
  for (const fs::path file : {output.json, output.markdown, output.junit}) {
    if (file.empty() || (fs::exists(file) && !fs::is_regular_file(fs::symlink_status(file)))) continue;
    return fs::absolute(file).replace_extension().concat("-traces");
  }
  return cache_folder().empty() ? fs::path()
                                : cache_folder() / "cugate/traces" / fingerprint(fs::current_path().native());
}

}  // namespace

gate_report with_traces(gate_report report, const output_options& output) {
  try {
    replace_traces(traces_folder(output), report);
  } catch (const std::runtime_error& failure) {  // the verdicts matter more
    std::cerr << printable(formatted("warning: a trace could not be written: {}", failure.what())) << '\n';
  }
  return report;
}

core::settings with_tolerance(core::settings given, const std::string& tolerance) {
  if (!tolerance.empty()) given.policy.tolerance = core::parse_tolerance(tolerance);
  return given;
}

int publish(const core::gate_report& report, const output_options& output) {
  std::cout << core::summary_text(report);
  if (output.annotations) std::cout << core::annotations(report);
  std::cout.flush();
  if (!output.json.empty()) core::write_verdicts(output.json, report);
  if (!output.markdown.empty()) core::write_file(output.markdown, core::summary_markdown(report));
  if (!output.junit.empty()) core::write_file(output.junit, core::junit_xml(report));
  return report.holds() ? gate_holds : gate_fails;
}

}  // namespace cugate::cli

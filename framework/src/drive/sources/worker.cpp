#include "drive/sources/worker.hpp"

#include <algorithm>

#include "io/formats/googletest.hpp"
#include "io/formats/protocol.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

attempt understood(worker_report report, const process_result& ended, const request& asked, process_starter& start) {
  using stage = worker_report::stage;
  attempt seen{std::move(report.finished)};
  name_set in_running_suite;
  for (const auto& test : asked.cases) {
    const auto suite = test.name.substr(0, test.name.find('.'));
    if (const auto error = value_in(report.suite_errors, suite)) seen.finished[test.name].fail({*error});
    if (suite == report.running_suite) in_running_suite.insert(test.name);
  }
  if (report.reached == stage::gave_up) return seen;

  // A harness's status for a failed test says nothing new.
  const bool any_error =
      std::any_of(seen.finished.begin(), seen.finished.end(), [](auto& it) { return it.second.error; });
  const bool ended_well =
      report.reached == stage::ended && (ended.succeeded() || (any_error && ended.exit_status == 1));
  // That is the usual way to skip, and between tests it is taken as one.
  const bool skipped_by_leaving = ended.exit_status == skip_exit_status && !report.running_case;
  if (report.error) {
    seen.fault = {*report.error};
  } else if (ended_well || skipped_by_leaving) {
    for (const auto& test : asked.cases) {
      if (!report.running_suite || in_running_suite.count(test.name) != 0)
        seen.finished.try_emplace(test.name, skipped_case(test, never_started, true));
    }
  } else if (report.running_case) {
    seen.fault = start.fault_of(ended, "the test did not finish: its process");
    seen.suspects = {*report.running_case};
  } else {
    seen.fault = start.fault_of(ended, "it ended its process outside the test, as in a set-up or tear-down: it");
    seen.suspects = in_running_suite;
  }
  return seen;
}

}  // namespace

attempt run_worker(command call, const request& asked, const std::vector<std::string>& axes, process_starter& start) {
  constexpr std::size_t most_bytes = 32 << 10;
  supervisor_channel channel(start.folder(),
                             {asked.purpose, names_of(asked.cases), axes, asked.shuffle_seed, asked.kernels});
  call.variables[channel_variable] = start.folder().string();
  const auto ended = start.run(call, [&channel] {
    const auto now = channel.progress();
    return progress_mark{now.events, now.cases, now.waits_for_gpu};
  });
  auto seen = understood(channel.report(call.words.front()), ended, asked, start);
  seen.log = read_end_of(start.output(), most_bytes) +
             ended.err.substr(ended.err.size() - std::min(ended.err.size(), most_bytes));
  return seen;
}

}  // namespace cugate::core

#include <algorithm>
#include <iostream>

#include "baseline_writer.hpp"
#include "build_tree.hpp"
#include "commands.hpp"
#include "comparison/differences.hpp"
#include "formats/baseline_file.hpp"
#include "formats/inputs.hpp"
#include "progress.hpp"
#include "selection.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "workers/results_folder.hpp"
#include "workers/worker.hpp"

namespace cugate::cli {
namespace {

using core::formatted;
using results = std::vector<core::result>;

template <class Predicate>
std::vector<core::test_case> tests_with(const std::vector<core::test_case>& tests, const results& measured,
                                        Predicate holds) {
  std::set<std::string> names;
  for (const auto& item : measured) {
    if (holds(item)) names.insert(item.test_case);
  }
  std::vector<core::test_case> chosen;
  std::copy_if(tests.begin(), tests.end(), std::back_inserter(chosen),
               [&names](const core::test_case& test) { return names.count(test.name) != 0; });
  return chosen;
}

bool has_error(const core::result& measured) { return !measured.error.empty(); }

class recorder {
 public:
  recorder(const core::inventory& target, const record_options& options)
      : target_(target),
        options_(options),
        checked_in_(target.baselines),
        local_(core::local_baselines(target.results)) {}

  results measure(std::vector<core::test_case> tests) {
    core::result_set gathered;
    std::map<std::string, std::string> errors;  // by test
    progress working;
    for (unsigned run = 1; run <= options_.runs && !tests.empty(); ++run) {
      working(
          formatted("{}: run {} of {}, {}", target_.target, run, options_.runs, core::counted(tests.size(), "test")));
      // In a new order each time, so that what a neighbour leaves behind counts as spread and not as level.
      auto measured =
          core::run_in_company({{target_.executable}, tests, core::worker_task::measure, target_.source, run});
      for (const auto& item : measured) {
        if (has_error(item)) errors.emplace(item.test_case, item.error);
      }
      measured.erase(std::remove_if(measured.begin(), measured.end(), [&](const auto& it) { return !is_wanted(it); }),
                     measured.end());
      tests = tests_with(tests, measured, [](const core::result& item) {
        return !item.runs.empty() && item.limit.empty() && core::value_or(item.setup, "build") != "debug";
      });
      for (auto& item : measured) gathered.add(std::move(item));
    }
    auto all = gathered.take();
    // A test that crashed in one process has no measurement there to void those of the others.
    for (auto& item : all) {
      if (has_error(item) || errors.count(item.test_case) == 0) continue;
      item.error = errors.at(item.test_case);
      item.runs.clear();
    }
    if (target_.needs_gpu && !tests.empty()) {
      working(formatted("{}: listing kernels", target_.target));
      core::attach_diagnoses(
          all, core::run_worker({{target_.executable}, tests, core::worker_task::diagnose, target_.source}));
    }
    return all;
  }

 private:
  bool is_wanted(const core::result& measured) {
    if (!options_.local) return true;
    if (measured.runs.empty() || !measured.limit.empty() || checked_in_.knows(measured.device)) return false;
    const auto* entry = local_.suite(measured.device, measured.id).find(measured.id);
    return entry == nullptr || !core::incomparable_differences(*entry, measured).empty();
  }

  const core::inventory& target_;
  const record_options& options_;
  core::baseline_store checked_in_;
  core::baseline_store local_;
};

}  // namespace

int record(const record_options& options) {
  const name_filter wanted(options.only);
  const auto tree = read_build(options.build);
  std::map<fs::path, results> by_folder;
  bool matched = false;
  for (const auto& target : tree.targets) {
    std::vector<core::test_case> tests;
    std::copy_if(target.tests.begin(), target.tests.end(), std::back_inserter(tests),
                 [&wanted](const core::test_case& test) { return wanted(test.name); });
    matched |= !tests.empty();
    const auto folder = options.local ? core::local_baselines(tree.results) : fs::path(target.baselines);
    for (auto& item : recorder(target, options).measure(tests)) by_folder[folder].push_back(std::move(item));
  }
  if (!matched)
    throw core::input_error(formatted("no perf test in {} matches '{}'", options.build.folder, options.only));

  int status = gate_holds;
  for (const auto& [folder, measured] : by_folder) {
    std::set<std::string> devices;
    for (const auto& item : measured) {
      if (options.local && devices.insert(item.device).second) {
        std::cout << "No baseline is checked in for " << core::one_line(item.device) << ", so one is recorded in "
                  << core::display_path(folder) << ".\n";
      }
    }
    status = std::max(status, write_baselines(measured, folder, options.write, !options.only.empty()));
  }
  return status;
}

}  // namespace cugate::cli

#include "selection.hpp"

#include <algorithm>
#include <regex>
#include <set>

#include "evidence/worker.hpp"
#include "formats/inputs.hpp"
#include "settings/axis_request.hpp"
#include "statistics/summary.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugate::cli {

using core::formatted;

namespace {

core::result percentile_of(const core::result& whole, double percentile) {
  auto series = core::percentile_series(whole, percentile);
  const auto only_a_mean = [](const core::run& taken) { return taken.samples.size() == 1; };
  if (whole.is_imported() && std::any_of(whole.runs().begin(), whole.runs().end(), only_a_mean)) {
    series.state = core::skipped{"a percentile needs samples, and a file holds only their average"};
  }
  return series;
}

bool may_have_sweeps(const core::inventory& target) {
  return !target.benchmark &&
         std::any_of(target.tests.begin(), target.tests.end(), [](const auto& test) { return !test.id.axes.empty(); });
}

bool was_taken_with_axes(const core::result& measured) {
  return std::find(measured.warnings.begin(), measured.warnings.end(), core::taken_with_axes) !=
         measured.warnings.end();
}

}  // namespace

struct name_filter::compiled {
  std::regex expression;
};

name_filter::name_filter(const std::string& pattern) {
  if (pattern.empty()) return;
  try {
    pattern_ = std::make_shared<compiled>(compiled{std::regex(pattern)});
  } catch (const std::regex_error& failure) {
    throw core::input_error(formatted("'{}' is not a regular expression: {}", pattern, failure.what()));
  }
}

bool name_filter::operator()(const std::string& name) const {
  // std::regex recurses once for each character it consumes.
  constexpr std::size_t longest_name = 4096;
  return !pattern_ || std::regex_search(name.substr(0, longest_name), pattern_->expression);
}

std::vector<core::result> selected_results(const input_options& input, const core::settings& given) {
  for (const double percentile : input.percentiles) {
    if (!(percentile >= 0.1 && percentile <= 99.9)) throw core::input_error("--percentile: give 0.1 to 99.9");
  }
  const name_filter wanted(input.only);
  std::vector<core::result> chosen;
  for (auto& measured : core::read_results({input.paths.begin(), input.paths.end()}, given)) {
    const bool is_wanted = wanted(measured.name);
    if (given.policy.complete && !measured.runs().empty() && was_taken_with_axes(measured))
      measured.state = core::skipped{core::taken_with_axes, true};
    for (const double percentile : input.percentiles) {
      if (!measured.id.series.empty() || measured.runs().empty() || !measured.is_time()) break;
      auto series = percentile_of(measured, percentile);
      if (is_wanted || wanted(series.name)) chosen.push_back(std::move(series));
    }
    if (is_wanted) chosen.push_back(std::move(measured));
  }
  if (chosen.empty() && !input.only.empty()) throw core::input_error(formatted("no result matches '{}'", input.only));
  return chosen;
}

std::vector<core::test_case> tests_matching(const core::inventory& target, const name_filter& wanted) {
  std::vector<core::test_case> tests;
  std::copy_if(target.tests.begin(), target.tests.end(), std::back_inserter(tests),
               [&](const auto& test) { return wanted(test.name) || (target.benchmark && wanted(target.target)); });
  return tests;
}

void choose_tests(const std::vector<std::vector<core::inventory>*>& builds, const name_filter& wanted,
                  const std::vector<std::string>& axes, const core::settings& given) {
  core::request_axes(axes);
  std::vector<core::inventory*> targets;
  for (auto* build : builds) {
    for (auto& target : *build) targets.push_back(&target);
  }
  std::vector<core::test_case> all, selected;
  for (auto* target : targets) {
    if (!axes.empty() && may_have_sweeps(*target)) target->tests = core::inventory_of(target->executable, given).tests;
    all.insert(all.end(), target->tests.begin(), target->tests.end());
    target->tests = tests_matching(*target, wanted);
    selected.insert(selected.end(), target->tests.begin(), target->tests.end());
  }
  std::set<core::identity> chosen;
  for (const auto& test : core::choose_by_axes(selected, all, core::requested_axes())) chosen.insert(test.id);
  const auto is_left_out = [&chosen](const core::test_case& test) { return chosen.count(test.id) == 0; };
  for (auto* target : targets)
    target->tests.erase(std::remove_if(target->tests.begin(), target->tests.end(), is_left_out), target->tests.end());
}

void require_folder(const std::string& folder, const char* option) {
  if (!fs::is_directory(folder)) throw core::input_error(formatted("{}: there is no folder {}", option, folder));
}

}  // namespace cugate::cli

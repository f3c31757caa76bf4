#include "branch_diff.hpp"

#include <cmath>
#include <set>

#include "comparison/differences.hpp"
#include "formats/baseline_file.hpp"
#include "git_log.hpp"
#include "support/errors.hpp"
#include "support/git.hpp"
#include "support/text.hpp"

namespace cugate::cli {
namespace {

using core::formatted;
using lines = std::vector<std::string>;

void compare_tolerances(lines& found, const core::tolerance& before, const core::tolerance& now) {
  if (!(before == now))
    found.push_back(formatted("tolerance {} -> {}", core::tolerance_text(before), core::tolerance_text(now)));
}

std::string spread_text(const core::baseline_entry& entry) {
  const auto known = core::known_spread(entry);
  return core::percent_text(std::sqrt(known.process.value + known.card.value));
}

std::string host_text(const core::baseline_entry& entry) {
  lines times;
  for (const auto& card : entry.cards) times.push_back(card.host_us ? core::duration_text(*card.host_us) : "none");
  return core::join(times, " and ");
}

lines entry_changes(const core::baseline_entry& before, const core::baseline_entry& now) {
  auto found = core::incomparable_differences(before, now);
  const double was = core::level_us(before.cards);
  const double is = core::level_us(now.cards);
  if (was != is || before.run_count() != now.run_count()) {
    found.push_back(
        formatted("{} -> {} ({})", core::duration_text(was), core::duration_text(is), core::change_text(is / was - 1)));
  }
  if (spread_text(before) != spread_text(now))
    found.push_back(formatted("spread {} -> {}", spread_text(before), spread_text(now)));
  if (host_text(before) != host_text(now))
    found.push_back(formatted("host time {} -> {}", host_text(before), host_text(now)));
  compare_tolerances(found, before.tolerance, now.tolerance);
  for (auto& line : core::assertion_differences(before.assertion, now.assertion)) found.push_back(std::move(line));
  const auto only = [](const core::baseline_entry& entry) {
    return core::baseline_text({"", {}, "", {{entry.id, entry}}});
  };
  if (found.empty() && only(before) != only(now)) found.emplace_back("edited");
  if (before.reason != now.reason) found.push_back(formatted("reason: {}", now.reason));
  return found;
}

void compare_suites(lines& found, const std::string& file, const core::baseline_suite& before,
                    const core::baseline_suite& now) {
  const auto& device = now.device.empty() ? before.device : now.device;
  const auto report = [&](const std::string& what, const lines& changes) {
    if (!changes.empty()) found.push_back(formatted("{} on {}: {}", what, device, core::join(changes, ", ")));
  };
  lines of_suite;
  compare_tolerances(of_suite, before.tolerance, now.tolerance);
  report(formatted("the suite {}", fs::path(file).stem().string()), of_suite);
  for (const auto& [id, entry] : now.entries) {
    if (const auto* earlier = before.find(id)) {
      report(entry.name, entry_changes(*earlier, entry));
    } else {
      lines added = {formatted("added at {}", core::duration_text(core::level_us(entry.cards)))};
      compare_tolerances(added, {}, entry.tolerance);
      report(entry.name, added);
    }
  }
  for (const auto& [id, entry] : before.entries) {
    if (now.find(id) == nullptr) report(entry.name, {"removed"});
  }
}

}  // namespace

std::vector<std::string> baseline_changes(const fs::path& baselines, const std::string& against) {
  // The folder itself may be what the branch deleted.
  auto top = fs::absolute(baselines).lexically_normal();
  while (!fs::is_directory(top)) top = top.parent_path();
  const auto folder = fs::absolute(baselines).lexically_normal().lexically_relative(top).string();
  const auto revision = require_commit(top, against).commit;
  const auto listing =
      core::git(top, {"diff", "--name-only", "--relative", "--no-renames", "-z", revision, "--", folder}).value() +
      core::git(top, {"ls-files", "--others", "-z", "--", folder}).value();
  const auto names = core::split(listing, '\0');
  lines found;
  for (const auto& file : std::set<std::string>(names.begin(), names.end())) {
    if (fs::path(file).extension() != ".json") continue;
    core::baseline_suite before;
    try {
      if (const auto text = core::git(top, {"show", formatted("{}:./{}", revision, file)})) {
        before = core::parse_baseline(*text, formatted("{}:{}", against, file));
      }
    } catch (const core::input_error& failure) {  // must not block the branch that repairs it
      found.push_back(formatted("cannot be read on the target branch: {}", failure.what()));
    }
    const auto path = top / file;
    const auto now =
        fs::exists(path) ? core::parse_baseline(core::read_file(path), path.string()) : core::baseline_suite{};
    compare_suites(found, file, before, now);
  }
  return found;
}

void add_policy_changes(core::gate_report& report, const core::policy& rules) {
  auto& found = report.baseline_changes;
  if (!(rules.tolerance == core::tolerance{})) {
    found.push_back(formatted("every tolerance is overridden with {}", core::tolerance_text(rules.tolerance)));
  }
  for (const auto& item : report.results) {
    if (!item.baseline || item.result.runs.empty()) continue;
    const auto changes = core::assertion_differences(item.baseline->assertion, item.result.assertion);
    if (!changes.empty())
      found.push_back(formatted("{}, in its source: {}", item.result.name, core::join(changes, ", ")));
  }
}

}  // namespace cugate::cli

#include "present/history_text.hpp"

#include <algorithm>

#include "core/comparison/change_points.hpp"
#include "support/git.hpp"
#include "support/printable.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

std::string row(const std::string& date, const std::string& commit, const std::string& value, const std::string& change,
                const std::string& why) {
  auto text = formatted("  {:<12}{:<9}{:<11}{:<11}{}", date.substr(0, 10), short_commit(commit), value, change, why);
  return printable(text.erase(text.find_last_not_of(' ') + 1)) + '\n';
}

std::string series_text(const history_series& series, const history& past, bool with_results) {
  std::size_t breaks = 0;
  std::string rows;
  for (const auto& step : series.steps) {
    const bool is_break = !step.change && &step != &series.steps.front() && std::prev(&step)->value != 0;
    breaks += is_break ? 1 : 0;
    const auto change = step.change ? change_text(*step.change) : is_break ? "new setup" : "";
    rows += row(step.date, step.commit, value_text(series.headline, step.value), change, step.reason);
  }
  for (std::size_t i = 0; with_results && i < series.results.size(); ++i) {
    const auto& from = past.origins.at(series.results[i].origin);
    rows += row(from.date, from.commit, value_text(series.headline, series.results[i].value), "result", from.source);
  }
  auto title = formatted("{} on {}: ", series.name, series.device);
  title += series.drift()
               ? formatted("{} in {}", change_text(*series.drift()), counted(series.steps.size() - 1 - breaks, "step"))
               : "no baseline";
  if (breaks > 0) title += formatted(", not counting {} of setup", counted(breaks, "change"));
  return formatted("{}\n{}\n", printable(title), rows);
}

std::string member_text(const change_group::member& member, const history& past) {
  const auto& series = past.series.at(member.series);
  const auto& point = series.change_points.at(member.point);
  return formatted("{}  {} -> {}{}", series.name, value_text(series.headline, point.before),
                   value_text(series.headline, point.after),
                   point.change() ? formatted(" ({})", change_text(*point.change())) : "");
}

std::string range_text(const change_group& group) {
  if (group.good == group.bad) return "none: this commit was measured at both levels";
  const auto range = formatted("{}..{}", short_commit(group.good), short_commit(group.bad));
  return group.commits ? formatted("{}, {}", range, counted(*group.commits, "commit")) : range;
}

std::string group_text(const change_group& group, const history& past) {
  constexpr std::size_t most_named = 10;
  const auto line = [](const char* title, const std::string& said) {
    return said.empty() ? "" : formatted("  {:<10}{}\n", title, printable(said));
  };
  auto text =
      printable(formatted("{} stepped at {}{} on {}", counted(group.members.size(), "measurement"),
                          short_commit(group.commit), group.date.empty() ? "" : " of " + group.date.substr(0, 10),
                          past.series.at(group.members.front().series).device)) +
      '\n';
  for (std::size_t i = 0; i < std::min(group.members.size(), most_named); ++i)
    text += line(i == 0 ? "step" : "", member_text(group.members[i], past));
  if (group.members.size() > most_named) text += line("", formatted("and {} more", group.members.size() - most_named));
  text += line("commits", range_text(group));
  text += line("changed", join(group.differences, "; "));
  return text + line("bisect", group.bisect) + '\n';
}

std::string search_text(const history& past) {
  const auto too_short = past.series.size() - past.searched;
  const auto needed = formatted("{} results that name a commit", fewest_points);
  if (past.searched == 0) return formatted("No measurement has {}, so no step was looked for\n", needed);
  const auto stepped = std::count_if(past.series.begin(), past.series.end(),
                                     [](const history_series& series) { return !series.change_points.empty(); });
  return formatted("{} of {} stepped in the kept results{}\n", stepped, counted(past.searched, "measurement"),
                   too_short > 0 ? formatted("; {} more had under {}", too_short, needed) : "");
}

}  // namespace

std::string history_text(const history& past) {
  constexpr std::size_t most_results_listed = 100;
  std::size_t results = 0;
  for (const auto& series : past.series) results += series.results.size();
  const bool with_results = results <= most_results_listed || past.series.size() == 1;
  std::vector<const history_series*> listed;
  std::size_t moved = 0;
  bool has_baselines = false;
  for (const auto& series : past.series) {
    has_baselines |= !series.steps.empty();
    moved += series.steps.size() > 1 ? 1 : 0;
    if (series.steps.size() > 1 || (with_results && !series.results.empty())) listed.push_back(&series);
  }
  std::stable_sort(listed.begin(), listed.end(),
                   [](auto* a, auto* b) { return a->drift().value_or(0) > b->drift().value_or(0); });
  std::string text;
  for (const auto* series : listed) text += series_text(*series, past, with_results);
  for (const auto& group : past.groups) text += group_text(group, past);
  if (has_baselines) {
    text +=
        formatted("{} of {} moved{}{}{}\n", moved, counted(past.series.size(), "measurement"),
                  results > 0 ? " in the baselines" : "", past.since.empty() ? "" : " since ", printable(past.since));
  }
  return results > 0 ? text + search_text(past) : text;
}

}  // namespace cugate::core

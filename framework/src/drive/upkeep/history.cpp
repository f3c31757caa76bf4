#include "drive/upkeep/history.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/comparison/change_points.hpp"
#include "core/comparison/differences.hpp"
#include "drive/upkeep/kept_results.hpp"
#include "support/errors.hpp"
#include "support/git.hpp"
#include "support/name_filter.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

// The steps of one device. The cuts of each count in its series' results.
struct device_steps {
  std::vector<step_in_level> steps;
  std::vector<std::size_t> owners;  // the series of each
};

// Results of different setups do not measure the same thing, so each setup is searched by itself.
bool search_series(device_steps& found, const history& past, std::size_t index, const commit_line& line) {
  const auto& series = past.series[index];
  std::vector<std::size_t> setups;  // for each of the conditions, the first that it is comparable with
  for (const auto& met : series.conditions) {
    const auto same = std::find_if(series.conditions.begin(), series.conditions.end(),
                                   [&met](const auto& other) { return incomparable_differences(other, met).empty(); });
    setups.push_back(static_cast<std::size_t>(same - series.conditions.begin()));
  }
  std::map<std::size_t, std::vector<std::size_t>> results_by_setup;
  for (std::size_t i = 0; i < series.results.size(); ++i) {
    if (line.places[series.results[i].origin]) results_by_setup[setups[series.results[i].conditions]].push_back(i);
  }
  bool searched = false;
  for (const auto& [setup, results] : results_by_setup) {
    std::map<std::string_view, std::size_t> cards;
    std::vector<point_in_time> points;
    for (const auto i : results) {
      const auto& kept = series.results[i];
      const auto card = cards.try_emplace(past.origins[kept.origin].card, cards.size()).first->second;
      points.push_back({kept.value, line.places[kept.origin].value(), card, kept.conditions});
    }
    searched |= points.size() >= fewest_points;
    for (auto& step : find_steps(points, series.headline, prior_for(series.conditions[setup], series.headline))) {
      for (auto& at : step.cuts) at.first = results[at.first];
      found.steps.push_back(std::move(step));
      found.owners.push_back(index);
    }
  }
  return searched;
}

// Only what lasts: where runners with two drivers take turns, neither is news.
std::vector<std::string> software_changes(const history_series& series, const step_in_level& step) {
  constexpr std::size_t lasting = 5;
  const auto& results = series.results;
  const auto before = results[step.cuts.front().first - 1].conditions;
  const auto first = step.cuts.back().first;
  for (auto i = first; i < std::min(first + lasting, results.size()); ++i) {
    if (results[i].conditions == before) return {};
  }
  return explaining_differences(series.conditions[before], series.conditions[results[first].conditions]);
}

// With half of the step for a tolerance, so that a commit is slow if it is nearer to the new level.
std::string bisect_command(const change_group& group, const history_series& series, const change_point& point,
                           const std::string& project) {
  const double percent = round_to_digits(std::abs(point.change().value_or(0)) * 50, 2);
  const auto& test = series.test_case.empty() ? series.id.test : series.test_case;
  return formatted("cugate bisect --good {} --bad {} -R {} --tolerance {}%,0us {}", shell_word(group.good),
                   shell_word(group.bad), shell_word('^' + regex_literal(test) + '$'), shortest(percent), project);
}

class group_builder {
 public:
  group_builder(history& past, const commit_line& line, const fs::path& repository, const std::string& project)
      : past_(past), line_(line), repository_(repository), project_(project) {}

  void add(const device_steps& found, step_group together) {
    const auto is_worse = [&](std::size_t i) {
      const bool rose = found.steps[i].after > found.steps[i].before;
      return rose == (past_.series[found.owners[i]].headline.better == better::lower);
    };
    std::stable_sort(together.members.begin(), together.members.end(), [&](auto a, auto b) {
      return std::pair(is_worse(a), found.steps[a].clarity) > std::pair(is_worse(b), found.steps[b].clarity);
    });
    auto& group = past_.groups.emplace_back();
    for (const auto i : together.members) {
      const auto& step = found.steps[i];
      auto& points = past_.series[found.owners[i]].change_points;
      group.members.push_back({found.owners[i], points.size()});
      points.push_back({step.place().first, step.before, step.after, past_.groups.size() - 1});
    }
    group.commit = line_.commits[together.commit].commit;
    group.date = line_.commits[together.commit].date;
    group.good = line_.commits[together.good].commit;
    group.bad = line_.commits[together.bad].commit;
    group.commits = commits_between(group.good, group.bad);
    const auto clearest = together.members.front();
    const auto& series = past_.series[found.owners[clearest]];
    group.differences = software_changes(series, found.steps[clearest]);
    if (found.steps[clearest].on_other_card) group.differences.emplace_back("the card, which may be the cause");
    if (is_worse(clearest) && group.good != group.bad && !series.id.is_kernel())
      group.bisect = bisect_command(group, series, series.change_points[group.members.front().point], project_);
  }

 private:
  std::optional<std::size_t> commits_between(const std::string& good, const std::string& bad) const {
    if (!line_.is_from_git) return std::nullopt;
    const auto count = git(repository_, {"rev-list", "--count", formatted("{}..{}", good, bad), "--"});
    return count ? std::optional<std::size_t>(std::stoull(*count)) : std::nullopt;
  }

  history& past_;
  const commit_line& line_;
  const fs::path& repository_;
  const std::string& project_;
};

void add_change_points(history& past, const commit_line& line, const fs::path& repository, const std::string& project) {
  std::map<std::string, device_steps> devices;
  for (std::size_t i = 0; i < past.series.size(); ++i)
    past.searched += search_series(devices[past.series[i].device], past, i, line) ? 1 : 0;
  std::multimap<std::size_t, std::pair<const device_steps*, step_group>> by_commit;
  for (auto& [device, found] : devices) {
    for (const auto& together : group_steps(found.steps)) by_commit.insert({together.commit, {&found, together}});
  }
  group_builder groups(past, line, repository, project);
  for (const auto& [commit, item] : by_commit) groups.add(*item.first, item.second);
}

}  // namespace

history read_history(const history_request& request, const settings& given) {
  const name_filter wanted(request.only);
  const auto place = request.baselines.empty() ? place_in_git{".", ""} : find_in_git(request.baselines, request.since);
  std::optional<commit_stamp> since;
  if (!request.since.empty()) since = require_commit(place.top, request.since);
  history past{request.since, {}};
  series_map all;
  if (!request.baselines.empty()) {
    all = accepted_steps(place, since, past.warnings);
    if (!since && git(place.top, {"rev-parse", "--is-shallow-repository"}) == "true\n")
      past.warnings.insert("this clone is shallow, so earlier steps are missing; run git fetch --unshallow");
  }
  const auto line = add_kept_results(all, past, request, place.top, since, given);
  for (auto& [key, series] : all) {
    if (wanted(series.name) && !(series.steps.empty() && series.results.empty()))
      past.series.push_back(std::move(series));
  }
  if (past.series.empty()) {
    throw input_error(!request.only.empty() ? formatted("no measurement matches '{}'", request.only)
                      : request.baselines.empty()
                          ? "the results hold no measurement" + std::string(since ? " since then" : "")
                          : formatted("no baseline is committed in {}", request.baselines));
  }
  add_change_points(past, line, place.top, request.bisect_with);
  return past;
}

}  // namespace cugate::core

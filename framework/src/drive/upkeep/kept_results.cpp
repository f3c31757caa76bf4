#include "drive/upkeep/kept_results.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <set>

#include "core/comparison/differences.hpp"
#include "core/statistics/summary.hpp"
#include "io/formats/inputs.hpp"
#include "support/errors.hpp"
#include "support/name_filter.hpp"
#include "support/progress.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

// There may be ten million of these.
struct kept_run {
  std::uint32_t origin;
  std::uint32_t conditions;
  std::size_t id;  // hashed
  double value;
};

struct kept_runs {
  std::string name;
  std::string test_case;
  std::vector<description> conditions;
  std::vector<kept_run> runs;
  bool is_wanted = false;
};

// "3 files, such as a.json"
class file_tally {
 public:
  void add(const std::string& file) { files_.insert(file); }
  void warn(history& past, const char* what) const {
    if (files_.empty()) return;
    const auto others = files_.size() > 1 ? " and " + counted(files_.size() - 1, "other file") : "";
    past.warnings.insert(formatted("results in {}{} {}", *files_.begin(), others, what));
  }

 private:
  std::set<std::string> files_;
};

std::uint32_t conditions_of(const result& measured, std::vector<description>& known) {
  const auto same = std::find_if(known.rbegin(), known.rend(), [&measured](const description& met) {
    if (met.software.versions != measured.software.versions) return false;
    const bool is_equal = met.headline == measured.headline && words_of(met.setup) == words_of(measured.setup) &&
                          amounts_of(met.work) == amounts_of(measured.work);  // which is far quicker to tell
    return is_equal || incomparable_differences(met, measured).empty();
  });
  if (same != known.rend()) return static_cast<std::uint32_t>(known.rend() - same - 1);
  auto& met = known.emplace_back();
  std::tie(met.headline, met.setup, met.work, met.software) =
      std::tie(measured.headline, measured.setup, measured.work, measured.software);
  return static_cast<std::uint32_t>(known.size() - 1);
}

// night9 comes before night10.
std::vector<fs::path> files_in_order(const std::vector<std::string>& paths) {
  std::vector<fs::path> all;
  for (const auto& path : paths) {
    auto files = result_files(path);
    if (files.empty()) throw input_error(formatted("{}: there are no results in this folder", path));
    std::sort(files.begin(), files.end(), [](auto& a, auto& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
    all.insert(all.end(), files.begin(), files.end());
  }
  return all;
}

std::map<series_map::key_type, kept_runs> read_kept_runs(history& past, const history_request& request,
                                                         const settings& given) {
  const name_filter wanted(request.only);
  const auto files = files_in_order(request.results);
  std::map<series_map::key_type, kept_runs> all;
  file_tally dirty;
  file_tally busy;
  progress working;
  for (std::size_t done = 0; done < files.size(); ++done) {
    const auto source = files[done].string();
    working("reading " + source, done, files.size());
    std::map<std::pair<std::string, std::string>, std::uint32_t> origins;
    read_each_result(files[done], given, [&](const result& measured) {
      if (measured.runs().empty()) return;
      auto& kept = all[{measured.device, measured.id}];
      if (kept.name != measured.name) kept.is_wanted = wanted(kept.name = measured.name);
      if (!kept.is_wanted) return;
      kept.test_case = measured.test_case;
      if (measured.dirty) dirty.add(source);
      const auto conditions = conditions_of(measured, kept.conditions);
      for (const auto& taken : measured.runs()) {
        if (taken.busy) {
          busy.add(source);
          continue;
        }
        const auto [origin, is_new] = origins.try_emplace({measured.commit, taken.card}, past.origins.size());
        if (is_new) past.origins.push_back({source, measured.commit, taken.card});
        const auto id = std::hash<std::string>{}(taken.id);
        kept.runs.push_back({origin->second, conditions, id, taken.values.at(measured.headline)});
      }
    });
  }
  dirty.warn(past, "were measured with uncommitted changes, and count as those of their commit");
  busy.warn(past, "have runs that shared the GPU with another process, which are left out");
  return all;
}

// The place in `line` of each name that has one. A name may be a hash that is cut short, or a tag.
std::map<std::string, std::size_t> places_in_git(const std::vector<std::string>& names,
                                                 const std::vector<commit_stamp>& line, const fs::path& repository) {
  constexpr std::size_t shortest_hash = 7;
  std::map<std::string_view, std::size_t> by_hash;
  for (const auto& stamp : line) by_hash.emplace(stamp.commit, by_hash.size());
  std::map<std::string, std::size_t> places;
  for (const auto& name : names) {
    auto hash = lower_case(name);
    if (!line.empty() && (hash.size() < shortest_hash || hash.find_first_not_of("0123456789abcdef") != hash.npos))
      hash = find_commit(repository, name).value_or(commit_stamp{name, ""}).commit;
    const auto found = by_hash.lower_bound(hash);
    if (found != by_hash.end() && hash.size() >= shortest_hash && starts_with(found->first, hash))
      places[name] = found->second;
  }
  return places;
}

commit_line line_of(history& past, const fs::path& repository) {
  std::vector<std::string> names;  // in the order of the files
  std::set<std::string> seen = {""};
  for (const auto& origin : past.origins) {
    if (seen.insert(origin.commit).second) names.push_back(origin.commit);
  }
  commit_line line{names.empty() ? std::vector<commit_stamp>{} : commits_up_to_head(repository), {}};
  auto places = places_in_git(names, line.commits, repository);
  line.is_from_git = 2 * places.size() >= names.size();
  if (!line.is_from_git) {
    past.warnings.insert(formatted(
        "the history of HEAD here lacks {} of the {} that were measured, so the names of the files give their order; "
        "run this in a full clone of the branch that was measured",
        names.size() - places.size(), counted(names.size(), "commit")));
    std::vector<commit_stamp> named;
    for (const auto& name : names) {
      named.push_back(places.count(name) != 0 ? line.commits[places[name]] : commit_stamp{name, ""});
      places[name] = named.size() - 1;
    }
    line.commits = std::move(named);
  }
  file_tally nameless;
  file_tally foreign;
  for (auto& origin : past.origins) {
    const auto place = line.places.emplace_back(value_in(places, origin.commit));
    if (place) origin.date = line.commits[*place].date;
    if (!place) (origin.commit.empty() ? nameless : foreign).add(origin.source);
  }
  nameless.warn(past,
                "name no commit, so no step is looked for in them; measure in a git checkout with cugate, or give "
                "plain samples a \"commit\"");
  foreign.warn(past, "are of commits that HEAD does not descend from, so no step is looked for in them");
  return line;
}

// For each origin, a number that orders it. Those with no place follow, one for each commit, or file that names none.
std::vector<std::size_t> ranks_of(const std::vector<result_origin>& origins, const commit_line& line) {
  std::map<std::string, std::size_t> unplaced;
  std::vector<std::size_t> ranks;
  for (std::size_t i = 0; i < origins.size(); ++i) {
    const auto& name = origins[i].commit.empty() ? origins[i].source : origins[i].commit;
    ranks.push_back(line.places[i] ? *line.places[i]
                                   : line.commits.size() + unplaced.emplace(name, unplaced.size()).first->second);
  }
  return ranks;
}

// Verdicts repeat the results beside them, so a run may have been read twice.
std::vector<kept_result> medians_of(std::vector<kept_run> runs, const std::vector<std::size_t>& ranks,
                                    const std::vector<result_origin>& origins) {
  std::stable_sort(runs.begin(), runs.end(), [&](auto& a, auto& b) { return ranks[a.origin] < ranks[b.origin]; });
  std::vector<kept_result> results;
  for (auto first = runs.begin(); first != runs.end();) {
    const auto head = *first;
    const auto of_next_commit =
        std::find_if(first, runs.end(), [&](auto& it) { return ranks[it.origin] != ranks[head.origin]; });
    const auto end = std::stable_partition(first, of_next_commit, [&](auto& it) {
      return it.conditions == head.conditions && origins[it.origin].card == origins[head.origin].card;
    });
    std::set<std::pair<std::size_t, double>> distinct;
    std::vector<double> values;
    for (; first != end; ++first) {
      if (distinct.emplace(first->id, first->value).second) values.push_back(first->value);
    }
    results.push_back({head.origin, head.conditions, median(std::move(values))});
  }
  return results;
}

}  // namespace

commit_line add_kept_results(series_map& all, history& past, const history_request& request, const fs::path& repository,
                             const std::optional<commit_stamp>& since, const settings& given) {
  auto read = read_kept_runs(past, request, given);
  auto line = line_of(past, repository);
  const auto ranks = ranks_of(past.origins, line);
  const auto start = std::find_if(line.commits.begin(), line.commits.end(), [&since](const commit_stamp& stamp) {
    return !since || stamp.commit == since->commit || stamp.seconds > since->seconds;
  });
  const auto first_rank = static_cast<std::size_t>(start - line.commits.begin());
  for (auto& [key, kept] : read) {
    if (kept.runs.empty()) continue;
    const auto headline = kept.conditions.at(kept.runs.back().conditions).headline;
    auto& series =
        all.try_emplace(key, history_series{kept.name, key.second, headline, key.first, {}, {}}).first->second;
    series.test_case = kept.test_case;
    series.conditions = std::move(kept.conditions);
    for (const auto& one : medians_of(std::move(kept.runs), ranks, past.origins)) {
      if (!(series.conditions[one.conditions].headline == series.headline)) {
        past.warnings.insert(formatted("{} has results in another unit or direction, which are left out", series.name));
      } else if (ranks[one.origin] >= first_rank) {
        series.results.push_back(one);
      }
    }
  }
  return line;
}

}  // namespace cugate::core

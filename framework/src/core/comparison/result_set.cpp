#include "core/comparison/result_set.hpp"

#include <algorithm>
#include <set>

#include "core/comparison/differences.hpp"
#include "core/comparison/judge.hpp"
#include "core/comparison/reasons.hpp"
#include "core/comparison/run_ids.hpp"
#include "core/comparison/update.hpp"
#include "core/explanation/arguments.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

void drop_repeated_runs(result& pooled) {
  if (pooled.runs().size() < 2) return;
  std::vector<run> runs;
  std::map<std::pair<std::string, std::string>, std::size_t> places;
  for (auto& added : pooled.runs_to_change()) {
    const auto [place, is_new] = places.try_emplace({added.id, added.card}, runs.size());
    if (is_new) {
      runs.push_back(std::move(added));
      continue;
    }
    auto& same = runs[place->second];
    if (pooled.is_imported()) {  // one file, with its sample files and without
      if (added.samples.size() > same.samples.size()) same = std::move(added);
    } else if (same.samples != added.samples) {
      pooled.state = failed{
          formatted("{}: the run '{}' appears twice with different samples; give each process a run name of its own",
                    pooled.name, added.id)};
      return;
    }
  }
  pooled.runs_to_change() = std::move(runs);
}

std::vector<std::string> why_apart(const result& pooled, const result& added) {
  auto changes = incomparable_differences(pooled, added);
  // Nothing else tells apart the benchmarks of one name in two programs.
  if (pooled.software.program != added.software.program) {
    changes.push_back(
        formatted("both {} and {} have a benchmark of this name; give each program its own baselines folder",
                  pooled.software.program.value_or("one program"), added.software.program.value_or("another")));
  }
  if (pooled.limit != added.limit) changes.emplace_back("another limit");
  return changes;
}

void append_result(result& pooled, result added) {
  // In the variant's order: an error outweighs a skip, and a skip outweighs runs.
  if (added.state.index() > pooled.state.index()) {
    pooled = std::move(added);
    return;
  }
  if (pooled.skip() != nullptr || pooled.failure() != nullptr) return;
  if (const auto changes = why_apart(pooled, added); !changes.empty()) {
    pooled.state = failed{formatted("{}: its runs differ from each other: {}", pooled.name, join(changes, "; "))};
    return;
  }
  warn(pooled.warnings, added.warnings);
  if (pooled.missing_evidence.empty()) pooled.missing_evidence = added.missing_evidence;
  pooled.dirty |= added.dirty;
  if (!pooled.work.is_declared()) pooled.work = added.work;
  if (pooled.profile && added.profile) mark_unsteady(*pooled.profile, *added.profile);
  if (!pooled.profile) pooled.profile = std::move(added.profile);
  pooled.counters.merge(added.counters);
  for (auto& taken : added.runs_to_change()) pooled.runs_to_change().push_back(std::move(taken));
}

std::string commit_text(const result& measured) {
  if (measured.commit.empty()) return "no named commit";
  return measured.commit.substr(0, 7) + (measured.dirty ? " with uncommitted changes" : "");
}

// Pooling would set the runs of one commit aside as disturbed, or average a regression away.
std::optional<std::string> why_worse(const result& reference, result other) {
  if (reference.id.is_kernel() || why_refused(reference) || other.runs().empty()) return std::nullopt;
  other.limit.reset();
  const auto decided = judge(other, {"", {}, {{reference.id, entry_from(reference)}}}, {});
  auto all = decided.others;
  if (decided.comparison) all.insert(all.begin(), *decided.comparison);
  for (const auto& numbers : all) {
    if (!numbers.gating || numbers.within_card_noise || numbers.change <= numbers.tolerance || numbers.low <= 0)
      continue;
    return formatted(
        "{}: its runs come from more than one commit, and differ: {} {} from {} to {}; give the results of one",
        other.name, title_of(numbers.of), step_text(numbers), commit_text(reference), commit_text(other));
  }
  return std::nullopt;
}

result pool_commits(std::vector<result> commits) {
  for (auto& one : commits) drop_repeated_runs(one);
  if (commits.size() == 1) return std::move(commits.front());
  const auto& largest = *std::max_element(commits.begin(), commits.end(), [](const result& a, const result& b) {
    return a.runs().size() < b.runs().size();
  });
  std::optional<std::string> why;
  for (const auto& one : commits) {
    if (!why) why = why_worse(largest, one);
    if (!why) why = why_worse(one, largest);
  }
  auto pooled = std::move(commits.front());
  for (auto one = commits.begin() + 1; one != commits.end(); ++one) append_result(pooled, std::move(*one));
  drop_repeated_runs(pooled);
  if (pooled.runs().empty()) return pooled;
  if (why) {
    pooled.state = failed{*why};
  } else {
    warn(pooled.warnings, {{"its runs come from more than one commit"}});
  }
  return pooled;
}

}  // namespace

void pool(result& pooled, result added) {
  append_result(pooled, std::move(added));
  drop_repeated_runs(pooled);
}

void result_set::add(result added) {
  auto& commits = results_[{added.device, added.id}];
  const auto same = std::find_if(commits.rbegin(), commits.rend(), [&added](const result& one) {
    return one.commit == added.commit && one.dirty == added.dirty;
  });
  if (same == commits.rend()) {
    commits.push_back(std::move(added));
  } else {
    append_result(*same, std::move(added));
  }
}

bool result_set::is_outdated(const result& copy) const {
  const auto commits = results_.find({copy.device, copy.id});
  if (commits == results_.end()) return false;
  std::set<std::pair<std::string, double>> held;
  for (const auto& one : commits->second) {
    for (const auto& taken : one.runs())
      held.emplace(taken.card, as_stored(one.headline, taken.values.at(one.headline)));
  }
  // An error or a skip has no runs, and is outdated by any.
  if (copy.runs().empty()) return !held.empty();
  return std::any_of(copy.runs().begin(), copy.runs().end(), [&](const run& taken) {
    return held.count({taken.card, as_stored(copy.headline, taken.values.at(copy.headline))}) == 0;
  });
}

std::vector<result> result_set::take() {
  std::vector<result> all;
  all.reserve(results_.size());
  while (!results_.empty()) all.push_back(pool_commits(std::move(results_.extract(results_.begin()).mapped())));
  return all;
}

}  // namespace cugate::core

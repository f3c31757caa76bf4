#include "drive/revisions/bisection.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "drive/gate/paired.hpp"
#include "drive/project/next_commands.hpp"
#include "support/errors.hpp"
#include "support/git.hpp"
#include "support/git_log.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

constexpr std::size_t least_quick_runs = 2;

bool ran_out_of_time(const judged& item) {
  return item.result.failure() != nullptr && item.result.failure()->code == error_code::timed_out;
}

// Those that say something of the time, the worst first.
std::vector<judged> ranked_by_slowdown(std::vector<judged> items) {
  const auto says_nothing = [](const judged& item) {
    return !ran_out_of_time(item) && (!item.verdict.comparison || item.result.limit);
  };
  items.erase(std::remove_if(items.begin(), items.end(), says_nothing), items.end());
  const auto rank = [](const judged& item) {
    return std::tuple(ran_out_of_time(item), item.verdict.kind == outcome::regressed, !item.result.assertion.advisory,
                      item.verdict.comparison ? item.verdict.deciding().change : 0);
  };
  std::stable_sort(items.begin(), items.end(), [&](const auto& a, const auto& b) { return rank(a) > rank(b); });
  return items;
}

std::optional<commit_change> change_in(const judged& item, const quantity& of) {
  if (!item.verdict.comparison) return std::nullopt;
  auto all = item.verdict.others;
  all.push_back(*item.verdict.comparison);
  for (auto& numbers : all) {
    if (!(numbers.of == of)) continue;
    if (item.verdict.deciding().of == of) numbers.kind = item.verdict.kind;  // it allows for a busy card
    return commit_change{item, numbers};
  }
  return std::nullopt;
}

}  // namespace

bisection::bisection(bisect_request request, const settings& given)
    : request_(std::move(request)), given_(given), wanted_(request_.only) {
  if (request_.is_built_by_command()) {
    by_command_.emplace(request_, given);
  } else {
    by_cmake_.emplace(request_, given);
  }
  good_ = where_they_part(repository(), request_.good, request_.bad);
  bad_ = require_commit(repository(), request_.bad).commit;
  given_.policy.gate_advisory = true;  // the user has named the test
  if (good_.commit.empty()) {
    throw input_error(
        formatted("git finds no history between '{}' and '{}'; in a shallow clone, run: git fetch --unshallow",
                  request_.good, request_.bad));
  }
  if (good_.commit == bad_)
    throw input_error(formatted("--bad '{}' has no commit that --good '{}' lacks", request_.bad, request_.good));
}

std::string bisection::command_for(const std::string& good, const std::string& bad) const {
  const auto tree = request_.benchmark ? "" : " --test-dir " + shell_word(request_.tree.folder);
  const auto only = test_ ? only_test_option(*test_) : request_.only.empty() ? "" : " -R " + shell_word(request_.only);
  return request_.as_variables() +
         command_judging_as(given_,
                            formatted("bisect{} --good {} --bad {}", tree, lasting_name(good), lasting_name(bad))) +
         request_.as_options(only);
}

const built_tests& bisection::build(side where, const std::string& commit) {
  auto& [built_commit, built] = sides_[where];
  if (std::exchange(built_commit, "") != commit)
    built = by_cmake_ ? by_cmake_->build(where, commit, wanted_, targets_) : by_command_->build(where, commit, wanted_);
  if (targets_matching(built, wanted_).empty()) {
    throw input_error(formatted("{} has no perf test that matches '{}'{}", short_commit(commit),
                                test_.value_or(request_.only),
                                request_.kept.empty() ? "; if the test is newer, give its files to --keep" : ""));
  }
  built_commit = commit;
  return built;
}

std::vector<judged> bisection::measure(const std::string& fast, const std::string& commit, effort how) {
  const auto& base = build(side::base, fast);
  const pairing plan{wanted_, followed_ ? std::optional(followed_->first) : std::nullopt,
                     how == effort::quick ? least_quick_runs : confirming_runs, how == effort::explaining};
  return compare_builds(base, build(side::step, commit), given_, plan);
}

commit_change bisection::compare(const std::string& fast, const std::string& commit, effort how) {
  const auto items = measure(fast, commit, how);
  for (const auto& item : ranked_by_slowdown(items)) {
    if (ran_out_of_time(item)) return {item, std::nullopt};
    if (followed_ && !(item.result.id == followed_->first)) continue;
    if (auto found = change_in(item, followed_ ? followed_->second : item.verdict.deciding().of)) return *found;
  }
  const auto is_followed = [this](const judged& item) { return followed_ && item.result.id == followed_->first; };
  const auto item = std::find_if(items.begin(), items.end(), is_followed);
  throw input_error(formatted("{} cannot be compared: {}", short_commit(commit),
                              (item != items.end() ? *item : items.at(0)).verdict.reason));
}

void bisection::settle_cmake_settings(bisect_start& found) {
  for (const auto& [where, commit] : {std::pair(side::base, good_.commit), std::pair(side::step, bad_)}) {
    for (auto& setting : by_cmake_->disputed_at(where, commit)) {
      by_cmake_->leave_to_commits(setting.name);
      found.left_to_commits.push_back(std::move(setting));
    }
  }
  found.unexplained_settings = by_cmake_->unexplained_settings();
  targets_ = targets_matching(list_all(read_build(by_cmake_->head()), given_), wanted_);
}

bisect_start bisection::start() {
  bisect_start found;
  if (by_cmake_) settle_cmake_settings(found);
  targets_ = targets_matching(build(side::base, good_.commit), wanted_);
  const auto items = measure(good_.commit, bad_, effort::confirming);
  found.compared = ranked_by_slowdown(items);
  if (found.compared.empty()) {
    throw input_error(formatted("{} at {} cannot be compared with {}: {}", items.at(0).result.name, short_commit(bad_),
                                short_commit(good_.commit),
                                items[0].result.limit ? "it has only a limit" : items[0].verdict.reason));
  }
  const auto& worst = found.compared.front();
  if (!ran_out_of_time(worst) && worst.verdict.kind != outcome::regressed) {
    found.leaves_out_changes = request_.bad == "HEAD" && revision_at(repository()).dirty;
    return found;
  }
  found.followed = {worst, std::nullopt};
  // A program that ran out of time before it had listed its cases stands for all of them.
  if (worst.result.test_case != worst.result.id.target) {
    test_ = worst.result.test_case;
    targets_ = {worst.result.id.target};
    wanted_ = name_filter(formatted("^{}$", regex_literal(*test_)));
  }
  if (!ran_out_of_time(worst)) {
    followed_ = {worst.result.id, worst.verdict.deciding().of};
    found.followed->numbers = worst.verdict.deciding();
  }
  return found;
}

found_steps bisection::search(const commit_change& followed, const std::function<void(const tried_commit&)>& tell) {
  auto found = find_steps(
      repository(), good_.commit, bad_, followed, [this](const auto&... asked) { return compare(asked...); }, tell);
  for (auto& step : found.steps) step.alone.item.result.rerun = command_for(step.before, step.suspects.front());
  return found;
}

}  // namespace cugate::core

#include "drive/gate/paired.hpp"

#include <algorithm>
#include <random>

#include "core/comparison/judge.hpp"
#include "core/comparison/update.hpp"
#include "drive/gate/diagnosis.hpp"
#include "drive/gate/edited_lines.hpp"
#include "drive/project/kernel_targets.hpp"
#include "drive/project/printed_parameters.hpp"
#include "support/git.hpp"
#include "support/progress.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

using verdicts = std::vector<judged>;

judged one_sided(result measured, const char* which, const policy& rules) {
  measured.state = skipped{formatted("{} is only in the {} build", measured.name, which)};
  return judge_against(std::move(measured), {}, rules);
}

// If either side of a case is broken, its other results say nothing.
verdicts errors_of(const std::vector<result>& base, const std::vector<result>& head, const policy& rules) {
  verdicts errors;
  for (const auto& measured : head) {
    if (measured.failure() != nullptr) errors.push_back(judge_against(measured, {}, rules));
  }
  for (auto measured : errors.empty() ? base : std::vector<result>{}) {
    // Both sides share the load of a busy card, but not evenly enough to compare.
    const bool busy = has_runs(measured) && entry_from(measured).cards.empty();
    if (measured.failure() == nullptr && !busy) continue;
    measured.state =
        failed{"in the base build: " + (busy ? "another process was using the GPU" : measured.failure()->why)};
    errors.push_back(judge_against(std::move(measured), {}, rules));
  }
  return errors;
}

verdicts judge_pair(const std::vector<result>& base, const std::vector<result>& head, const policy& rules) {
  auto items = errors_of(base, head, rules);
  if (!items.empty()) return items;

  baseline_suite suite;
  for (const auto& measured : base) {
    if (!has_runs(measured)) continue;
    if (!measured.limit) suite.entries[measured.id] = entry_from(measured);
    const auto is_it = [&](const result& other) { return other.id == measured.id; };
    if (std::none_of(head.begin(), head.end(), is_it)) items.push_back(one_sided(measured, "base", rules));
  }
  for (const auto& measured : head) {
    const bool alone = has_runs(measured) && !measured.limit && suite.find(measured.id) == nullptr;
    items.push_back(alone ? one_sided(measured, "head", rules) : judge_against(measured, suite, rules));
  }
  return items;
}

// A case's name holds its position, so the two sides may call it differently. These go by the head's name.
using name_pairs = std::map<std::string, std::string>;

// The cases that both builds have.
class paired_runs {
 public:
  paired_runs(const listed_target& base, const listed_target& head, const settings& given)
      : rules_(given.policy),
        base_processes_(base, given, {revision_at(base.folder)}),
        head_processes_(head, given, {revision_at(head.folder)}),
        base_(base_processes_, base.cases, false),
        head_(head_processes_, head.cases, false) {}

  verdicts judge(const name_pairs::value_type& pair) const {
    return judge_pair(base_.of(pair.second).results(), head_.of(pair.first).results(), rules_);
  }

  template <class Predicate>
  name_pairs where(name_pairs pairs, Predicate holds) const {
    for (auto at = pairs.begin(); at != pairs.end();) {
      const auto so_far = judge(*at);
      at = std::any_of(so_far.begin(), so_far.end(), holds) ? std::next(at) : pairs.erase(at);
    }
    return pairs;
  }

  // Two more runs of each, as ABBA or BAAB, so that a steady drift cancels.
  void take_turns(const name_pairs& pairs) {
    const auto [of_head, of_base] = sides_of(pairs);
    const bool head_first = std::random_device()() % 2 == 0;
    for (const bool is_head : {head_first, !head_first, !head_first, head_first})
      (is_head ? head_ : base_).measure(is_head ? of_head : of_base);
  }

  void explain(const name_pairs& pairs) {
    const auto [of_head, of_base] = sides_of(pairs);
    describe_as_baselines(base_, of_base, of_base);
    const auto verdicts_of = [&](const case_result& head) { return judge(*pairs.find(head.test.name)); };
    diagnose(head_, of_head, verdicts_of);
    patch(head_, of_head, verdicts_of);
  }

 private:
  static std::pair<name_set, name_set> sides_of(const name_pairs& pairs) {
    std::pair<name_set, name_set> sides;
    for (const auto& [of_head, of_base] : pairs) {
      sides.first.insert(of_head);
      sides.second.insert(of_base);
    }
    return sides;
  }

  policy rules_;
  supervisor base_processes_;
  supervisor head_processes_;
  run_pool base_;
  run_pool head_;
};

// One target in both builds. A side that lacks it has no cases.
verdicts compare_target(listed_target base, const listed_target& head, const settings& given, const pairing& plan) {
  const auto& rules = given.policy;
  if (base.unlisted || head.unlisted) {
    const auto ending = [](const listed_target& side) {
      return side.unlisted ? side.unlisted->results() : std::vector<result>{};
    };
    const auto items = errors_of(ending(base), ending(head), rules);
    return items.empty() ? verdicts{judge_against(ending(head.unlisted ? head : base).front(), {}, rules)} : items;
  }
  std::set<identity> in_head;
  for (const auto& test : head.cases) in_head.insert(test.id);
  adopt_parameters(base.cases, in_head);
  std::multimap<identity, test_case> unmatched;
  for (const auto& test : base.cases) unmatched.emplace(test.id, test);

  verdicts items;
  name_pairs shared;
  const auto add_lone = [&](const test_case& test, const char* which) {
    items.push_back(one_sided(*skipped_case(test, "", false).ending(), which, rules));
  };
  for (const auto& test : head.cases) {
    if (const auto in_base = unmatched.extract(test.id)) {
      shared[test.name] = in_base.mapped().name;
    } else {
      add_lone(test, "head");
    }
  }
  for (const auto& item : unmatched) add_lone(item.second, "base");

  paired_runs both(base, head, given);
  progress working;
  std::size_t runs = 0, done = 0;
  for (auto pending = shared; !pending.empty();) {
    // Each of them needs at least this round, and all of those that confirm.
    const auto left = pending.size() * (std::max(runs + 2, plan.least_runs) - runs);
    working(formatted("up to run {}, {}", runs + 2, counted(pending.size(), "test")), done, done + left);
    both.take_turns(pending);
    runs += 2;
    done += pending.size() * 2;
    pending = both.where(pending, [&](const judged& item) {
      return item.verdict.comparison && (!plan.deciding || item.result.id == *plan.deciding) &&
             (runs < plan.least_runs || wants_another_run(item.verdict, runs, rules));
    });
  }
  if (plan.explains) {
    both.explain(both.where(shared, [](const judged& item) {
      return item.verdict.kind == outcome::regressed || item.verdict.kind == outcome::inconclusive;
    }));
  }
  edit_finder edits(head.folder);
  for (const auto& pair : shared) {
    for (auto& item : both.judge(pair)) edits.add_to(items.emplace_back(std::move(item)));
  }
  return items;
}

listed_target side_of(const built_tests& build, const std::string& name, const name_filter& wanted) {
  for (auto target : build) {
    if (target.as_one_case().name != name) continue;
    target.cases = cases_matching(target, wanted);
    if (!target.cases.empty()) return target;
  }
  return {};
}

// One kernel check in both builds. A side that lacks it has no cases.
verdicts compare_kernel_check(const listed_target& base, const listed_target& head, const policy& rules) {
  if (base.cases.empty() || head.cases.empty()) {
    const auto& lone = head.cases.empty() ? base : head;
    return {one_sided(*skipped_case(lone.as_one_case(), "", false).ending(), &lone == &head ? "head" : "base", rules)};
  }
  const auto checkout = checkout_of(head.folder.empty() ? fs::current_path() : head.folder);
  return compare_kernels(kernel_check_of(base), kernel_check_of(head), rules,
                         [&checkout](const fs::path& file) { return seen_from(checkout, file).string(); });
}

}  // namespace

verdicts compare_builds(const built_tests& base, const built_tests& head, settings given, const pairing& plan) {
  given.policy.evidence = evidence::interleaved;
  auto names = targets_matching(head, plan.wanted);
  names.merge(targets_matching(base, plan.wanted));
  verdicts all;
  for (const auto& name : names) {
    for (auto& item : compare_target(side_of(base, name, plan.wanted), side_of(head, name, plan.wanted), given, plan))
      all.push_back(std::move(item));
  }
  name_set checks;
  for (const auto* side : {&base, &head}) {
    for (const auto& target : *side) {
      if (plan.checks_kernels && target.is_kernel_check() && !cases_matching(target, plan.wanted).empty())
        checks.insert(target.as_one_case().name);
    }
  }
  for (const auto& name : checks) {
    for (auto& item :
         compare_kernel_check(side_of(base, name, plan.wanted), side_of(head, name, plan.wanted), given.policy))
      all.push_back(std::move(item));
  }
  return all;
}

std::set<std::string> targets_matching(const std::vector<listed_target>& targets, const name_filter& wanted,
                                       bool with_kernel_checks) {
  std::set<std::string> found;
  for (const auto& target : targets) {
    if ((with_kernel_checks || !target.is_kernel_check()) && !cases_matching(target, wanted).empty())
      found.insert(target.name);
  }
  return found;
}

std::string command_judging_as(settings given, const std::string& words) {
  const auto tolerance = std::exchange(given.policy.tolerance, {});
  return formatted("{}cugate {}{}", given.as_command_prefix(), words,
                   tolerance == core::tolerance{} ? "" : " --tolerance " + tolerance_text(tolerance));
}

}  // namespace cugate::core

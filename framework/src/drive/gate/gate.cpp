#include "drive/gate/gate.hpp"

#include <algorithm>

#include "core/comparison/judge.hpp"
#include "drive/project/kernel_targets.hpp"
#include "io/formats/result_file.hpp"
#include "support/cpu.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

// A case that was beyond its tolerance once is not let off on one run more, and one that has failed not on two.
constexpr std::size_t fewest_runs_after_doubt = 2;
constexpr std::size_t fewest_runs_after_failure = 3;
// Once this many in a row are as slow alone, the cause is in the code and not in its neighbours.
constexpr std::size_t enough_failures_alone = 10;

bool fails_on_evidence(const judged& item) { return item.verdict.fails && item.verdict.comparison; }
bool is_error(const judged& item) { return item.verdict.kind == outcome::error; }
bool passes(const judged& item) { return item.verdict.kind == outcome::pass; }

bool all_pass(const case_result& taken, const std::vector<judged>& items) {
  return std::all_of(items.begin(), items.end(), passes) && !taken.wants_counters;
}

// If such a run is in doubt, that is for the width of its interval alone.
bool is_within_tolerance(const judged& item) {
  return item.verdict.comparison && item.verdict.deciding().change < item.verdict.deciding().tolerance;
}

template <class Predicate>
bool any_item(const std::vector<judged>& items, Predicate holds) {
  return std::any_of(items.begin(), items.end(), holds);
}

// One run proves nothing, but it can agree: it lies beyond the tolerance, and nearer the failure than the baseline.
bool repeats_the_failures(const std::vector<judged>& alone, const std::vector<judged>& among_others) {
  return std::all_of(among_others.begin(), among_others.end(), [&alone](const judged& failure) {
    return !fails_on_evidence(failure) || any_item(alone, [&failure](const judged& item) {
      if (!(item.result.id == failure.result.id) || !item.verdict.comparison || item.verdict.is_proven()) return false;
      const auto& before = failure.verdict.deciding();
      const auto& now = item.verdict.deciding();
      return now.of == before.of && now.change > std::max(now.tolerance, before.change / 2);
    });
  });
}

}  // namespace

gate::gate(const build_tree& tree, const listed_target& target, const settings& given, gate_options options)
    : tree_(tree),
      target_(target),
      given_(given),
      options_(std::move(options)),
      baselines_(given, tree.location, options_.slice_cache),
      commands_(tree, given, baselines_, options_.tool),
      processes_(target, given, options_.processes) {}

std::vector<case_verdicts> gate::judge(const std::vector<test_case>& cases) {
  if (target_.is_kernel_check() && !cases.empty()) {
    const auto kernels = read_kernels();
    return {conclude(kernels, verdicts_on(kernels))};
  }
  const bool among_others = cases.size() > 1;
  run_pool first(processes_, cases, true);
  first.measure(first.names());

  std::map<std::string, std::vector<judged>> passed;  // most are, and judging them twice would show in the cost
  const auto doubtful_among = [&](const name_set& names) {
    name_set found;
    for (const auto& name : names) {
      auto items = verdicts_on(first.of(name));
      if (all_pass(first.of(name), items)) {
        passed[name] = std::move(items);
      } else if (among_others && put_off(name, items)) {
        found.insert(name);
      }
    }
    return found;
  };
  auto in_doubt = doubtful_among(first.names());
  const auto traced = trace_slight_doubts(first, in_doubt, judge_);
  for (const auto& name : traced) in_doubt.erase(name);
  std::vector<case_result> traces;
  for (const auto& name : doubtful_among(traced)) {
    in_doubt.insert(name);
    traces.push_back(first.of(name));
  }
  std::vector<test_case> standing, doubtful;
  for (const auto& test : cases) {
    if (passed.count(test.name) == 0) (in_doubt.count(test.name) != 0 ? doubtful : standing).push_back(test);
  }
  ended_cases ended;
  settle(first, names_of(standing), 1, ended);
  if (among_others) try_failures_alone(standing, ended);
  settle_afresh(doubtful, traces, ended);
  for (const auto& test : doubtful) ended.at(test.name).seconds += first.of(test.name).seconds;

  std::vector<case_verdicts> answers;
  answers.reserve(cases.size());
  for (const auto& test : cases) {
    const auto found = passed.find(test.name);
    answers.push_back(found != passed.end() ? conclude(first.of(test.name), std::move(found->second))
                                            : conclude(ended.at(test.name), verdicts_on(ended.at(test.name))));
  }
  return answers;
}

std::vector<case_verdicts> gate::judge_afresh(const std::vector<test_case>& cases) {
  ended_cases ended;
  settle_afresh(cases, {}, ended);
  std::vector<case_verdicts> answers;
  answers.reserve(cases.size());
  for (const auto& test : cases) answers.push_back(conclude(ended.at(test.name), verdicts_on(ended.at(test.name))));
  return answers;
}

std::optional<case_verdicts> gate::judge_own_run(case_result taken, bool among_others) {
  const auto test = taken.test;
  processes_.stamp(taken, test);
  auto items = verdicts_on(taken);
  if (all_pass(taken, items)) return conclude(taken, std::move(items));
  if (among_others && put_off(test.name, items)) return std::nullopt;
  run_pool pool(processes_, {test}, false);
  pool.add(std::move(taken));
  ended_cases ended;
  settle(pool, {test.name}, 1, ended);
  return conclude(ended.at(test.name), verdicts_on(ended.at(test.name)));
}

std::vector<judged> gate::verdicts_on(const case_result& so_far) {
  std::vector<judged> items;
  items.reserve(so_far.measurements.size());
  for (const auto& one : so_far.measurements) items.push_back(baselines_.judge(target_.baselines, one));
  return items;
}

// Whether a run among other cases is too weak for its verdicts to stand, so that the case must be measured afresh. One
// with no baseline is a start for one, and one that is left open cannot fail by it.
bool gate::put_off(const std::string& name, const std::vector<judged>& items) {
  const bool is_doubtful = any_item(items, [this](const judged& item) {
    const auto& decided = item.verdict;
    if (!decided.comparison || passes(item) || decided.is_left_open()) return false;
    return decided.gating || wants_another_run(decided, 1, baselines_.rules());
  });
  if (!is_doubtful || any_item(items, is_error)) return false;
  if (!std::all_of(items.begin(), items.end(), is_within_tolerance)) were_beyond_tolerance_.insert(name);
  return true;
}

void gate::settle(run_pool& pool, const name_set& cases, std::size_t fewest_runs, ended_cases& ended) {
  confirm(pool, cases, fewest_runs, judge_, baselines_.rules());
  for (const auto& name : cases) {
    const double earlier = ended[name].seconds;
    (ended[name] = pool.of(name)).seconds += earlier;
  }
}

void gate::settle_afresh(const std::vector<test_case>& cases, const std::vector<case_result>& traces,
                         ended_cases& ended) {
  run_pool afresh(processes_, cases, true);
  afresh.measure(afresh.names());
  for (const auto& traced : traces) afresh.add_diagnosis(traced);
  name_set open;
  bool are_all_slight = true;
  for (const auto& name : afresh.names()) {
    const bool is_slight = were_beyond_tolerance_.count(name) == 0;
    are_all_slight &= is_slight;
    if (is_slight && all_pass(afresh.of(name), verdicts_on(afresh.of(name)))) {
      ended[name] = afresh.of(name);
    } else {
      open.insert(name);
    }
  }
  settle(afresh, open, are_all_slight ? 1 : fewest_runs_after_doubt, ended);
  if (cases.size() > 1) try_failures_alone(cases, ended);
}

// The smallest changes come first, since a neighbour explains those most easily.
void gate::try_failures_alone(const std::vector<test_case>& cases, ended_cases& ended) {
  std::multimap<double, std::pair<test_case, std::vector<judged>>> failures;
  for (const auto& test : cases) {
    const auto items = verdicts_on(ended.at(test.name));
    if (any_item(items, fails_on_evidence) && !any_item(items, is_error))
      failures.emplace(worst_change(items), std::pair(test, items));
  }
  std::size_t in_a_row = 0;
  for (auto at = failures.begin(); at != failures.end() && in_a_row < enough_failures_alone; ++at) {
    const auto& [test, among_others] = at->second;
    run_pool alone(processes_, {test}, false);
    alone.measure({test.name});
    if (repeats_the_failures(verdicts_on(alone.of(test.name)), among_others)) {
      ended.at(test.name).seconds += alone.of(test.name).seconds;
    } else {
      settle(alone, {test.name}, fewest_runs_after_failure, ended);
    }
    in_a_row = any_item(verdicts_on(ended.at(test.name)), fails_on_evidence) ? in_a_row + 1 : 0;
  }
}

case_verdicts gate::conclude(const case_result& ended, std::vector<judged> items) {
  if (!ended.error && !target_.is_kernel_check()) add_missing(items, ended);
  if (auto ending = items.empty() ? ended.ending() : std::nullopt) {
    ending->commit = options_.processes.measured.commit;
    ending->dirty = options_.processes.measured.dirty;
    items.push_back(judge_against(std::move(*ending), {}, baselines_.rules()));
  }
  const auto rerun = commands_.rerun(target_, ended.test.name, options_.ctest_name);
  for (auto& item : items) {
    item.result.seconds = ended.seconds;
    item.result.rerun = rerun;
    item.trace = trace_path(tree_.location.results(), item);
    commands_.offer_baseline(item, target_);
    edits_.add_to(item);
  }
  return {ended.test.name, std::move(items), ended.skip.has_value()};
}

// A verdict for each baseline of the case that it did not measure.
void gate::add_missing(std::vector<judged>& items, const case_result& ended) try {
  const auto why_missing = [&](const baseline_entry& entry) -> std::optional<std::string> {
    if (any_item(items, [&entry](const judged& item) { return item.result.id == entry.id; })) return std::nullopt;
    if (ended.skip) return "it has a baseline, but its test was skipped: " + ended.skip->why;
    return "it has a baseline, but its test no longer measures it; remove that with cugate prune --only";
  };
  for (const auto& device : {given_.device_class(cpu_model()), ended.gpu}) {
    if (device.empty()) continue;
    // Only its own entries, or the cost of a suite would grow with the square of its cases.
    const auto& suite = baselines_.suite_for(target_.baselines, device, ended.test.id);
    baseline_suite own{suite.device, suite.by_hand, {}};
    for (auto at = suite.entries.lower_bound({"", ended.test.id.test, ended.test.id.axes, "", ""});
         at != suite.entries.end() && at->first.test == ended.test.id.test && at->first.axes == ended.test.id.axes;
         ++at) {
      if (at->first.target == target_.name && why_missing(at->second)) own.entries.insert(*at);
    }
    for (auto& item : judge_missing(own, baselines_.rules(), why_missing)) {
      item.result.test_case = ended.test.name;
      item.result.file = ended.source.file;
      item.result.line = static_cast<int>(ended.source.line);
      items.push_back(std::move(item));
    }
  }
} catch (const input_error& failure) {
  const auto says_so = [](const judged& item) {
    return item.result.failure() != nullptr && item.result.failure()->code == error_code::unreadable_baseline;
  };
  if (any_item(items, says_so)) return;
  auto broken = failed_case(ended.test, {failure.what(), error_code::unreadable_baseline});
  broken.source = ended.source;
  items.push_back(judge_against(*broken.ending(), {}, baselines_.rules()));
}

case_result gate::read_kernels() const {
  case_result read{target_.as_one_case(), kernels_of(tree_, target_, !baselines_.rules().strict, true)};
  for (auto& kernel : read.measurements) {
    kernel.commit = options_.processes.measured.commit;
    kernel.dirty = options_.processes.measured.dirty;
  }
  return read;
}

}  // namespace cugate::core

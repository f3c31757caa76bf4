#include "drive/gate/recorder.hpp"

#include <algorithm>
#include <utility>

#include "core/comparison/differences.hpp"
#include "core/comparison/judge.hpp"
#include "core/comparison/noise.hpp"
#include "core/comparison/update.hpp"
#include "drive/gate/diagnosis.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

constexpr std::size_t fewest_runs_to_leave_alone = 3;

// One batch is finished before the next starts, so that an interruption loses little. Each is long enough for the start
// of its processes not to matter. Another harness's program does not tell its start from its tests, and may take ten
// seconds to import PyTorch.
std::vector<name_set> batches_of(const run_pool& pool, const target& owner) {
  const double seconds_for_a_run = owner.kind == googletest_kind ? 5 : 60;
  std::vector<name_set> batches;
  double seconds = seconds_for_a_run;
  for (const auto& name : pool.names()) {
    if (seconds >= seconds_for_a_run) {
      batches.emplace_back();
      seconds = 0;
    }
    batches.back().insert(name);
    seconds += pool.of(name).seconds;
  }
  return batches;
}

}  // namespace

baseline_recorder::baseline_recorder(const listed_target& target, const build_location& tree,
                                     const record_request& asked, const settings& given, listener tell)
    : target_(target),
      options_(asked),
      given_(given),
      checked_in_(target.baselines),
      local_(tree.local_baselines()),
      tell_(std::move(tell)) {}

std::vector<result> baseline_recorder::measure(const std::vector<test_case>& cases, supervisor_options how) {
  how.on_progress = [this](std::size_t finished) { report(finished); };
  supervisor processes(target_, given_, std::move(how));
  run_pool pool(processes, cases, true);
  name_set finished;
  try {
    state_ = formatted("run 1 of {}, {}", options_.runs, counted(cases.size(), "test"));
    pool.measure(pool.names());
    runs_over_ = cases.size();
    for (auto& batch : batches_of(pool, target_)) {
      finish(pool, batch);
      finished.merge(batch);
    }
  } catch (const interrupted&) {
    // What is finished is still good.
  }
  auto results = pool.results(finished);
  results.erase(std::remove_if(results.begin(), results.end(), [this](const result& one) { return !is_wanted(one); }),
                results.end());
  return results;
}

void baseline_recorder::finish(run_pool& pool, const name_set& batch) {
  const auto before = runs_over_ - batch.size();
  auto pending = batch;
  auto to_diagnose = batch;
  for (std::size_t runs = 1; !pending.empty(); ++runs) {
    const auto wanting =
        pool.where(pending, any_measurement([&](const result& so_far) { return wants_run(so_far, runs); }));
    for (const auto& name : pending) {
      if (runs < options_.runs && wanting.count(name) == 0) to_diagnose.erase(name);
    }
    pending = wanting;
    runs_over_ = before + batch.size() * options_.runs -
                 pending.size() * (options_.runs - std::min<std::size_t>(runs, options_.runs));
    if (!pending.empty())
      state_ = formatted("run {} of {}, {}", runs + 1, std::max<std::size_t>(runs + 1, options_.runs),
                         counted(pending.size(), "test"));
    report(0);
    pool.measure(pending);
  }
  state_ = "counting work";
  to_diagnose = pool.where(to_diagnose, any_measurement([this](const result& one) { return can_be_recorded(one); }));
  describe_as_baselines(pool, to_diagnose, pool.names());
}

void baseline_recorder::report(std::size_t more_runs) {
  const auto runs = std::max(runs_told_, runs_over_ + more_runs);
  tell_(formatted("{}: {}", target_.name, state_), runs - std::exchange(runs_told_, runs));
}

// A run that was disturbed is taken again, up to a third as many in all.
bool baseline_recorder::wants_run(const result& so_far, std::size_t runs) {
  if (!can_be_recorded(so_far)) return false;
  if (runs < options_.runs) return runs < fewest_runs_to_leave_alone || !is_known_unchanged(so_far);
  if (runs >= options_.runs + options_.runs / 3 || why_refused(so_far) || so_far.assertion.advisory) return false;
  const auto entry = entry_from(so_far);
  return entry.run_count() - level_in(entry).set_aside() < options_.runs;
}

// Only such a measurement stops early. Its entry stays as it is, so no baseline is ever made of fewer runs.
bool baseline_recorder::is_known_unchanged(const result& so_far) {
  const bool may_stop = target_.group != grouping::test && !options_.runs_are_given && !options_.local &&
                        !options_.write.add && !options_.write.force;
  if (!may_stop) return false;
  const auto& suite = checked_in_.suite(so_far.device, so_far.id);
  const auto* entry = suite.find(so_far.id);
  if (entry == nullptr) return false;
  const auto decided = judge(so_far, suite, given_.policy);
  if (decided.kind != outcome::pass || -decided.comparison->low > decided.comparison->tolerance) return false;
  baseline_suite copy{suite.device, suite.by_hand, {{so_far.id, *entry}}};
  const update_request request{given_.policy, "", "", false, false, true};
  return apply_result(copy, so_far, request).kind == update_kind::unchanged;
}

bool baseline_recorder::can_be_recorded(const result& measured) {
  return !measured.runs().empty() && !measured.limit && !measured.setup.debug_build && is_wanted(measured);
}

bool baseline_recorder::is_wanted(const result& measured) {
  if (!options_.local) return true;
  if (measured.runs().empty() || measured.limit || checked_in_.knows(measured.device)) return false;
  const auto* entry = local_.suite(measured.device, measured.id).find(measured.id);
  return entry == nullptr || !incomparable_differences(*entry, measured).empty();
}

}  // namespace cugate::core

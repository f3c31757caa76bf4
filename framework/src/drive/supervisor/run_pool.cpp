#include "drive/supervisor/run_pool.hpp"

#include <algorithm>
#include <utility>

#include "core/comparison/result_set.hpp"
#include "core/explanation/arguments.hpp"
#include "core/explanation/patching.hpp"
#include "core/model/route.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

constexpr const char* not_again = "it could not be measured again in a fresh process: ";

bool is_gpu_time(const result& measured) { return has_runs(measured) && measured.is_on_gpu() && measured.is_time(); }

// An autotuner may choose otherwise in each process.
void warn_of_other_choices(result& earlier, const result& later) {
  for (const auto& [what, now] : later.software.versions) {
    const auto before = value_in(earlier.software.versions, what).value_or(now);
    if (before != now)
      warn(earlier.warnings, {{formatted("its processes differ in the {}: {}, and {}", what, before, now)}});
  }
}

// Only a process that has watched a graph being made can tell that one of its kernels reaches into the host's memory.
void add_unseen_transfers(result& measured, const result& diagnosed) {
  if (!has_runs(measured) || !has_runs(diagnosed)) return;
  for (const auto& way : all_routes()) {
    for (const auto kind :
         {quantity_kind::bus_reference, quantity_kind::transfer_time, quantity_kind::transfer_bytes}) {
      const auto value = value_in(diagnosed.runs().front().values, {kind, way.name()});
      if (!value || way.by != crossing::mapped) continue;
      for (auto& taken : measured.runs_to_change()) taken.values.try_emplace({kind, way.name()}, *value);
    }
  }
}

void attach(result& measured, const case_result& diagnosed) {
  if (diagnosed.error && is_gpu_time(measured) && (measured.profile || measured.missing_evidence.empty())) {
    const auto what = measured.profile ? "hardware counts" : "the kernels of " + measured.id.target;
    measured.missing_evidence = {formatted("{} are unavailable: {}", what, diagnosed.error->why)};
  }
  for (const auto& found : diagnosed.measurements) {
    // Another harness's program shows one call for all of a case's measurements.
    const bool is_its = found.id == measured.id || (found.id == diagnosed.test.id && is_gpu_time(measured));
    if (!is_its || diagnosed.error) continue;
    if (measured.missing_evidence.empty()) measured.missing_evidence = found.missing_evidence;
    if (found.profile) {
      const auto timed = std::exchange(measured.profile, found.profile);
      if (timed) mark_unsteady(*measured.profile, *timed);
    }
    add_unseen_transfers(measured, found);
    warn_of_other_choices(measured, found);
    measured.counters.insert(found.counters.begin(), found.counters.end());
    warn(measured.warnings, found.warnings);
  }
}

void attach_accesses(result& measured, const case_result& patched) {
  auto& missing = measured.missing_evidence;
  if (patched.error) return missing.push_back("patched loads and stores are unavailable: " + patched.error->why);
  for (const auto& found : patched.measurements) {
    if (!(found.id == measured.id)) continue;
    missing.insert(missing.end(), found.missing_evidence.begin(), found.missing_evidence.end());
    if (found.profile) add_accesses(*measured.profile, *found.profile);
  }
}

}  // namespace

run_pool::run_pool(supervisor& processes, const std::vector<test_case>& cases, bool shuffled)
    : processes_(&processes), shuffled_(shuffled) {
  for (const auto& test : cases) cases_[test.name].test = test;
}

name_set run_pool::names() const {
  name_set all;
  for (const auto& item : cases_) all.insert(all.end(), item.first);
  return all;
}

std::vector<result> run_pool::results(const name_set& names) const {
  std::vector<result> all;
  for (const auto& name : names) {
    for (auto& one : of(name).results()) all.push_back(std::move(one));
  }
  std::stable_sort(all.begin(), all.end(), [](const result& a, const result& b) { return a.id < b.id; });
  return all;
}

std::vector<test_case> run_pool::cases_named(const name_set& names) const {
  std::vector<test_case> cases;
  cases.reserve(names.size());
  for (const auto& name : names) cases.push_back(of(name).test);
  return cases;
}

void run_pool::add(case_result taken) {
  auto& so_far = cases_.at(taken.test.name);
  if (started_.insert(taken.test.name).second) {
    so_far = std::move(taken);
    return;
  }
  so_far.seconds += taken.seconds;
  if (taken.error) return so_far.fail({not_again + taken.error->why, taken.error->code});
  for (auto& earlier : so_far.measurements) {
    if (!has_runs(earlier)) continue;
    const auto same = std::find_if(taken.measurements.begin(), taken.measurements.end(), [&](const result& one) {
      return one.id == earlier.id && one.device == earlier.device && one.skip() == nullptr;
    });
    if (same != taken.measurements.end()) {
      warn_of_other_choices(earlier, *same);
      pool(earlier, std::move(*same));
    } else {
      earlier.state = failed{formatted("{}there the test did not take this measurement", not_again)};
    }
  }
}

void run_pool::measure(const name_set& names) {
  const auto seed = shuffled_ && !started_.empty() ? std::optional(processes_->next_seed()) : std::nullopt;
  for (auto& taken : processes_->run({cases_named(names), purpose::measure, seed})) add(std::move(taken));
}

void run_pool::diagnose(const name_set& names, purpose aim) {
  const auto worth_it =
      where(names, [](const case_result& one) { return one.wants_counters || any_measurement(is_gpu_time)(one); });
  for (const auto& diagnosed : processes_->run({cases_named(worth_it), aim})) add_diagnosis(diagnosed);
}

void run_pool::add_diagnosis(const case_result& diagnosed) {
  for (auto& measured : cases_.at(diagnosed.test.name).measurements) attach(measured, diagnosed);
}

void run_pool::patch(const name_set& names, const name_set& symbols) {
  if (!processes_->can_patch() || symbols.empty()) return;
  request asked{cases_named(names), purpose::patch};
  asked.kernels = {symbols.begin(), symbols.end()};
  for (const auto& patched : processes_->run(asked)) {
    for (auto& measured : cases_.at(patched.test.name).measurements) {
      if (is_gpu_time(measured) && measured.profile) attach_accesses(measured, patched);
    }
  }
}

}  // namespace cugate::core

#include "drive/supervisor/run_pool.hpp"

#include <algorithm>
#include <utility>

#include "core/comparison/result_set.hpp"
#include "core/explanation/arguments.hpp"
#include "core/explanation/patching.hpp"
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
    warn_of_other_choices(measured, found);
    measured.counters.insert(found.counters.begin(), found.counters.end());
    warn(measured.warnings, found.warnings);
  }
}

bool can_be_patched(const result& measured) {
  return is_gpu_time(measured) && measured.profile && !kernels_to_patch(nullptr, *measured.profile).empty();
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

void run_pool::measure(const name_set& names, bool checks_load) {
  const auto seed = shuffled_ ? std::optional(processes_->next_seed()) : std::nullopt;
  for (auto& taken : processes_->run({cases_named(names), purpose::measure, seed, checks_load})) add(std::move(taken));
}

void run_pool::diagnose(const name_set& names, purpose aim) {
  const auto worth_it =
      where(names, [](const case_result& one) { return one.wants_counters || any_measurement(is_gpu_time)(one); });
  for (const auto& diagnosed : processes_->run({cases_named(worth_it), aim})) {
    for (auto& measured : cases_.at(diagnosed.test.name).measurements) attach(measured, diagnosed);
  }
}

void run_pool::patch(const name_set& names, const name_set& symbols) {
  if (!processes_->can_patch() || symbols.empty()) return;
  request asked{cases_named(where(names, any_measurement(can_be_patched))), purpose::patch};
  asked.kernels = {symbols.begin(), symbols.end()};
  for (const auto& patched : processes_->run(asked)) {
    for (auto& measured : cases_.at(patched.test.name).measurements) {
      if (can_be_patched(measured)) attach_accesses(measured, patched);
    }
  }
}

name_set run_pool::few_of_each_test(const name_set& among, std::size_t most) const {
  std::map<std::string, std::map<identity, std::string>> tests;
  for (const auto& name : among) tests[of(name).test.id.test].emplace(of(name).test.id, name);
  name_set chosen;
  for (const auto& [test, cases] : tests) {
    std::size_t at = 0;
    for (const auto& item : cases) {
      if (++at * most % cases.size() < most) chosen.insert(item.second);
    }
  }
  return chosen;
}

name_set run_pool::heavy_kernels(const name_set& names) const {
  name_set symbols;
  for (const auto& name : names) {
    for (const auto& measured : of(name).measurements) {
      if (can_be_patched(measured)) symbols.merge(kernels_to_patch(nullptr, *measured.profile));
    }
  }
  return symbols;
}

}  // namespace cugate::core

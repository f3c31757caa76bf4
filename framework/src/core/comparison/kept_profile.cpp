#include "core/comparison/kept_profile.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "core/comparison/noise.hpp"
#include "core/explanation/kernel_match.hpp"
#include "core/explanation/work.hpp"

namespace cugate::core {
namespace {

// A kernel's whole line takes up to 1,300 bytes, a brief one 100 and its classes 250, a cost 150 and the runs of a
// quantity 130 for each card.
constexpr std::size_t most_whole_kernels = 32;
constexpr std::size_t fewest_whole_kernels = 6;
constexpr std::size_t most_kernel_entries = 300;
constexpr std::size_t most_costs = 32;
constexpr std::size_t most_callers = 16;

std::size_t whole_kernels_among(std::size_t entries) {
  if (entries <= most_whole_kernels) return most_whole_kernels;
  return std::max((most_kernel_entries - std::min(entries, most_kernel_entries)) / 12, fewest_whole_kernels);
}

bool is_transfer(const cost& spent) { return spent.kind == part_kind::copy || spent.kind == part_kind::memset; }

// The shortest kernels lose their ranges first.
void merge_kernel_entries(std::vector<kernel_profile>& kernels) {
  std::map<std::string, std::vector<const kernel_profile*>> by_name;
  std::map<std::string, double> times;
  for (const auto& kernel : kernels) {
    by_name[kernel.name].push_back(&kernel);
    times[kernel.name] += kernel.time_us;
  }
  std::set<std::pair<double, std::string>> by_time;
  for (const auto& [name, us] : times) by_time.emplace(us, name);
  auto count = kernels.size();
  for (const auto& item : by_time) {
    if (count <= most_kernel_entries) by_name.erase(item.second);
    if (count > most_kernel_entries) count -= by_name.at(item.second).size() - 1;
  }
  std::vector<kernel_profile> kept;
  for (const auto& kernel : kernels) {
    const auto merging = by_name.find(kernel.name);
    if (merging == by_name.end()) {
      kept.push_back(kernel);
    } else if (merging->second.front() == &kernel) {
      kept.push_back(*sum_of_entries(merging->second));
    }
  }
  kernels = std::move(kept);
}

kernel_profile in_brief(const kernel_profile& whole) {
  kernel_profile brief{whole.name,  whole.launches,  whole.time_us,      whole.grid,
                       whole.block, whole.registers, whole.shared_bytes, whole.local_bytes};
  brief.code = whole.code;
  brief.range = whole.range;
  brief.classes = whole.classes;
  brief.is_brief = true;
  return brief;
}

void shorten_kernels(std::vector<kernel_profile>& kernels) {
  if (kernels.size() > most_kernel_entries) merge_kernel_entries(kernels);
  if (kernels.size() <= most_whole_kernels) return;
  const auto is_brief = [](const kernel_profile& kernel) { return kernel.is_brief; };
  if (std::any_of(kernels.begin(), kernels.end(), is_brief)) return;
  const auto ranked = longest_first(kernels);
  for (auto i = whole_kernels_among(kernels.size()); i < ranked.size(); ++i) *ranked[i] = in_brief(*ranked[i]);
}

// What is made in the most ranges loses them first, and then the shortest functions lose their names.
void shorten_costs(std::vector<cost>& costs) {
  if (static_cast<std::size_t>(std::count_if(costs.begin(), costs.end(), is_transfer)) > most_costs) {
    for (auto& spent : costs) spent.range = is_transfer(spent) ? "" : spent.range;
    costs = merged(costs);
  }
  while (costs.size() > most_costs) {
    std::map<std::pair<part_kind, std::string>, std::size_t> ranges;
    for (const auto& spent : costs)
      ranges[{spent.kind, spent.name}] += spent.range.empty() || is_transfer(spent) ? 0 : 1;
    const auto most =
        *std::max_element(ranges.begin(), ranges.end(), [](auto& a, auto& b) { return a.second < b.second; });
    if (most.second <= 1) break;
    for (auto& spent : costs) {
      if (std::pair(spent.kind, spent.name) == most.first) spent.range.clear();
    }
    costs = merged(costs);
  }
  std::size_t functions = 0;
  for (auto* spent : longest_first(costs)) {
    if (spent->kind != part_kind::host_code || spent->name.empty() || ++functions <= most_costs / 2) continue;
    *spent = {part_kind::host_code, "", "", 0, spent->time_us, spent->idle_us};
  }
  costs = merged(costs);
}

// They serve only to tell a new synchronisation, allocation or copy from the old ones.
void shorten_callers(std::vector<caller>& callers) {
  for (const bool keeps_ranges : {true, false}) {
    std::map<std::tuple<std::string, std::string, std::string, std::string>, std::int64_t> calls;
    for (const auto& site : callers) {
      if (!site.of.empty() && site.of != "launches")
        calls[{site.of, keeps_ranges ? site.range : "", site.name, site.function}] += site.calls;
    }
    callers.clear();
    for (const auto& [site, count] : calls)
      callers.push_back({std::get<0>(site), std::get<3>(site), "", 0, count, std::get<1>(site), std::get<2>(site)});
    if (callers.size() <= most_callers) return;
  }
  callers.resize(most_callers);
}

void drop_runs_of_short_parts(baseline_entry& entry) {
  for (const auto kind : {quantity_kind::kernel_time, quantity_kind::range_time}) {
    std::set<std::pair<double, quantity>> by_time;
    for (const auto& card : entry.cards) {
      for (const auto& item : card.values) {
        if (item.first.kind == kind) by_time.emplace(*median_of(entry.cards, item.first), item.first);
      }
    }
    const bool is_wanted = kind == quantity_kind::kernel_time || entry.assertion.each_range;
    const auto kept = is_wanted ? whole_kernels_among(entry.profile->kernels.size()) : 0;
    for (; by_time.size() > kept; by_time.erase(by_time.begin())) {
      for (auto& card : entry.cards) card.values.erase(by_time.begin()->second);
    }
  }
}

}  // namespace

void shorten_long_step(baseline_entry& entry) {
  if (!entry.profile) return;
  auto& seen = *entry.profile;
  shorten_kernels(seen.kernels);
  if (seen.costs) shorten_costs(*seen.costs);
  shorten_callers(seen.callers);
  seen.spans.clear();
  drop_runs_of_short_parts(entry);
}

void keep_what_has_not_changed(profile& fresh, const profile& old) {
  // Between cards, and by the timer's ticks.
  constexpr double noise_share = 0.015;
  constexpr double launch_noise_us = 0.05;
  std::map<std::string, const kernel_profile*> by_title;
  for (const auto& kernel : old.kernels) by_title[kernel.title()] = &kernel;
  const auto is_brief = [](const kernel_profile& kernel) { return kernel.is_brief; };
  if (std::none_of(fresh.kernels.begin(), fresh.kernels.end(), is_brief)) return;
  for (auto& kernel : fresh.kernels) {
    const auto* was = value_in(by_title, kernel.title()).value_or(nullptr);
    if (was == nullptr || was->code != kernel.code || (was->is_brief && !kernel.is_brief)) continue;
    const double noise_us = noise_share * was->time_us + launch_noise_us * static_cast<double>(was->launches);
    const auto work = compare_work(*was, kernel);
    if (std::abs(kernel.time_us - was->time_us) <= noise_us &&
        (work == work_change::same || work == work_change::unknown))
      kernel = kernel.is_brief ? in_brief(*was) : *was;
  }
}

std::map<quantity, double> times_in_profile(const baseline_entry& entry) {
  std::map<quantity, double> times;
  if (!entry.profile || !entry.profile->costs) return times;
  const auto& seen = *entry.profile;
  const auto add_to_ranges = [&times](std::string range, double us) {
    for (; !range.empty(); range = parent_of(range)) times[{quantity_kind::range_time, range}] += us;
  };
  // Where ranges were merged, their sums are short.
  double transfers = 0;
  bool has_transfers_in_ranges = false;
  for (const auto& spent : *seen.costs) {
    transfers += is_transfer(spent) ? spent.calls : 0;
    has_transfers_in_ranges |= is_transfer(spent) && !spent.range.empty();
  }
  const bool has_all_ranges =
      seen.kernels.size() < 2 * most_kernel_entries / 3 && (has_transfers_in_ranges || transfers <= most_costs);
  for (const auto& kernel : seen.kernels) {
    times[{quantity_kind::kernel_time, kernel.name}] += kernel.time_us;
    if (has_all_ranges) add_to_ranges(kernel.range, kernel.time_us);
  }
  for (const auto& spent : *seen.costs) {
    if (has_all_ranges && is_transfer(spent)) add_to_ranges(spent.range, spent.time_us);
  }
  return times;
}

}  // namespace cugate::core

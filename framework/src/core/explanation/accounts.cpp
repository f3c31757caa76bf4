#include "core/explanation/accounts.hpp"

#include <algorithm>
#include <cmath>

#include "core/explanation/call_costs.hpp"
#include "core/explanation/figures.hpp"
#include "core/explanation/range_match.hpp"
#include "core/model/description.hpp"

namespace cugate::core {
namespace {

using account = std::vector<account_entry>;

struct account_side {
  double account_row::*us;
  cost account_entry::*traced;
  double quantity_change::*measured;
};
constexpr account_side earlier_side{&account_row::before_us, &account_entry::before, &quantity_change::before};
constexpr account_side later_side{&account_row::now_us, &account_entry::now, &quantity_change::now};

// What both sides know if one is from a file without costs.
std::vector<cost> rough_costs(const compared_calls& both, const profile& seen, const account_side& side) {
  std::vector<cost> costs;
  const auto calls = [&seen](const char* kind) { return value_in(seen.calls, kind).value_or(0); };
  if (both.before.timeline && both.now.timeline) {
    const auto& spent = *seen.timeline;
    costs.push_back(
        {part_kind::copy, "", "copies", calls("copies"), spent.copy_us, 0, spent.copy_bytes, spent.pageable_bytes});
    costs.push_back({part_kind::memset, "", "memsets", calls("memsets"), spent.memset_us, 0, spent.memset_bytes});
  }
  if (const auto& us = both.change.host_code_us)
    costs.push_back({part_kind::host_code, "", "", 0, *us.*side.measured, *us.*side.measured});
  if (const auto& us = both.change.driver_us)
    costs.push_back({part_kind::driver_call, "", "calls of CUDA", 0, *us.*side.measured, *us.*side.measured});
  return costs;
}

double host_code_us(const std::vector<cost>& costs, bool named) {
  double us = 0;
  for (const auto& spent : costs)
    us += spent.kind == part_kind::host_code && spent.name.empty() != named ? spent.time_us : 0;
  return us;
}

// A profile is of one process, and host code differs by a tenth between processes. All the runs know its level better.
void scale_host_code(std::vector<cost>& costs, double typical_us) {
  const double factor = typical_us / (host_code_us(costs, true) + host_code_us(costs, false));
  if (!(factor > 1 / 1.5 && factor < 1.5))
    return;  // they are not of the same code, as when a stopwatch leaves some out
  for (auto& spent : costs) {
    if (spent.kind != part_kind::host_code) continue;
    spent.time_us *= factor;
    spent.idle_us *= factor;
  }
}

// One for each range and name. Functions can be compared only if both sides were sampled, or one had little to sample.
std::vector<cost> comparable(std::vector<cost> costs, bool keeps_functions) {
  for (auto& spent : costs) {
    spent.callee.clear();
    if (spent.kind == part_kind::host_code && (!keeps_functions || spent.name.empty())) spent.name = host_code_name;
    if (spent.kind == part_kind::page_faults) spent.name = page_faults_name;
    if (spent.kind == part_kind::gap) spent.name = gaps_name;
  }
  return merged(costs);
}

cost sum_of_costs(const std::vector<const cost*>& costs) {
  cost sum;
  for (const auto* spent : costs) sum = merged(sum, *spent);
  return sum;
}

account cost_entries(const compared_calls& both) {
  const bool has_costs = both.before.costs && both.now.costs;
  auto before = has_costs ? *both.before.costs : rough_costs(both, both.before, earlier_side);
  auto now = has_costs ? *both.now.costs : rough_costs(both, both.now, later_side);
  if (const auto& typical = both.change.host_code_us) {
    scale_host_code(before, typical->before);
    scale_host_code(now, typical->now);
  }
  const bool keeps_functions = host_code_us(before, true) > 0
                                   ? host_code_us(now, true) > 0
                                   : host_code_us(before, false) < host_code_us(now, true) / 4;
  before = comparable(std::move(before), keeps_functions);
  now = comparable(std::move(now), keeps_functions);

  std::map<std::pair<part_kind, std::string>, range_group<cost>> by_name;
  for (const auto& spent : before) by_name[{spent.kind, spent.name}].before.push_back(&spent);
  for (const auto& spent : now) by_name[{spent.kind, spent.name}].now.push_back(&spent);
  account entries;
  for (const auto& [key, all] : by_name) {
    for (const auto& group : group_by_range(all, &cost::calls)) {
      const auto earlier = sum_of_costs(group.before);
      const auto later = sum_of_costs(group.now);
      const auto& range = (group.now.empty() ? earlier : later).range;
      entries.push_back({{key.first, range, key.second, earlier.time_us, later.time_us}, {}, earlier, later});
    }
  }
  return entries;
}

// A kernel's time includes its wait for pages, which has a row of its own.
void take_out_page_faults(account& kernels, const profile& seen, const account_side& side) {
  for (const auto& spent : seen.costs.value()) {
    if (spent.kind != part_kind::page_faults) continue;
    account_entry* nearest = nullptr;
    for (auto& entry : kernels) {
      if (entry.name == spent.name && is_within(spent.range, entry.range) &&
          (nearest == nullptr || entry.range.size() > nearest->range.size()))
        nearest = &entry;
    }
    if (nearest != nullptr) nearest->*side.us -= std::min(nearest->*side.us, spent.time_us);
  }
}

account kernel_entries(const compared_calls& both) {
  account entries;
  for (auto& pair : match_kernels(both.before, both.now)) {
    const auto& kernel = pair.now ? *pair.now : *pair.before;
    entries.push_back({{part_kind::kernel, kernel.range, kernel.name, pair.before ? pair.before->time_us : 0,
                        pair.now ? pair.now->time_us : 0},
                       pair});
  }
  if (both.before.costs && both.now.costs) {
    take_out_page_faults(entries, both.before, earlier_side);
    take_out_page_faults(entries, both.now, later_side);
  }
  return entries;
}

double sum_of_rows(const account& entries, const account_side& side) {
  double us = 0;
  for (const auto& entry : entries) us += entry.*side.us;
  return us;
}

// Tracing adds about as much to each call of the driver and to each gap, and nothing to host code. So an excess comes
// off those first, equally for each, and only then off all rows alike.
void shrink_to(account& entries, const account_side& side, double budget_us) {
  if (sum_of_rows(entries, side) <= budget_us) return;
  double calls = 0;
  for (const auto& entry : entries) calls += entry.kind == part_kind::driver_call ? (entry.*side.traced).calls : 0;
  const auto less = [&](const account_entry& entry, double each_us) {
    if (entry.kind == part_kind::host_code) return entry.*side.us;
    return std::max(
        0.0, entry.*side.us - each_us * std::max(1.0, entry.name == runtime_name ? calls : (entry.*side.traced).calls));
  };
  double low_us = 0;
  double high_us = sum_of_rows(entries, side);
  for (int halving = 0; halving < 50; ++halving) {
    const double each_us = (low_us + high_us) / 2;
    double left_us = 0;
    for (const auto& entry : entries) left_us += less(entry, each_us);
    (left_us > budget_us ? low_us : high_us) = each_us;
  }
  for (auto& entry : entries) entry.*side.us = less(entry, high_us);
  if (const double left_us = sum_of_rows(entries, side); left_us > budget_us) {
    for (auto& entry : entries) entry.*side.us *= budget_us / left_us;
  }
}

// Makes the rows add up, and leaves out those that hold nothing.
account balanced(account entries, const account_row& rest, const std::optional<quantity_change>& total_us) {
  auto own = std::find_if(entries.begin(), entries.end(), [&rest](const account_entry& entry) {
    return entry.name == rest.name && entry.kind == rest.kind && entry.range.empty();
  });
  if (own == entries.end()) own = entries.insert(own, {rest});
  for (const auto& side : {earlier_side, later_side}) {
    if (total_us) *own.*side.us += *total_us.*side.measured - sum_of_rows(entries, side);
  }
  for (auto& entry : entries) {
    for (auto* us : {&entry.before_us, &entry.now_us}) *us = std::abs(*us) < 1e-6 ? 0 : *us;
  }
  const auto is_empty = [](const account_entry& entry) { return entry.before_us == 0 && entry.now_us == 0; };
  entries.erase(std::remove_if(entries.begin(), entries.end(), is_empty), entries.end());
  return entries;
}

}  // namespace

bool compared_calls::makes_more(const std::string& kind) const {
  return before.calls.count(kind) != 0 && value_in(now.calls, kind) > before.calls.at(kind);
}

std::string compared_calls::calls_text(const std::string& kind) const {
  return amounts_text(value_in(before.calls, kind).value_or(0), value_in(now.calls, kind).value_or(0));
}

account account_of_call(const compared_calls& both) {
  auto entries = kernel_entries(both);
  account outside;
  for (auto& entry : cost_entries(both)) (entry.is_on_device() ? entries : outside).push_back(std::move(entry));
  if (both.before.timeline && both.now.timeline)
    entries.push_back(
        {{part_kind::overlap, "", "overlap", -both.before.timeline->overlap_us, -both.now.timeline->overlap_us}});
  const auto& call = both.change.call_us;
  for (const auto& [side, waits] :
       {std::pair(earlier_side, both.change.waited_for_host), std::pair(later_side, both.change.waits_for_host)}) {
    for (auto& entry : outside) {
      if (entry.kind != part_kind::gap) entry.*side.us = waits ? (entry.*side.traced).idle_us : 0;
    }
    if (call) shrink_to(outside, side, std::max(0.0, *call.*side.measured - sum_of_rows(entries, side)));
  }
  entries.insert(entries.end(), outside.begin(), outside.end());
  return balanced(std::move(entries), {part_kind::gap, "", gaps_name}, call);
}

account account_of_host(const compared_calls& both) {
  auto entries = cost_entries(both);
  const auto is_elsewhere = [](const account_entry& entry) { return entry.kind < part_kind::driver_call; };
  entries.erase(std::remove_if(entries.begin(), entries.end(), is_elsewhere), entries.end());
  const auto& host = both.change.host_us;
  for (const auto& side : {earlier_side, later_side}) shrink_to(entries, side, host.value().*side.measured);
  const char* rest = entries.empty() ? "the host" : "the rest of the host's time";
  return balanced(std::move(entries), {part_kind::gap, "", rest}, host);
}

double busy_us(const profile& seen) {
  double us = seen.timeline ? seen.timeline->copy_us + seen.timeline->memset_us - seen.timeline->overlap_us : 0;
  for (const auto& kernel : seen.kernels) us += kernel.time_us;
  return us;
}

}  // namespace cugate::core

#include "core/explanation/suspects.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/explanation/callers.hpp"
#include "core/explanation/figures.hpp"
#include "core/explanation/kernel_causes.hpp"
#include "core/explanation/kernel_names.hpp"
#include "core/explanation/part_causes.hpp"
#include "core/explanation/ranges.hpp"
#include "core/explanation/work.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

using account_rows = std::vector<account_entry*>;
// By kind and name. Kernels that are new or gone have no name.
using row_groups = std::map<std::pair<part_kind, std::string>, account_rows>;

// Kernels move by 0.75% between cards, and the shortest by a few ticks of the timer.
constexpr double noise_share = 0.01;
constexpr double noise_us = 0.2;
// What the host's parts move by between hosts.
constexpr double host_noise_share = 0.15;

bool has_grown(double before_us, double now_us) {
  return now_us - before_us > std::max(noise_share * std::abs(before_us), noise_us);
}

double growth_of(const account_rows& rows) {
  double us = 0;
  for (const auto* row : rows) us += row->growth_us();
  return us;
}

suspect suspect_of(std::string title, account_rows rows) {
  std::stable_sort(rows.begin(), rows.end(), [](auto* a, auto* b) { return a->growth_us() > b->growth_us(); });
  suspect found{std::move(title), 0, 0, std::move(rows)};
  for (const auto* row : found.rows) {
    found.before_us += row->before_us;
    found.now_us += row->now_us;
  }
  return found;
}

// Without those that grew far less than the one that grew most, both in time and in proportion.
account_rows grown_rows(account_rows rows) {
  const auto& most =
      **std::max_element(rows.begin(), rows.end(), [](auto* a, auto* b) { return a->growth_us() < b->growth_us(); });
  const auto is_minor = [most_us = most.growth_us(),
                         most_share = most.growth_us() / most.now_us](const account_entry* row) {
    return row->growth_us() < most_us / 5 && row->growth_us() <= most_share / 2 * std::abs(row->now_us);
  };
  rows.erase(std::remove_if(rows.begin(), rows.end(), is_minor), rows.end());
  return rows;
}

std::string title_within(const account_rows& rows, const std::string& name) {
  std::set<std::string> exact;
  std::vector<std::string> ranges;  // a long series is one
  for (const auto* row : rows) exact.insert(row->range);
  for (const auto* row : rows) {
    const auto is_alike = [&](const std::string& range) {
      return exact.size() > 3 ? without_numbers(range) == without_numbers(row->range) : range == row->range;
    };
    const auto alike = std::find_if(ranges.begin(), ranges.end(), is_alike);
    if (alike != ranges.end()) *alike = pattern_of(*alike, row->range);
    if (alike == ranges.end()) ranges.push_back(row->range);
  }
  if (ranges.size() == 1) return path_of(ranges.front(), name);
  // What they all begin with is said once.
  auto outer = ranges.front();
  for (const auto& range : ranges) outer = common_range(outer, range);
  for (auto& range : ranges)
    range =
        range == outer ? "no further range" : range.substr(outer.empty() ? 0 : outer.size() + range_separator.size());
  return formatted("{}, within {}", path_of(outer, name), list_text(ranges));
}

suspect kernel_suspect(const account_rows& rows, const compared_calls& both) {
  auto found = suspect_of("", rows);
  const auto& before = *found.rows.front()->kernels.before;
  const auto& now = *found.rows.front()->kernels.now;
  found.title = title_within(found.rows, now.name);
  found.causes = kernel_causes(before, now);
  if (now.launches > before.launches && !found.causes.empty())
    found.causes.front() = with_callers(found.causes.front(), both, now.name, now.range);
  if (base_name(before.name) == base_name(now.name)) return found;
  found.title += formatted(" (was {})", before.name);
  if (found.causes.empty() && compare_work(before, now) != work_change::same) {
    found.causes.push_back(
        {"other_kernels", now.name, formatted("other kernels run: gone is {}; new is {}", before.name, now.name)});
  }
  return found;
}

// Its name lists theirs.
kernel_profile sum_of_side(const account_rows& rows, std::shared_ptr<const kernel_profile> kernel_pair::*side) {
  kernel_profile sum;
  double unread_us = 0;
  std::vector<std::string> names;
  for (const auto* row : rows) {
    const auto& kernel = row->kernels.*side;
    if (!kernel) continue;
    if (std::count(names.begin(), names.end(), kernel->name) == 0) names.push_back(kernel->name);
    sum.launches += kernel->launches;
    sum.time_us += kernel->time_us;
    for (const auto& [of, total] : kernel->counts) sum.counts[of] += total;
    // A kernel whose code was not read may hold anything, unless it is too short to matter.
    if (kernel->classes.empty()) unread_us += kernel->time_us;
    for (const auto& [of, total] : kernel->classes) sum.classes[of] += total;
    sum.threads += kernel->threads;
  }
  if (unread_us > sum.time_us / 10) sum.classes.clear();
  sum.name = list_text(names);
  return sum;
}

// Of the kernels that are new or gone.
suspect replaced_suspect(const account_rows& rows, const compared_calls& both) {
  auto found = suspect_of("", rows);
  const auto before = sum_of_side(found.rows, &kernel_pair::before);
  const auto now = sum_of_side(found.rows, &kernel_pair::now);
  const auto& longest = *found.rows.front();
  if (before.name.empty()) {
    found.title = title_within(found.rows, now.name);
    const auto text =
        formatted("{}{}, taking {}", now.launches == 1 ? "a new launch" : formatted("{} new launches", now.launches),
                  now.name == longest.name ? "" : " of " + now.name, duration_text(now.time_us));
    found.causes = {with_callers({"new_kernels", longest.name, text}, both, longest.name, longest.range)};
    return found;
  }
  auto range = longest.range;
  for (const auto* row : rows) range = common_range(range, row->range);
  found.title = path_of(range, "the kernels that were replaced");
  found.causes = arithmetic_causes(before, now);
  for (auto& one : found.causes) one.kernel = longest.name;
  const cause other{"other_kernels", longest.name,
                    formatted("other kernels run: gone are {}; new are {}", before.name, now.name)};
  found.causes.push_back(with_callers(other, both, longest.name, longest.range));
  return found;
}

// Work that no longer overlaps takes the same time piece by piece, and longer in all.
std::optional<suspect> overlap_suspect(account_entry& overlap, const compared_calls& both) {
  suspect serial{"the device's busy time", busy_us(both.before), busy_us(both.now), {&overlap}};
  if (overlap.now_us < 0.7 * overlap.before_us || overlap.growth_us() < 0.5 * serial.growth_us()) return std::nullopt;
  serial.causes.push_back({"lost_overlap", "",
                           formatted("less runs side by side: the time saved by overlap went {}",
                                     times_text(-overlap.before_us, -overlap.now_us))});
  return serial;
}

suspect part_suspect(const account_rows& rows, const compared_calls& both, bool is_of_call) {
  auto found = suspect_of("", rows);
  auto sum = *found.rows.front();
  for (auto row = found.rows.begin() + 1; row != found.rows.end(); ++row) {
    sum.range = common_range(sum.range, (*row)->range);
    sum.before = merged(sum.before, (*row)->before);
    sum.now = merged(sum.now, (*row)->now);
  }
  sum.before_us = found.before_us;
  sum.now_us = found.now_us;
  const bool is_function = sum.kind == part_kind::host_code && sum.name != host_code_name;
  found.title = title_within(found.rows, is_function ? formatted("{} in {}", host_code_name, sum.name) : sum.name);
  if (sum.kind > part_kind::gap && is_of_call) found.title += ", while the device is idle";
  found.causes = part_causes(sum, both);
  return found;
}

std::optional<suspect> suspect_among(const account_rows& rows, const compared_calls& both, bool is_of_call) {
  auto& first = *rows.front();
  if (first.kind == part_kind::overlap) return overlap_suspect(first, both);
  if (first.kind != part_kind::kernel) return part_suspect(grown_rows(rows), both, is_of_call);
  return first.kernels.before && first.kernels.now ? kernel_suspect(grown_rows(rows), both)
                                                   : replaced_suspect(rows, both);
}

// Of what kernels have grown by, the share that is not the time of those that are gone.
double share_not_taken_over(const row_groups& groups) {
  double grown_us = 0, gone_us = 0;
  for (const auto& [key, rows] : groups) {
    if (key.first != part_kind::kernel) continue;
    if (key.second.empty()) {
      gone_us = std::max(-growth_of(rows), 0.0);
    } else {
      grown_us += std::max(growth_of(rows), 0.0);
    }
  }
  return grown_us > gone_us ? 1 - gone_us / grown_us : 0;
}

}  // namespace

std::vector<suspect> suspects_in(std::vector<account_entry>& account, const compared_calls& both) {
  const auto& change = both.change;
  row_groups groups;
  account_rows outside;
  for (auto& row : account) {
    if (!row.is_on_device()) outside.push_back(&row);
    if ((!change.kernel.empty() && row.name != change.kernel) || !is_within(row.range, change.range)) continue;
    const bool is_replaced = row.kind == part_kind::kernel && !(row.kernels.before && row.kernels.now);
    groups[{row.kind, is_replaced ? "" : row.name}].push_back(&row);
  }
  const double own_share = share_not_taken_over(groups);
  std::vector<suspect> suspects;
  for (const auto& [key, rows] : groups) {
    // Time that only moved between ranges, between the host's parts, or out of kernels that are gone, has not grown.
    const bool is_on_device = rows.front()->is_on_device();
    double net_us = is_on_device ? growth_of(rows) : std::min(growth_of(rows), growth_of(outside));
    if (key.first == part_kind::kernel && !key.second.empty()) net_us *= own_share;
    if (net_us <= noise_us || (change.is_device_alone && !is_on_device)) continue;
    auto found = suspect_among(rows, both, outside.size() < account.size());
    if (!found || !has_grown(found->before_us, found->now_us)) continue;
    // A long kernel's drift must not outrank a short one's mistake.
    const double drift_us = (is_on_device ? 2 * noise_share : host_noise_share) * std::abs(found->before_us);
    found->weight = std::min(found->growth_us(), 1.25 * net_us) - (found->causes.empty() ? drift_us : 0);
    suspects.push_back(std::move(*found));
  }
  std::stable_sort(suspects.begin(), suspects.end(),
                   [](const suspect& a, const suspect& b) { return a.weight > b.weight; });
  return suspects;
}

}  // namespace cugate::core

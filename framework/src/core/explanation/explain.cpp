#include "core/explanation/explain.hpp"

#include <algorithm>
#include <cmath>

#include "core/explanation/figures.hpp"
#include "core/explanation/kernel_causes.hpp"
#include "core/explanation/part_causes.hpp"
#include "core/explanation/ranges.hpp"
#include "core/explanation/suspects.hpp"
#include "core/explanation/work.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

constexpr std::size_t most_parts = 3;
// Of the largest part's growth.
constexpr double notable_share = 0.2;
// Of the whole change: what the parts that are named should hold, and what those with a cause must.
constexpr double telling_share = 0.6;
constexpr double least_explained_share = 0.25;

bool regressed(const std::optional<quantity_change>& quantity) { return quantity && quantity->regressed; }

cause nothing_found(const compared_calls& both) {
  const bool counted = has_counts(both.before) && has_counts(both.now);
  const auto work = compare_work(both.before, both.now);
  if (work == work_change::same && counted) {
    return {"same_work", "",
            "the machine code, launches, calls and counts are the same: look at the card, its clock, the driver, the "
            "input's values or the host"};
  }
  std::string text = "cause not found";
  if (work == work_change::same) text += "; the machine code, launches and calls are the same";
  if (!counted)
    text += has_counts(both.now) ? "; the baseline has no hardware counts, which recording again would add"
                                 : "; there are no hardware counts to tell more";
  return {"not_found", "", text};
}

std::string share_text(double growth_us, double whole_us) {
  if (whole_us <= 0) return "";
  if (growth_us > 1.25 * whole_us) return ", partly made up elsewhere";
  return growth_us > 0.9 * whole_us ? ", all of the change"
                                    : formatted(", {} of the change", percent_text(growth_us / whole_us));
}

std::string where_text(const suspect& one, double whole_us) {
  return formatted("{}: {}{}", one.title, times_text(one.before_us, one.now_us), share_text(one.growth_us(), whole_us));
}

// For a change that is spread over many parts: the innermost range that holds most of it, or else the kind of part.
std::optional<suspect> holder_of(const std::vector<account_entry>& account, double whole_us) {
  constexpr std::array kinds = {"",        "all kernels",   "all copies",        "all memsets",  "page faults",
                                "overlap", "all idle gaps", "all calls of CUDA", "all host code"};
  std::map<std::string, suspect> ranges;
  std::map<std::string, suspect> of_kinds;
  for (const auto& row : account) {
    const auto add_to = [&row](std::map<std::string, suspect>& sums, const std::string& key, const std::string& title) {
      auto& sum = sums.try_emplace(key, suspect{title}).first->second;
      sum.title = pattern_of(sum.title, title);
      sum.before_us += row.before_us;
      sum.now_us += row.now_us;
    };
    const char* kind = kinds.at(static_cast<std::size_t>(row.kind));
    add_to(of_kinds, kind, kind);
    for (auto range = row.range; !range.empty(); range = parent_of(range)) {
      add_to(ranges, range, range);
      if (const auto plain = without_numbers(range); plain != range) add_to(ranges, plain, range);
    }
  }
  for (const auto* sums : {&ranges, &of_kinds}) {
    const suspect* smallest = nullptr;
    for (const auto& [title, sum] : *sums) {
      if (sum.growth_us() > 0.8 * whole_us && (smallest == nullptr || sum.now_us <= smallest->now_us)) smallest = &sum;
    }
    if (smallest != nullptr) return *smallest;
  }
  return std::nullopt;
}

void add_unless_said(std::vector<cause>& causes, const std::vector<cause>& more) {
  for (const auto& one : more) {
    const auto is_it = [&one](const cause& other) { return other.text == one.text && other.kernel == one.kernel; };
    if (std::none_of(causes.begin(), causes.end(), is_it)) causes.push_back(one);
  }
}

cause no_cause_in(const suspect& first, const compared_calls& both) {
  const auto& [before, now] = first.rows.front()->kernels;
  const auto changed = before && now ? unexplained_change(*before, *now) : std::nullopt;
  return changed ? *changed : nothing_found(both);
}

explanation explain_account(std::vector<account_entry> account, const compared_calls& both) {
  const auto& change = both.change;
  double whole_us = 0;
  for (const auto& row : account) {
    const bool counts = (row.is_on_device() || !change.is_device_alone) && is_within(row.range, change.range);
    if (counts && (change.kernel.empty() || row.name == change.kernel)) whole_us += row.growth_us();
  }
  const auto suspects = suspects_in(account, both);
  // Among many kernels that a slower card has slowed alike, a few small ones have always changed.
  double explained_us = 0;
  for (const auto& one : suspects) explained_us += one.causes.empty() ? 0 : one.growth_us();
  const bool causes_count =
      explained_us >= least_explained_share * std::min(whole_us, busy_us(both.now) - busy_us(both.before));

  explanation found;
  double named_us = 0;
  for (const auto& one : suspects) {
    if (found.where.size() == most_parts ||
        (!found.where.empty() && one.weight < notable_share * std::abs(suspects.front().weight)))
      break;
    found.where.push_back(where_text(one, change.kernel.empty() ? whole_us : 0));
    named_us += one.growth_us();
    for (auto* row : one.rows) row->guilty = true;
    if (causes_count) add_unless_said(found.causes, one.causes);
  }
  if (found.causes.empty() && !suspects.empty()) found.causes.push_back(no_cause_in(suspects.front(), both));
  if (whole_us > 0 && named_us < telling_share * whole_us) {
    if (const auto holder = holder_of(account, whole_us))
      found.where.insert(found.where.begin(), where_text(*holder, whole_us));
  }
  found.account.assign(account.begin(), account.end());
  return found;
}

// The host's time includes the device's where the body waits for it.
bool is_about_host(const compared_calls& both) {
  const auto& host = both.change.host_us;
  if (!host || both.change.is_device_alone) return false;
  const double device_growth_us = busy_us(both.now) - busy_us(both.before);
  if (!both.change.bound_by_launches)
    return host->regressed && !regressed(both.change.call_us) &&
           (device_growth_us < host->growth() / 2 || !added_calls(both).empty());
  return (host->regressed || !regressed(both.change.call_us)) && host->growth() > std::max(0.0, device_growth_us);
}

explanation explain_time(const compared_calls& both) {
  auto found = explain_account(is_about_host(both) ? account_of_host(both) : account_of_call(both), both);
  // An added call is a fact, whose cost can hide in the noise or lie with the caller.
  add_unless_said(found.causes, added_calls(both));
  if (found.causes.empty()) found.causes.push_back(nothing_found(both));
  return found;
}

}  // namespace

explanation explain(const profile& before, const profile& now, const timing_change& change) {
  const compared_calls both{before, now, change};
  const auto of_memory = memory_causes(both);
  if (!of_memory.empty() && !regressed(change.call_us) && !regressed(change.host_us)) return {{}, of_memory};
  auto found = explain_time(both);
  // Larger allocations take longer, with the same kernels and calls.
  const auto& first = found.causes.front().kind;
  const bool is_same_work = first == "same_work" || (first == "driver_calls" && regressed(change.peak_bytes)) ||
                            (first == "not_found" && compare_work(before, now) == work_change::same) ||
                            (first == "launch_bound" && !both.makes_more("launches"));
  if (!of_memory.empty() && is_same_work) found.causes.erase(found.causes.begin());
  const bool is_explained = !found.causes.empty() && found.causes.front().kind != "not_found";
  found.causes.insert(is_explained ? found.causes.end() : found.causes.begin(), of_memory.begin(), of_memory.end());
  return found;
}

}  // namespace cugate::core

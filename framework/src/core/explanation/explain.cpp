#include "core/explanation/explain.hpp"

#include <algorithm>
#include <cmath>

#include "core/explanation/figures.hpp"
#include "core/explanation/kernel_causes.hpp"
#include "core/explanation/kernel_match.hpp"
#include "core/explanation/kernel_names.hpp"
#include "core/explanation/work.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

constexpr std::size_t most_parts = 3;
constexpr std::size_t most_names = 3;
// Kernels move by 0.75% between cards, and the shortest by a few ticks of the timer.
constexpr double noise_share = 0.01;
constexpr double noise_us = 0.2;
// Of the largest part's growth.
constexpr double notable_share = 0.2;

// A share of a call's time: a kernel, the copies, the memsets, or what lies outside them.
struct part {
  std::string name;
  double before_us = 0;
  double now_us = 0;
  std::vector<cause> causes{};
  std::string recompiled_kernel{};  // its name, if it is a kernel whose machine code changed

  double growth_us() const { return now_us - before_us; }
  bool grew() const { return growth_us() > std::max(noise_share * before_us, noise_us); }
  // A long kernel's drift must not outrank a short one's mistake.
  double weight() const { return causes.empty() ? growth_us() - 2 * noise_share * before_us : growth_us(); }
};

struct sides {
  const profile& before;
  const profile& now;
  const timing_change& change;

  // Version 1 did not count memsets, and what is not known has not grown.
  bool makes_more(const char* kind) const {
    return before.calls.count(kind) != 0 && now.calls.count(kind) != 0 && now.calls.at(kind) > before.calls.at(kind);
  }
  std::string calls_text(const char* kind) const {
    const auto calls = [kind](const profile& seen) { return seen.calls.count(kind) != 0 ? seen.calls.at(kind) : 0; };
    return amounts_text(calls(before), calls(now));
  }
};

bool regressed(const std::optional<quantity_change>& quantity) { return quantity && quantity->regressed; }

std::string list_text(std::vector<std::string> names) {
  if (names.size() <= most_names) return join(names, ", ");
  const auto more = names.size() - most_names;
  names.resize(most_names);
  return formatted("{} and {} more", join(names, ", "), more);
}

// A baseline keeps no callers, so among several the new one cannot be told, unless all are new.
cause with_callers(cause found, const sides& both, const char* kind) {
  std::vector<const caller*> sites;
  std::vector<std::string> names;
  for (const auto& site : both.now.callers) {
    if (site.of != kind) continue;
    sites.push_back(&site);
    names.push_back(site.file.empty() ? site.function
                                      : formatted("{}:{}", site.file.substr(site.file.rfind('/') + 1), site.line));
  }
  if (sites.empty()) return found;
  found.text += ", called from " + list_text(names);
  if (sites.front()->file.empty()) found.text += "; compile the host code with -g to get the line";
  if (sites.size() == 1 || (both.before.calls.count(kind) != 0 && both.before.calls.at(kind) == 0)) {
    found.file = sites.front()->file;
    found.line = sites.front()->line;
  }
  return found;
}

kernel_profile sum_of(const std::vector<const kernel_profile*>& kernels) {
  kernel_profile sum;
  std::vector<std::string> names;
  for (const auto* kernel : kernels) {
    names.push_back(kernel->name);
    sum.time_us += kernel->time_us;
    for (const auto& [of, total] : kernel->counts) sum.counts[of] += total;
  }
  sum.name = list_text(names);
  return sum;
}

part replaced_part(const std::vector<const kernel_profile*>& gone, const std::vector<const kernel_profile*>& added) {
  const auto before = sum_of(gone);
  const auto now = sum_of(added);
  if (added.empty()) return {before.name, before.time_us, 0};
  const auto longest =
      *std::max_element(added.begin(), added.end(), [](auto* a, auto* b) { return a->time_us < b->time_us; });
  if (gone.empty()) {
    return {
        now.name,
        0,
        now.time_us,
        {{"new_kernels", longest->name,
          formatted("{}: {}, taking {}", counted(added.size(), "new kernel"), now.name, duration_text(now.time_us))}}};
  }
  part replaced{"the kernels that were replaced", before.time_us, now.time_us, arithmetic_causes(before, now)};
  for (auto& found : replaced.causes) found.kernel = longest->name;
  replaced.causes.push_back(
      {"other_kernels", longest->name, formatted("other kernels run: gone are {}; new are {}", before.name, now.name)});
  return replaced;
}

part kernel_part(const kernel_profile& before, const kernel_profile& now) {
  part kernel{now.title(), before.time_us, now.time_us};
  if (kernel.grew()) kernel.causes = kernel_causes(before, now);
  if (!before.code.empty() && !now.code.empty() && before.code != now.code) kernel.recompiled_kernel = now.name;
  if (base_name(before.name) == base_name(now.name)) return kernel;
  kernel.name += formatted(" (was {})", before.name);
  if (kernel.causes.empty() && compare_work(before, now) != work_change::same) {
    kernel.causes.push_back(
        {"other_kernels", now.name, formatted("other kernels run: gone is {}; new is {}", before.name, now.name)});
  }
  return kernel;
}

std::vector<part> device_parts(const sides& both) {
  std::vector<part> parts;
  std::vector<const kernel_profile*> gone;
  std::vector<const kernel_profile*> added;
  const auto pairs = match_kernels(both.before, both.now);
  for (const auto& [before, now] : pairs) {
    if (before == nullptr) added.push_back(now.get());
    if (now == nullptr) gone.push_back(before.get());
    if (before != nullptr && now != nullptr) parts.push_back(kernel_part(*before, *now));
  }
  if (!gone.empty() || !added.empty()) parts.push_back(replaced_part(gone, added));
  if (!both.before.timeline || !both.now.timeline) return parts;

  const auto& was = *both.before.timeline;
  const auto& is = *both.now.timeline;
  part copies{"copies", was.copy_us, is.copy_us};
  if (is.copy_bytes > was.copy_bytes || both.makes_more("copies")) {
    copies.causes.push_back({"copies", "",
                             formatted("more copying: copies went {}, and their size {}", both.calls_text("copies"),
                                       sizes_text(was.copy_bytes, is.copy_bytes))});
  } else if (is.pageable_bytes > was.pageable_bytes) {
    copies.causes.push_back({"pageable_memory", "",
                             formatted("copies use pageable host memory, not pinned: such copies went {}",
                                       sizes_text(was.pageable_bytes, is.pageable_bytes))});
  }
  part memsets{"memsets", was.memset_us, is.memset_us};
  if (is.memset_bytes > was.memset_bytes || both.makes_more("memsets")) {
    memsets.causes.push_back({"memsets", "",
                              formatted("added memsets: they went {}, and their size {}", both.calls_text("memsets"),
                                        sizes_text(was.memset_bytes, is.memset_bytes))});
  }
  parts.insert(parts.end(), {copies, memsets});
  return parts;
}

double busy_us(const profile& seen) {
  double us = seen.timeline ? seen.timeline->copy_us + seen.timeline->memset_us - seen.timeline->overlap_us : 0;
  for (const auto& kernel : seen.kernels) us += kernel.time_us;
  return us;
}

// Work that no longer overlaps takes the same time piece by piece, and longer in all.
std::optional<part> overlap_part(const sides& both, double growth_us) {
  if (!both.before.timeline || !both.now.timeline) return {};
  const double was = both.before.timeline->overlap_us;
  const double is = both.now.timeline->overlap_us;
  part serial{"the device's busy time", busy_us(both.before), busy_us(both.now)};
  if (is > 0.7 * was || was - is < 0.5 * serial.growth_us() || growth_us > 0.5 * serial.growth_us()) return {};
  serial.causes.push_back(
      {"lost_overlap", "",
       formatted("less runs side by side: the time saved by overlap went {}", times_text(was, is))});
  return serial;
}

// An allocation comes first, since freeing it is often what synchronises.
std::vector<cause> added_calls(const sides& both) {
  std::vector<cause> causes;
  for (const char* kind : {"allocations", "synchronisations"}) {
    if (!both.makes_more(kind)) continue;
    causes.push_back(
        with_callers({kind, "", formatted("added {}: {} in each call", kind, both.calls_text(kind))}, both, kind));
  }
  return causes;
}

bool is_waiting_longer(const sides& both, double growth_us) {
  const auto& code = both.change.host_code_us;
  const auto& driver = both.change.driver_us;
  return code && driver && code->now - code->before + driver->now - driver->before < growth_us / 4;
}

// The body's own code or the driver, if that accounts for most of what the host's side has grown by.
std::optional<part> split_part(const sides& both, double growth_us) {
  const auto accounts = [growth_us](const std::optional<quantity_change>& us) {
    return us && growth_us > 0 && us->now - us->before > growth_us / 2;
  };
  if (const auto& code = both.change.host_code_us; accounts(code)) {
    return part{"the body's host code",
                code->before,
                code->now,
                {{"host_code", "", "the body spends longer in its own host code, outside every call of CUDA"}}};
  }
  if (const auto& driver = both.change.driver_us; accounts(driver) && !both.change.bound_by_launches) {
    return part{
        "calls of CUDA, while traced",
        driver->before,
        driver->now,
        {{"driver_calls", "", "the body's calls of CUDA take the host longer, apart from any wait for the device"}}};
  }
  return std::nullopt;
}

// What the device's own work leaves unexplained. Tracing slows launches, so the gaps in a trace are only a last resort.
part outside_part(const sides& both) {
  const auto& call = both.change.call_us;
  const auto& host = both.change.host_us;
  auto causes = added_calls(both);
  if (both.change.bound_by_launches && host) {
    if (const auto own = split_part(both, host->now - host->before); own && regressed(host)) return *own;
    const auto launches = both.makes_more("launches") ? "; launches went " + both.calls_text("launches") : "";
    if (host->now > (regressed(host) ? 1 : 1.1) * host->before) {
      causes.push_back(
          {"launch_bound", "",
           formatted(
               "bound by launches, and the host's share grew: its time went {}, while the device is busy for only {}{}",
               times_text(host->before, host->now), duration_text(busy_us(both.now)), launches)});
    }
    return part{"the host", host->before, host->now, causes};
  }
  const double device_growth_us = busy_us(both.now) - busy_us(both.before);
  // The host's time includes the device's where the body waits for it.
  if (regressed(host) && (!causes.empty() || device_growth_us < 0.5 * (host->now - host->before)) && !regressed(call)) {
    if (causes.empty() && both.makes_more("launches")) {
      causes.push_back({"more_launches", "", formatted("more launches: {} in each call", both.calls_text("launches"))});
    }
    return part{"the host", host->before, host->now, causes};
  }
  part idle{"idle time, outside kernels, copies and memsets"};
  if (call) {
    idle.before_us = std::max(call->before - busy_us(both.before), 0.0);
    idle.now_us = idle.before_us + call->now - call->before - device_growth_us;
  } else if (both.before.timeline && both.now.timeline && !causes.empty()) {
    idle.before_us = both.before.timeline->idle_us;
    idle.now_us = both.now.timeline->idle_us;
  }
  if (causes.empty() && both.makes_more("launches") && device_growth_us < idle.growth_us()) {
    causes.push_back({"more_launches", "",
                      formatted("more launches, each with its gap: {} in each call", both.calls_text("launches"))});
  }
  if (causes.empty() && regressed(call) && idle.growth_us() > std::abs(device_growth_us)) {
    if (const auto own = split_part(both, idle.growth_us())) return *own;
    if (is_waiting_longer(both, idle.growth_us())) {
      causes.push_back({"unrecorded_work", "",
                        "the host waits longer for the device between its kernels and copies, as for the migration of "
                        "managed memory or more iterations of a graph's loop"});
    }
  }
  idle.causes = causes;
  return idle;
}

cause nothing_found(const sides& both) {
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

explanation explain_time(const sides& both) {
  auto parts = device_parts(both);
  double growth_us = 0;
  for (const auto& one : parts) growth_us += one.growth_us();
  if (const auto serial = overlap_part(both, growth_us)) parts.push_back(*serial);
  // Hosts differ far more than cards, so what lies outside the device counts only with a cause or a verdict behind it.
  auto outside = outside_part(both);
  if (outside.causes.empty() && !regressed(both.change.call_us) && !regressed(both.change.host_us)) outside = {};
  parts.push_back(outside);
  const double whole_us = busy_us(both.now) - busy_us(both.before) + outside.growth_us();

  parts.erase(std::remove_if(parts.begin(), parts.end(), [](const part& one) { return !one.grew(); }), parts.end());
  std::stable_sort(parts.begin(), parts.end(), [](const part& a, const part& b) { return a.weight() > b.weight(); });
  explanation found;
  for (const auto& one : parts) {
    const bool is_first = found.where.empty();
    if (found.where.size() == most_parts ||
        (!is_first && one.weight() < notable_share * std::abs(parts.front().weight())))
      break;
    found.where.push_back(
        formatted("{}: {}{}", one.name, times_text(one.before_us, one.now_us), share_text(one.growth_us(), whole_us)));
    found.causes.insert(found.causes.end(), one.causes.begin(), one.causes.end());
  }
  if (found.causes.empty() && !found.where.empty()) {
    auto& unknown = found.causes.emplace_back(nothing_found(both));
    if (!parts.front().recompiled_kernel.empty()) {
      unknown.kernel = parts.front().recompiled_kernel;
      unknown.text = "its machine code changed; " + unknown.text;
    }
  }
  // An added call is a fact, whose cost can hide in the noise or lie with the caller.
  for (const auto& call : added_calls(both)) {
    const auto is_it = [&call](const cause& other) { return other.kind == call.kind; };
    if (std::none_of(found.causes.begin(), found.causes.end(), is_it)) found.causes.push_back(call);
  }
  if (found.causes.empty()) found.causes.push_back(nothing_found(both));
  return found;
}

std::vector<cause> memory_causes(const sides& both) {
  std::vector<cause> causes;
  if (const auto& graphs = both.change.graph_bytes; regressed(graphs)) {
    causes.push_back({"peak_memory", "",
                      formatted("more peak memory: the memory nodes of its graphs take {}",
                                sizes_text(graphs->before, graphs->now))});
  }
  if (const auto& kept = both.change.kept_bytes; regressed(kept)) {
    causes.push_back(with_callers(
        {"leak", "",
         formatted("a leak: the device memory that each call keeps went {}", sizes_text(kept->before, kept->now))},
        both, "allocations"));
  }
  if (const auto& peak = both.change.peak_bytes; regressed(peak)) {
    causes.push_back(with_callers(
        {"peak_memory", "", formatted("more peak memory: a call allocates {}", sizes_text(peak->before, peak->now))},
        both, "allocations"));
  }
  return causes;
}

}  // namespace

explanation explain(const profile& before, const profile& now, const timing_change& change) {
  const sides both{before, now, change};
  const auto of_memory = memory_causes(both);
  if (!of_memory.empty() && !regressed(change.call_us) && !regressed(change.host_us)) return {{}, of_memory};
  auto found = explain_time(both);
  // Larger allocations take longer, with the same kernels and calls.
  const auto& first = found.causes.front().kind;
  const bool is_same_work = first == "same_work" || (first == "launch_bound" && !both.makes_more("launches"));
  if (!of_memory.empty() && is_same_work) found.causes.erase(found.causes.begin());
  const bool is_explained = !found.causes.empty() && found.causes.front().kind != "not_found";
  found.causes.insert(is_explained ? found.causes.end() : found.causes.begin(), of_memory.begin(), of_memory.end());
  return found;
}

}  // namespace cugate::core

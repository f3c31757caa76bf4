#include "core/explanation/part_causes.hpp"

#include <algorithm>

#include "core/explanation/call_costs.hpp"
#include "core/explanation/callers.hpp"
#include "core/explanation/figures.hpp"
#include "core/explanation/time_split.hpp"
#include "core/model/description.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

// The same calls of the driver take up to twice as long on another host.
constexpr double slower_call_factor = 2;

std::vector<cause> transfer_causes(const account_entry& sum, const compared_calls& both) {
  const auto& was = sum.before;
  const auto& is = sum.now;
  const bool is_copy = sum.kind == part_kind::copy;
  const char* kind = is_copy ? "copies" : "memsets";
  if (is.bytes > was.bytes || (is.calls > was.calls && both.before.calls.count(kind) != 0)) {
    const auto text =
        formatted("{} went {}, and their size {}", is_copy ? "more copying: " + sum.name : "added memsets: they",
                  amounts_text(was.calls, is.calls), sizes_text(was.bytes, is.bytes));
    return {with_callers({kind, "", text}, both, kind, sum.range)};
  }
  if (is.pageable_bytes <= was.pageable_bytes) return {};
  const auto text = formatted("copies use pageable host memory, not pinned: such copies went {}",
                              sizes_text(was.pageable_bytes, is.pageable_bytes));
  return {with_callers({"pageable_memory", "", text}, both, kind, sum.range)};
}

bool is_wait(const std::string& name) { return contains(name, "Synchronize") || contains(name, "Query"); }

// What the driver's functions that both sides call take now, over what as many calls took before. A wait or a copy
// follows the device.
std::optional<double> ratio_call_for_call(const compared_calls& both) {
  constexpr double least_telling_calls_us = 100;  // some twenty launches
  if (!both.before.costs || !both.now.costs) return std::nullopt;
  std::map<std::string, std::pair<cost, cost>> by_name;
  for (const auto* seen : {&both.before, &both.now}) {
    for (const auto& spent : *seen->costs) {
      if (spent.kind != part_kind::driver_call || is_wait(spent.name) || starts_with(spent.name, "cuMemcpy")) continue;
      auto& sum = seen == &both.before ? by_name[spent.name].first : by_name[spent.name].second;
      sum = merged(sum, spent);
    }
  }
  double before_us = 0, now_us = 0;
  for (const auto& [name, sides] : by_name) {
    const auto& [was, is] = sides;
    if (was.calls == 0 || is.calls == 0) continue;
    before_us += was.time_us / was.calls * is.calls;
    now_us += is.time_us;
  }
  return before_us > least_telling_calls_us ? std::optional(now_us / before_us) : std::nullopt;
}

// What a part of the host's code took in the baseline, and its cost now.
using grown_code = std::optional<std::pair<double, cost>>;

// Of one function, or of all if the row has no name: what has grown most, by the library function that it calls.
grown_code most_grown_code(const account_entry& sum, const compared_calls& both) {
  std::map<std::pair<std::string, std::string>, std::pair<double, cost>> by_callee;
  // A baseline may have merged ranges.
  const auto range = sum.before.time_us > 0 ? common_range(sum.range, sum.before.range) : sum.range;
  for (const auto* seen : {&both.before, &both.now}) {
    for (const auto& spent : seen->costs.value_or(std::vector<cost>())) {
      const bool is_its = spent.name == sum.name || (sum.name == host_code_name && !spent.name.empty());
      if (spent.kind != part_kind::host_code || !is_its || !is_within(spent.range, range)) continue;
      auto& [before_us, now] = by_callee[{spent.name, spent.callee}];
      if (seen == &both.before) before_us += spent.time_us;
      if (seen == &both.now) now = spent.time_us > now.time_us ? merged(spent, now) : merged(now, spent);
    }
  }
  if (by_callee.empty()) return std::nullopt;
  // On a slower host the largest part grows most, whichever has changed.
  const double host = std::max(ratio_call_for_call(both).value_or(1), 1.0);
  const auto growth = [host](const auto& item) { return item.second.second.time_us - host * item.second.first; };
  return std::max_element(by_callee.begin(), by_callee.end(),
                          [&](const auto& a, const auto& b) { return growth(a) < growth(b); })
      ->second;
}

cause host_code_cause(const account_entry& sum, const grown_code& grown) {
  cause found{"host_code", "", "the body spends longer in its own host code, outside every call of CUDA"};
  if (!grown || grown->second.time_us < sum.growth_us() / 3) return found;
  const auto& [before_us, code] = *grown;
  const auto from = code.callee.empty() ? code.called_from : code.name;
  const auto who =
      (code.callee.empty() ? code.name : code.callee) + (from.empty() ? "" : formatted(", called from {},", from));
  if (sum.name == host_code_name) {  // the baseline does not say what each function took
    found.text += formatted("; {} takes the most, {} of each call", who, duration_text(code.time_us));
  } else {
    found.text = formatted("slower host code: {} takes {} of each call, where it took {}", who,
                           duration_text(code.time_us), before_us > 0 ? duration_text(before_us) : "none");
  }
  if (code.file.empty()) found.text += line_advice;
  found.file = code.file;
  found.line = code.line;
  return found;
}

// CUPTI times the move of a page to the host, but not the fault around it, which takes up to some thirty times as long.
cause faults_on_host(cause slower, const account_entry& sum, const compared_calls& both) {
  constexpr double longest_fault_factor = 30;
  const auto moved = [&sum](const profile& seen) {
    cost all;
    for (const auto& spent : seen.costs.value_or(std::vector<cost>())) {
      if (spent.kind == part_kind::page_faults && spent.name.empty() && is_within(spent.range, sum.range))
        all = merged(all, spent);
    }
    return all;
  };
  const auto was = moved(both.before);
  const auto is = moved(both.now);
  if (!both.before.costs || is.bytes <= was.bytes ||
      longest_fault_factor * (is.time_us - was.time_us) < sum.growth_us())
    return slower;
  slower.kind = "page_faults";
  slower.text = formatted("managed memory moves while host code runs, {} in each call; {}",
                          sizes_text(was.bytes, is.bytes), slower.text);
  return slower;
}

// How much slower this host is, where a step makes enough calls of the driver to tell. All the runs know that better
// than the profile's one process, unless the calls have changed.
double host_factor(const compared_calls& both) {
  const auto& driver = both.change.driver_us;
  double ratio = 1;
  if (both.before.calls != both.now.calls) {
    ratio = ratio_call_for_call(both).value_or(1);
  } else if (driver && driver->before > least_telling_driver_us) {
    ratio = driver->now / driver->before;
  }
  return std::clamp(ratio, 1.0, slower_call_factor);
}

// In all, or in one part: on a faster host, the rest of a function hides what was added to it.
bool takes_longer(const account_entry& sum, const grown_code& grown, double host) {
  const auto explains = [&](double before_us, double now_us) {
    return now_us - host * before_us > sum.growth_us() / 2;
  };
  return explains(sum.before.time_us, sum.now.time_us) ||
         (grown && sum.name != host_code_name && explains(grown->first, grown->second.time_us));
}

// Code that calls CUDA slows down with the driver, give or take a third.
bool follows_the_host(const grown_code& grown, double host) {
  return grown && grown->second.time_us < grown->first * (1 + (host - 1) * 4 / 3);
}

bool is_kernel_launch(const std::string& name) { return starts_with(name, "cuLaunch") && contains(name, "Kernel"); }

cause added_call(const std::string& name, double before, double now, const compared_calls& both,
                 const std::string& range) {
  const auto text = formatted("added calls of {}: {} in each call", name, amounts_text(before, now));
  return with_callers({"added_calls", "", text}, both, name, range);
}

template <class Chooses>
double calls_in(const profile& seen, Chooses chooses) {
  double calls = 0;
  for (const auto& spent : seen.costs.value()) {
    if (spent.kind == part_kind::driver_call && chooses(spent.name)) calls += spent.calls;
  }
  return calls;
}

std::optional<cause> lost_graph(const compared_calls& both) {
  if (!both.before.costs || !both.now.costs) return std::nullopt;
  const auto is_graph = [](const std::string& name) { return name == "cuGraphLaunch"; };
  const double before = calls_in(both.before, is_kernel_launch);
  const double now = calls_in(both.now, is_kernel_launch);
  if (now <= before || calls_in(both.now, is_graph) >= calls_in(both.before, is_graph)) return std::nullopt;
  return cause{
      "lost_graph", "",
      formatted("kernels that a graph ran are launched one by one: such launches went {}", amounts_text(before, now))};
}

// Of the calls that make a stream wait.
std::optional<cause> added_waits(const compared_calls& both) {
  if (!both.before.costs || !both.now.costs) return std::nullopt;
  for (const char* name :
       {"cuLaunchHostFunc", "cuStreamAddCallback", "cuMemPrefetchAsync", "cuStreamWaitEvent", "cuEventRecord"}) {
    const auto is_it = [name](const std::string& other) { return other == name; };
    const double before = calls_in(both.before, is_it);
    const double now = calls_in(both.now, is_it);
    if (now > before) return added_call(name, before, now, both, "");
  }
  return std::nullopt;
}

std::optional<cause> launch_cause(const compared_calls& both, bool grew_with_launches) {
  if (auto lost = lost_graph(both)) return lost;
  const auto& host = both.change.host_us;
  const auto launches = both.makes_more("launches") ? both.calls_text("launches") : "";
  if (both.change.bound_by_launches && host && host->now > (host->regressed ? 1 : 1.1) * host->before) {
    return cause{
        "launch_bound", "",
        formatted(
            "bound by launches, and the host's share grew: its time went {}, while the device is busy for only {}{}",
            times_text(host->before, host->now), duration_text(busy_us(both.now)),
            launches.empty() ? "" : "; launches went " + launches)};
  }
  if (launches.empty() || !grew_with_launches) return std::nullopt;
  return cause{"more_launches", "", formatted("more launches, each with its gap: {} in each call", launches)};
}

std::optional<cause> driver_cause(const account_entry& sum, const compared_calls& both) {
  const auto& was = sum.before;
  const auto& is = sum.now;
  if (is_kernel_launch(sum.name) || sum.name == runtime_name) return launch_cause(both, true);
  if (is.calls > was.calls) return added_call(sum.name, was.calls, is.calls, both, sum.range);
  if (is.calls == 0) {
    const cause unnamed{"driver_calls", "",
                        "the body's calls of CUDA take the host longer, apart from any wait for the device"};
    return launch_cause(both, true).value_or(unnamed);
  }
  // A wait's time follows the device's, unless the device is idle.
  const bool waits = is_wait(sum.name);
  const auto [was_us, is_us] = waits ? std::pair(was.idle_us, is.idle_us) : std::pair(was.time_us, is.time_us);
  if (is_us < slower_call_factor * was_us || is_us - was_us < sum.growth_us() / 2) return std::nullopt;
  auto text = formatted("the same calls of {} take longer{}: {}", sum.name,
                        waits ? " after the device has finished" : "", times_text(was_us, is_us));
  auto found = with_callers({"driver_calls", "", text}, both, sum.name, sum.range);
  if (starts_with(sum.name, "cuMemAlloc") && contains(sum.name, "Async"))
    found.text +=
        "; a pool does that when it has to grow, as after giving its memory back (cudaMemPoolAttrReleaseThreshold)";
  return found;
}

std::optional<cause> gap_cause(const account_entry& sum, const compared_calls& both) {
  const double device_growth_us = busy_us(both.now) - busy_us(both.before);
  // No launch is known to leave a gap of more than this.
  constexpr double longest_gap_us = 20;
  const double added =
      value_in(both.now.calls, "launches").value_or(0) - value_in(both.before.calls, "launches").value_or(0);
  if (auto launches = launch_cause(both, added * longest_gap_us > sum.growth_us())) return launches;
  if (auto waits = added_waits(both)) return waits;
  const auto& code = both.change.host_code_us;
  const auto& driver = both.change.driver_us;
  if (sum.name != gaps_name || !code || !driver || code->growth() + driver->growth() > sum.growth_us() / 4 ||
      sum.growth_us() < std::abs(device_growth_us))
    return std::nullopt;
  return cause{"unrecorded_work", "",
               "the host waits longer for the device between its kernels and copies, as for the migration of "
               "managed memory or more iterations of a graph's loop"};
}

}  // namespace

std::vector<cause> part_causes(const account_entry& sum, const compared_calls& both) {
  if (sum.kind == part_kind::copy || sum.kind == part_kind::memset) return transfer_causes(sum, both);
  if (sum.kind == part_kind::page_faults) {
    return {{"page_faults", "",
             formatted("managed memory moves between the host and the device: {} in each call",
                       sizes_text(sum.before.bytes, sum.now.bytes))}};
  }
  const bool takes_as_long = sum.now.time_us - sum.before.time_us < sum.growth_us() / 4;
  if (sum.kind == part_kind::host_code) {
    const auto grown = most_grown_code(sum, both);
    const double host = host_factor(both);
    if (takes_longer(sum, grown, host) && !follows_the_host(grown, host))
      return {faults_on_host(host_code_cause(sum, grown), sum, both)};
  }

  // An added synchronisation lays bare whatever the device's work used to hide.
  auto causes = added_calls(both);
  const auto is_counted = [&](const caller& site) {
    return site.name == sum.name && both.makes_more(site.of) && site.of != "copies" && site.of != "memsets";
  };
  const bool is_said =
      sum.now.calls > sum.before.calls && std::any_of(both.now.callers.begin(), both.now.callers.end(), is_counted);
  const auto own = is_said || sum.kind == part_kind::host_code ? std::nullopt
                   : sum.kind == part_kind::gap                ? gap_cause(sum, both)
                                                               : driver_cause(sum, both);
  if (own && (causes.empty() || own->kind == "launch_bound")) causes.push_back(*own);
  if (own && own->kind != causes.back().kind && sum.now.calls > 0 && sum.kind == part_kind::driver_call)
    causes.insert(causes.begin(), *own);
  if (causes.empty() && takes_as_long && sum.now.idle_us - sum.before.idle_us > sum.growth_us() / 2 &&
      sum.kind != part_kind::gap) {
    causes.push_back({"lost_overlap", "",
                      formatted("the device now waits for {}, which takes about as long as before: the wait went {}",
                                sum.name, times_text(sum.before.idle_us, sum.now.idle_us))});
  }
  return causes;
}

// An allocation comes first, since freeing it is often what synchronises.
std::vector<cause> added_calls(const compared_calls& both) {
  std::vector<cause> causes;
  for (const char* kind : {"allocations", "synchronisations"}) {
    if (both.makes_more(kind))
      causes.push_back(
          with_callers({kind, "", formatted("added {}: {} in each call", kind, both.calls_text(kind))}, both, kind));
  }
  return causes;
}

std::vector<cause> memory_causes(const compared_calls& both) {
  std::vector<cause> causes;
  if (const auto& graphs = both.change.graph_bytes; graphs && graphs->regressed) {
    causes.push_back({"peak_memory", "",
                      formatted("more peak memory: the memory nodes of its graphs take {}",
                                sizes_text(graphs->before, graphs->now))});
  }
  if (const auto& kept = both.change.kept_bytes; kept && kept->regressed) {
    const auto text =
        formatted("a leak: the device memory that each call keeps went {}", sizes_text(kept->before, kept->now));
    causes.push_back(with_callers({"leak", "", text}, both, "allocations"));
  }
  if (const auto& peak = both.change.peak_bytes; peak && peak->regressed) {
    const auto text = formatted("more peak memory: a call allocates {}", sizes_text(peak->before, peak->now));
    causes.push_back(with_allocator({"peak_memory", "", text}, both));
  }
  return causes;
}

}  // namespace cugate::core

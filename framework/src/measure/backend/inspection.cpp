#include "measure/backend/inspection.hpp"

#include <algorithm>

#include "core/statistics/summary.hpp"
#include "measure/sampling/sampler.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

double time_of(const std::vector<double>& calls) { return round_to_digits(trimmed_mean(calls), 6); }

std::map<quantity, double> values_of(const std::vector<time_split>& calls, bool depends_on_host) {
  const auto each = [&calls](double time_split::*part) {
    std::vector<double> us;
    us.reserve(calls.size());
    for (const auto& call : calls) us.push_back(call.*part);
    return us;
  };
  std::map<quantity, double> values;
  if (const double us = time_of(each(&time_split::device_us)); us > 0) values[quantity_kind::device_time] = us;
  std::map<quantity, std::vector<double>> of_transfers;
  for (const auto& call : calls) {
    for (const auto& [of, value] : call.transfers) of_transfers[of].push_back(value);
  }
  for (const auto& [of, seen] : of_transfers) {
    if (2 * seen.size() > calls.size())
      values[of] = of.kind == quantity_kind::transfer_bytes ? median(seen) : time_of(seen);
  }
  if (!depends_on_host) return values;
  // Medians, since nothing takes a traced call again when the thread lost its core.
  values[quantity_kind::host_code_time] = round_to_digits(median(each(&time_split::host_code_us)), 4);
  values[quantity_kind::driver_time] = round_to_digits(median(each(&time_split::driver_us)), 4);
  if (const double threads = median(each(&time_split::threads)); threads > 1)
    values[quantity_kind::calling_threads] = threads;
  return values;
}

void add_quantities(run& taken, const call_trace& traced) {
  taken.values[quantity_kind::peak_memory] = traced.peak_bytes;
  taken.values[quantity_kind::kept_memory] = traced.kept_bytes;
  if (traced.graph_bytes) taken.values[quantity_kind::graph_memory] = *traced.graph_bytes;

  for (const auto& [kind, times] : {std::pair(quantity_kind::kernel_time, &traced.kernel_us),
                                    std::pair(quantity_kind::range_time, &traced.range_us)}) {
    for (const auto& [name, calls] : *times) {
      if (const double us = time_of(calls); us > 0) taken.values[{kind, name}] = us;
    }
  }
}

template <class Action>
bool attempt(std::vector<std::string>& notes, const char* what, Action action) try {
  action();
  return true;
} catch (const unavailable& failure) {
  notes.push_back(formatted("{} are unavailable: {}", what, failure.what()));
  return false;
}

}  // namespace

values_by_series inspect(collector& body, const detail::workload_spec& spec, purpose aim, result& described) {
  if (aim == purpose::patch) {
    attempt(described.missing_evidence, "patched loads and stores",
            [&] { described.profile = body.patched_accesses(); });
    return {};
  }
  call_trace traced;
  if (!attempt(described.missing_evidence, "device time, kernels and memory",
               [&] { traced = body.trace(aim != purpose::identify); }))
    return {};
  described.missing_evidence = traced.missing_evidence;
  auto& taken = described.runs_to_change().front();
  add_quantities(taken, traced);
  values_by_series of_phases;
  for (const auto& [series, calls] : traced.splits) {
    (series.empty() ? taken.values : of_phases[series])
        .merge(values_of(calls, taken.values.count(quantity_kind::host_load) != 0));
  }
  auto& seen = described.profile.emplace(std::move(traced.profile));
  if (aim != purpose::explain) seen.spans.clear();
  if (!is_diagnosis(aim)) return of_phases;

  // A timed process cannot tell the first work of such a body from loading its kernels or growing a pool. This one can.
  if (!spec.reset && (value_in(seen.calls, "synchronisations") > 0.0 || value_in(seen.calls, "allocations") > 0.0)) {
    check_first_call(described.warnings, traced.first_device_us, median(traced.device_us), first_launch_us);
  }
  if (!takes_counts(aim)) return of_phases;
  const bool counted =
      seen.kernels.empty() || attempt(described.missing_evidence, "hardware counts", [&] { body.add_counts(seen); });
  // Lines need the same permission, so lacking both is said once.
  std::vector<std::string> said_already;
  if (aim == purpose::explain)
    attempt(counted ? described.missing_evidence : said_already, "source lines", [&] { body.add_lines(seen); });
  if (spec.hardware_counters) {
    std::vector<std::string> why_not;
    if (!attempt(why_not, "hardware counters", [&] { described.counters = body.hardware_counters(seen); }))
      warn(described.warnings, {{why_not.front()}});
  }
  return of_phases;
}

}  // namespace cugate::core

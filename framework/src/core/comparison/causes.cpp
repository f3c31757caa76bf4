#include "core/comparison/causes.hpp"

#include "core/comparison/bus_part.hpp"
#include "core/comparison/compare.hpp"
#include "core/comparison/roles.hpp"
#include "core/explanation/explain.hpp"
#include "core/explanation/work.hpp"

namespace cugate::core {
namespace {

std::optional<quantity_change> change_in(const verdict& decided, quantity_kind kind) {
  auto all = decided.others;
  all.push_back(*decided.comparison);
  for (const auto& numbers : all) {
    if (numbers.of.kind == kind)
      return quantity_change{numbers.reference, numbers.now, numbers.gating && numbers.kind == outcome::regressed};
  }
  return std::nullopt;
}

std::optional<quantity_change> change_in(const judged& item, quantity_kind kind) {
  const auto before = median_of(item.baseline->cards, kind);
  const auto now = median_of(runs_by_card(item.result.runs()), kind);
  return before && now ? std::optional(quantity_change{*before, *now}) : std::nullopt;
}

// Of other harnesses, only nvbench has a blocking kernel, and not for a body that waits.
bool includes_host(const description& measured) {
  if (!measured.is_imported() && measured.setup.method && measured.setup.cache) return waits_for_host(measured);
  return measured.setup.harness != harness::nvbench || value_in(measured.profile->calls, "synchronisations") > 0.0;
}

}  // namespace

void add_causes(judged& item, evidence source) {
  auto& decided = item.verdict;
  const auto& measured = item.result;
  const bool is_worse = decided.kind == outcome::regressed || (decided.kind == outcome::inconclusive && decided.fails);
  if (!is_worse || !item.baseline || !item.baseline->profile || !measured.profile || measured.limit) return;
  timing_change change{change_in(decided, quantity_kind::time),
                       change_in(decided, quantity_kind::host_time),
                       change_in(decided, quantity_kind::peak_memory),
                       change_in(decided, quantity_kind::kept_memory),
                       is_bound_by_launches(measured, runs_by_card(measured.runs())),
                       change_in(item, quantity_kind::host_code_time),
                       change_in(item, quantity_kind::driver_time),
                       change_in(decided, quantity_kind::graph_memory)};
  if (!change.call_us) return;
  const auto kind = decided.deciding().of.kind;
  change.call_us->regressed |= kind == quantity_kind::device_time || kind == quantity_kind::compute_time ||
                               kind == quantity_kind::kernel_time || kind == quantity_kind::range_time;
  // The whole call of a body that waits differs between hosts, and within its tolerance that explains nothing.
  change.is_device_alone = decided.comparison->kind != outcome::regressed && change.call_us->regressed &&
                           !(change.host_us && change.host_us->regressed);
  if (kind == quantity_kind::kernel_time) change.kernel = decided.deciding().of.name;
  if (kind == quantity_kind::range_time) change.range = decided.deciding().of.name;
  change.waited_for_host = includes_host(*item.baseline);
  change.waits_for_host = includes_host(measured);
  if (change.host_us) change.host_us->regressed |= kind == quantity_kind::launch_cost;
  const auto now = runs_by_card(measured.runs());
  const bool by_kernels = kind == quantity_kind::compute_time || kind == quantity_kind::kernel_time;
  const auto before = bus_comparison(*item.baseline, now, source).profile_beside(*measured.profile, by_kernels);
  auto found = explain(before, *measured.profile, change);
  decided.where = std::move(found.where);
  decided.causes = std::move(found.causes);
  decided.account = std::move(found.account);
}

bool wants_diagnosis(const judged& item) {
  const auto& measured = item.result;
  const auto& decided = item.verdict;
  if (!measured.is_on_gpu() || !measured.is_time() || measured.runs().empty()) return false;
  // One that is left open has been traced, and only counts could tell more.
  const bool is_open = decided.gating && (decided.has_moved() || decided.kind == outcome::inconclusive) &&
                       (!decided.is_left_open() || has_counts(*item.baseline->profile));
  return is_open || decided.fails || measured.runs().size() == most_runs;
}

}  // namespace cugate::core

#include "core/comparison/host_part.hpp"

#include <algorithm>
#include <cmath>

#include "core/comparison/reasons.hpp"
#include "core/explanation/time_split.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

// How far unchanged code may move with no reference showing it. Between processes on one idle host of an H200,
// arithmetic moved by 6%, and a sort by 25% where a reference moved too. Launches differed by 30 to 40% between hosts
// with one model of CPU, and allocations by more.
struct host_slack {
  double code;
  double driver;
};
constexpr host_slack slack_on_known_host{0.1, 0.5};
constexpr host_slack slack_on_new_host{0.15, 1};
// No reference is just like the body.
constexpr double reference_error = 0.05;
// What any wake-up may cost more than it did.
constexpr double wake_up_us = 10;
// From about half of the cores on, threads begin to share them, and all share the memory.
constexpr double busy_load = 0.4;
using assumed::busy_factor;
// The trace of unchanged code gave it up to this much more than the references did.
constexpr double traced_code_error = 1.5;
// Fewer cannot set a disturbed one aside.
constexpr std::size_t runs_to_give_up = 3;

std::optional<host_change::ratios> reference_ratios(const std::vector<card_runs>& before,
                                                    const std::vector<card_runs>& now) {
  std::vector<double> all;
  std::vector<double> of_cpu;
  double of_driver = 1;
  for (const auto& item : now.front().values) {
    const auto& of = item.first;
    const auto recorded = of.kind == quantity_kind::host_reference ? median_of(before, of) : std::nullopt;
    if (!(recorded > 0.0)) continue;
    all.push_back(median_of(now, of).value() / *recorded);
    (of.name == driver_reference ? of_driver : of_cpu.emplace_back()) = all.back();
  }
  if (of_cpu.empty()) return std::nullopt;
  return host_change::ratios{*std::min_element(all.begin(), all.end()), *std::max_element(of_cpu.begin(), of_cpu.end()),
                             *std::max_element(all.begin(), all.end()), of_driver};
}

// Of six runs against ten, one set in 8,000 does so by chance, however noisy they are.
bool is_each_run_slower(const std::vector<double>& before, const std::vector<double>& now) {
  return !before.empty() && !now.empty() &&
         *std::min_element(now.begin(), now.end()) > *std::max_element(before.begin(), before.end());
}

// By how much each part of unchanged code may have grown, as a factor.
struct host_factors {
  double code = 1;
  double driver = 1;
};

// A busy wait or a sleep takes as long on any host, so no factor is under 1.
host_factors slowest_factors(const host_change& change) {
  if (change.is_busy) return {busy_factor, busy_factor};
  if (change.cancels) return {};
  const auto slack = change.is_new ? slack_on_new_host : slack_on_known_host;
  if (!change.references) return {1 + slack.driver, 1 + slack.driver};
  const double driver = std::max(1.0, change.references->most) * (1 + slack.driver);
  // No reference wakes another thread. A training step took twice as long on a host whose references took a third more.
  if (change.has_other_threads) return {driver, driver};
  const double cpu = change.references->most_of_cpu;
  return {std::max({1.0, std::min(cpu, 1.0) * (1 + slack.code), cpu * (1 + reference_error)}), driver};
}

// A launch's cost is in units of the driver's reference, which a slower CPU hardly moves. Launches from Python followed
// the CPU half of the way: they cost 6 to 26% more where its references took 45% longer.
double seen_factor(const host_change& change, const quantity& of) {
  if (!change.references || change.cancels) return 1;
  const auto& seen = *change.references;
  return of.kind == quantity_kind::launch_cost ? std::sqrt(seen.most_of_cpu / seen.of_driver) : seen.most;
}

double growth_us(const host_part& part, const host_factors& factors, double time_us) {
  const double shown_us = part.code_us * (factors.code - 1) + part.driver_us * (factors.driver - 1);
  const double all_us =
      (part.code_us + part.hidden_code_us) * factors.code + (part.driver_us + part.hidden_driver_us) * factors.driver;
  return std::max(shown_us, all_us - time_us);
}

// What unchanged code saves at least if it computes, when every reference is clearly faster. A time that stayed then
// is either a wait or slower code.
double least_saving_us(const host_part& part, const host_change& change) {
  if (change.cancels || !change.references) return 0;
  return part.code_us * std::max(0.0, 1 - change.references->most_of_cpu * (1 + slack_on_new_host.code));
}

// What it may save at most, or nothing where that is not known.
std::optional<double> most_saving_us(const host_part& part, const host_change& change) {
  if (change.cancels) return 0.0;
  if (!change.references) return std::nullopt;
  const double least = std::min(change.references->least, 1.0);
  return part.code_us * (1 - least / (1 + slack_on_new_host.code)) +
         part.driver_us * (1 - least / (1 + slack_on_new_host.driver));
}

comparison with_allowance(const estimate& found, const quantity& of, double share) {
  return compare_with_baseline(found, of, {share, "the host's part"});
}

// `beyond_host` says when it fails.
comparison in_doubt(comparison numbers, const comparison& beyond_host) {
  numbers.kind = outcome::inconclusive;
  numbers.doubt = doubt::host;
  numbers.hopeless = numbers.runs >= runs_to_give_up && beyond_host.change < beyond_host.tolerance;
  return numbers;
}

comparison failing_as(comparison numbers, const comparison& beyond_host) {
  numbers.detectable = beyond_host.detectable;
  numbers.runs_to_confirm = beyond_host.runs_to_confirm;
  numbers.suspect = beyond_host.suspect;
  if (beyond_host.kind == outcome::regressed) numbers.kind = outcome::regressed;
  return numbers;
}

// By the samples of the host's stack.
struct sampled_code {
  double own_us = 0;     // in the user's own functions
  double called_us = 0;  // in the libraries that they call

  explicit sampled_code(const profile& seen) {
    for (const auto& spent : seen.costs.value_or(std::vector<cost>())) {
      if (spent.kind == part_kind::host_code) (spent.callee.empty() ? own_us : called_us) += spent.time_us;
    }
  }
};

// The time of own code that was hardly there before, on the baseline's host. The libraries tell how fast this one is.
// The ratio of the two moved by up to a half for unchanged steps, on hosts that took up to three times as long.
double new_code_us(const profile& before, const profile& now) {
  constexpr double least_sampled_us = 50, least_share = 0.2, least_growth = 3;
  const sampled_code was(before), is(now);
  if (std::min(was.called_us, is.called_us) < least_sampled_us) return 0;
  const double own_us = is.own_us / std::max(1.0, is.called_us / was.called_us);
  const bool is_new = own_us > std::max({least_sampled_us, least_share * was.called_us, least_growth * was.own_us});
  return is_new ? own_us - was.own_us : 0;
}

}  // namespace

std::vector<card_runs> cards_to_compare(const baseline_entry& baseline, const std::vector<card_runs>& now) {
  std::vector<card_runs> same;
  std::copy_if(baseline.cards.begin(), baseline.cards.end(), std::back_inserter(same), [&now](const card_runs& seen) {
    return is_known_card(seen.card) &&
           std::any_of(now.begin(), now.end(), [&seen](const card_runs& card) { return card.card == seen.card; });
  });
  return same.size() == now.size() ? same : std::vector<card_runs>{};
}

host_comparison::host_comparison(const baseline_entry& baseline, const std::vector<card_runs>& now, evidence source)
    : before_(cards_to_compare(baseline, now)), now_(now) {
  change_.is_new = before_.empty();
  if (change_.is_new) before_ = baseline.cards;
  change_.cancels = source == evidence::interleaved;
  change_.is_busy =
      median_of(now, quantity_kind::host_load).value_or(0) > recorded(quantity_kind::host_load).value_or(0) + busy_load;
  change_.references = reference_ratios(before_, now);
  change_.has_other_threads = median_of(now, quantity_kind::calling_threads) > 1.0;
}

std::optional<double> host_comparison::recorded(quantity_kind kind) const { return median_of(before_, kind); }

std::optional<double> host_comparison::recorded_or_now(quantity_kind kind) const {
  const auto value = recorded(kind);
  return value ? value : median_of(now_, kind);
}

bool host_comparison::is_mostly_code() const {
  return change_.has_other_threads ||
         recorded_or_now(quantity_kind::host_code_time) > recorded_or_now(quantity_kind::driver_time);
}

bool host_comparison::explains_slight_growth() const {
  const auto before = recorded(quantity_kind::host_time);
  if (!before || !change_.references) return false;
  const double slight_us = quantity(quantity_kind::host_time).traits().absolute;
  return median_of(now_, quantity_kind::host_time) <=
         std::min(*before * slowest_factors(change_).driver, *before + slight_us);
}

host_part host_comparison::part_of_call(double call_us) const {
  const double outside_us = std::max(0.0, call_us - recorded(quantity_kind::device_time).value_or(0));
  const double code_us = recorded(quantity_kind::host_code_time).value_or(0);
  // Without that split, all the time for which the call kept the CPU may be the driver's.
  const double driver_us =
      recorded(quantity_kind::driver_time).value_or(recorded(quantity_kind::host_time).value_or(call_us) + wake_up_us);
  host_part part;
  part.driver_us = std::min(driver_us, outside_us);
  part.code_us = std::min(code_us, outside_us - part.driver_us);
  if (!recorded(quantity_kind::driver_time)) return part;
  // Tracing makes the driver's calls longer than they were in the call.
  part.hidden_code_us = std::max(0.0, std::min(code_us, call_us - part.driver_us) - part.code_us);
  part.hidden_driver_us = std::max(0.0, std::min(driver_us, call_us - code_us) - part.driver_us);
  return part;
}

host_part host_comparison::part_of_host_time(double host_us) const {
  const double code_us = std::min(recorded(quantity_kind::host_code_time).value_or(0), host_us);
  return {code_us, host_us - code_us};
}

comparison host_comparison::compare_awaited(const estimate& found, const quantity& of,
                                            const resolved_tolerance& allowed, const host_part& part,
                                            double device_us) const {
  const double time_us = found.scale.value(found.reference);
  const double waking_us = change_.cancels ? 0 : std::min(wake_up_us, part.driver_us);
  auto own = allowed;
  if (const double share = (std::max(device_us, 0.0) + waking_us) / time_us; share > own.share)
    own = {share, "the host's wake-up"};
  if (part.bus.error_us > 0) own = {own.share + part.bus.error_us / time_us, own.source + ", and the bus"};
  const auto share_with = [&](double us) { return own.share + us / time_us; };

  auto beyond_host =
      with_allowance(found, of, share_with(growth_us(part, slowest_factors(change_), time_us) + part.bus.growth_us));
  if (part.bus.witness && beyond_host.change > beyond_host.tolerance && beyond_host.low > 0)
    beyond_host.kind = outcome::regressed;
  auto numbers = failing_as(compare_with_baseline(found, of, own), beyond_host);
  if (beyond_host.kind == outcome::regressed) return numbers;
  if (numbers.low > share_with(-least_saving_us(part, change_)))
    return change_.cancels && !change_.is_busy ? numbers : in_doubt(numbers, beyond_host);

  // The host's part is too noisy to be held to the tolerance, but a pass must rule out more than a host's usual drift.
  const host_factors drift{1 + slack_on_known_host.code, 1 + slack_on_known_host.driver};
  const auto within_drift = with_allowance(found, of, share_with(growth_us(part, drift, time_us) + part.bus.drift_us));
  if (within_drift.high >= within_drift.tolerance || numbers.change > 2 * own.share) {
    numbers.kind = outcome::inconclusive;
    numbers.hopeless = within_drift.hopeless;
    return numbers;
  }
  const auto saving_us = most_saving_us(part, change_);
  const bool is_faster =
      saving_us && -numbers.high > share_with(*saving_us + part.bus.saving_us - std::min(device_us, 0.0));
  if (numbers.kind != outcome::improved || !is_faster) numbers.kind = outcome::pass;
  return numbers;
}

// A host that others share slowed Python by up to twice what its references showed, but not in every process.
bool host_comparison::shows_in_every_run(const comparison& numbers) const {
  const double explained = numbers.reference * (1 + numbers.tolerance) * seen_factor(change_, numbers.of);
  return is_each_run_slower({explained}, all_values(now_, numbers.of));
}

comparison host_comparison::compare_unsplit(const estimate& found, const quantity& of,
                                            const resolved_tolerance& allowed) const {
  const auto numbers = compare_with_baseline(found, of, allowed);
  const double factor = change_.is_busy ? busy_factor : seen_factor(change_, of);
  if (factor < 1 + reference_error || numbers.change <= numbers.tolerance) return numbers;
  auto beyond_host = with_allowance(found, of, (1 + allowed.share) * factor - 1);
  if (!shows_in_every_run(numbers)) beyond_host.kind = outcome::inconclusive;
  const auto failing = failing_as(numbers, beyond_host);
  return beyond_host.kind == outcome::regressed ? failing : in_doubt(failing, beyond_host);
}

comparison host_comparison::compare_gaps(const estimate& found, const resolved_tolerance& allowed, double gaps_us,
                                         const bus_part& bus) const {
  const double growth = (change_.is_new ? slack_on_new_host : slack_on_known_host).driver;
  return with_allowance(found, {},
                        allowed.share + (growth * gaps_us + wake_up_us + bus.error_us + bus.growth_us) /
                                            found.scale.value(found.reference));
}

std::optional<std::string> host_comparison::why_not_the_host(const comparison& numbers, const profile& before,
                                                             const profile& now) const {
  if (numbers.kind != outcome::inconclusive || numbers.runs < runs_to_give_up || change_.is_busy || !change_.references)
    return std::nullopt;
  if (runs_new_code(numbers, before, now))
    return "time alone would be in doubt, but the body also runs new code of its own";
  if (numbers.low <= numbers.tolerance) return std::nullopt;
  const auto code_before = recorded(quantity_kind::host_code_time);
  const auto driver_before = recorded(quantity_kind::driver_time);
  const double hosts_share = code_before && driver_before && numbers.of.kind == quantity_kind::time
                                 ? std::min(1.0, (*code_before + *driver_before) / numbers.reference)
                                 : 1;
  const auto grew_by = [&](const char* calls, double share) {
    const auto earlier = value_in(before.calls, calls);
    return earlier && value_in(now.calls, calls) > *earlier * (1 + share);
  };
  if (numbers.of.kind == quantity_kind::launch_cost && grew_by("launches", numbers.tolerance / 2))
    return "time alone would be in doubt, but the body also launches more kernels";
  if (grew_by("synchronisations", 0) && numbers.low > hosts_share * (change_.references->most - 1))
    return "time alone would be in doubt, but the body also synchronises more often";
  if (!has_slower_code(numbers.of) || (numbers.of.kind == quantity_kind::launch_cost && !shows_in_every_run(numbers)))
    return std::nullopt;
  return "time alone would be in doubt, but the body's own code has grown by more than the host explains";
}

// For a host time that is surely slower, and beyond its tolerance both by its estimate and by that code.
bool host_comparison::runs_new_code(const comparison& numbers, const profile& before, const profile& now) const {
  if (numbers.of.kind == quantity_kind::time || numbers.low <= 0 || numbers.change <= numbers.tolerance) return false;
  const auto host_us = recorded(quantity_kind::host_time);
  return host_us && new_code_us(before, now) > numbers.tolerance * *host_us;
}

bool host_comparison::has_slower_code(const quantity& judged) const {
  const auto code_before = recorded(quantity_kind::host_code_time);
  const auto code_now = median_of(now_, quantity_kind::host_code_time);
  const auto host_before = recorded(quantity_kind::host_time);
  const auto host_now = median_of(now_, quantity_kind::host_time);
  if (!code_before || !code_now || !host_before || !host_now) return false;
  const double slack = (change_.is_new ? slack_on_new_host : slack_on_known_host).code;
  // Code that calls CUDA slows down with the driver, where a step makes enough calls to tell.
  const double driver_before = recorded(quantity_kind::driver_time).value_or(0);
  const double driver_now = median_of(now_, quantity_kind::driver_time).value_or(0);
  const double driver = driver_before > least_telling_driver_us ? driver_now / driver_before : 0;
  const double factor = std::max(change_.references->most_of_cpu, driver);
  // A trace counts short stretches of code as the driver's, and on a slower host they are no longer short.
  const double moved_us = driver > 0 ? 0 : std::max(0.0, driver_before * factor * (1 + slack) - driver_now);
  const double explained_us = *code_before * std::max(slowest_factors(change_).code, factor * (1 + slack)) + moved_us;
  const bool is_beyond_noise = *code_now > traced_code_error * *code_before * slowest_factors(change_).code ||
                               is_each_run_slower(all_values(before_, judged), all_values(now_, judged));
  return is_beyond_noise && *code_now - explained_us > std::max(0.0, *host_now - *host_before) / 3;
}

std::string host_comparison::reason_for(const comparison& numbers, const bus_part& bus) const {
  if (bus.witness)
    return formatted(
        "{}, and {}",
        numbers.kind == outcome::regressed ? core::reason_for(numbers) : step_text(numbers) + ", which may be the host",
        *bus.witness);
  if (numbers.kind == outcome::regressed)
    return core::reason_for(numbers) + (change_.cancels ? "" : ", and by more than the host itself explains");
  const auto step = step_text(numbers);
  const char* way_out = "cugate ab tells which it is";
  if (change_.is_busy) return formatted("{} on a host whose cores were busy; measure when it is idle", step);
  if (bus.drift_us > 0)
    return formatted("{} with transfers, which can differ by that much between hosts; {}", step, way_out);
  if (!change_.references) {
    return formatted("{} outside the device's work, with no reference to tell a slower host from slower code; {}{}",
                     step, way_out, reference_ratios(now_, now_) ? ", and cugate record --force adds references" : "");
  }
  const double ratio = change_.references->most_of_cpu;
  if (numbers.low <= numbers.tolerance && ratio < 1) {
    return formatted("{} on a host that takes {} less for fixed work, which could hide slower code; {}", step,
                     percent_text(1 - ratio), way_out);
  }
  const auto seen = change_.references->most > 1 + reference_error
                        ? formatted("takes up to {} longer for fixed work", percent_text(change_.references->most - 1))
                        : std::string("can vary by that much");
  return formatted("{} on a host that {}, so it may be the host or the code; {}", step, seen, way_out);
}

}  // namespace cugate::core

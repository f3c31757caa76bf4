#include "core/comparison/quantities.hpp"

#include <algorithm>
#include <set>

#include "core/comparison/compare.hpp"
#include "core/comparison/differences.hpp"
#include "core/comparison/host_part.hpp"
#include "core/comparison/kept_profile.hpp"
#include "core/comparison/reasons.hpp"
#include "core/comparison/roles.hpp"
#include "core/comparison/work_evidence.hpp"
#include "core/explanation/callers.hpp"
#include "core/explanation/figures.hpp"
#include "core/explanation/kernel_match.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

constexpr double suspicious_speedup = 3;
// Nothing confirms a warning in another process, so it takes a step that no single trace fakes.
constexpr double clear_kernel_change = 0.05;
constexpr double clear_kernel_growth_us = 1;

bool is_kernel(const comparison& numbers) { return numbers.of.kind == quantity_kind::kernel_time; }

bool is_hosts(const quantity& of) {
  return of.kind == quantity_kind::host_time || of.kind == quantity_kind::launch_cost;
}

class measurement_comparison {
 public:
  measurement_comparison(const result& measured, const std::vector<card_runs>& now, const baseline_suite& suite,
                         const policy& rules)
      : measured_(measured), now_(now), suite_(suite), rules_(rules) {
    const auto recorded = main_quantity(baseline_, baseline_.cards);
    if (recorded == main_quantity(measured, now) || has_page_faults(now)) main_ = recorded;
    awaited_ = awaited_quantity();
  }

  verdict judge() {
    std::set<quantity> others;
    for (const auto& card : now_) {
      for (const auto& item : card.values) others.insert(item.first);
    }
    for (const auto& of : others) {
      if (of == measured_.headline || of.traits().effect == effect::informs) continue;
      if (of.kind == quantity_kind::range_time && !measured_.assertion.each_range) continue;
      if (auto numbers = compare(of)) decided_.others.push_back(std::move(*numbers));
    }
    decided_.comparison = compare(measured_.headline);
    decided_.differences = explaining_differences(baseline_, measured_);
    if (auto scaled = bus_.note()) decided_.notes.push_back(std::move(*scaled));
    note_launches();
    weigh_kernels();
    combine();
    doubt_a_speedup();
    note_ungated_ranges();
    return std::move(decided_);
  }

 private:
  bool has_profiles() const { return baseline_.profile && measured_.profile; }

  // The blocking kernel holds no copy engine, so a body can wait for a copy on another stream before its time begins.
  bool waits_beside_the_timer() const {
    return has_profiles() && measured_.setup.method == timing::events && !has_page_faults(baseline_.cards) &&
           value_in(measured_.profile->calls, "synchronisations") > 0.0;
  }

  // A slower host alone can make a body bound that was not, such as one launch from Python. Its host time then keeps
  // the limit that it had.
  bool is_held_to_its_launches() const {
    return is_bound_by_launches(measured_, now_) &&
           (is_bound_by_launches(baseline_, baseline_.cards) || !host_.explains_slight_growth());
  }

  // Launches are judged in units of an empty one, unless the host's time is mostly the body's own code, or `ab` has
  // made a unit needless.
  bool awaits_host_time() const {
    const bool needs_no_unit =
        rules_.evidence == evidence::interleaved && is_bound_by_launches(baseline_, baseline_.cards);
    return is_held_to_its_launches() && (host_.is_mostly_code() || needs_no_unit) && !measured_.assertion.host_factor &&
           !measured_.assertion.host_growth_us;
  }

  // The quantity that is the caller's wait for the host, if there is one.
  std::optional<quantity> awaited_quantity() const {
    if (awaits_host_time()) return quantity_kind::host_time;
    const bool is_split = !(main_ == measured_.headline) || (median_of(baseline_.cards, quantity_kind::driver_time) &&
                                                             !median_of(baseline_.cards, quantity_kind::device_time));
    if (is_split && waits_for_host(baseline_) && waits_for_host(measured_)) return measured_.headline;
    return std::nullopt;
  }

  bus_part bus_part_of(const quantity& of) const { return value_in(bus_parts_, of).value_or(bus_part{}); }

  // The change in device time, which has a verdict of its own, and need not be answered for again.
  double judged_device_us() const {
    for (const auto& numbers : decided_.others) {
      if (numbers.of == main_ && numbers.kind != outcome::regressed) return numbers.now - numbers.reference;
    }
    return 0;
  }

  comparison compare_by_role(const estimate& found, const quantity& of) {
    const double level = found.scale.value(found.reference);
    auto allowed = resolve_tolerance(rules_, measured_, suite_, level, of == awaited_ ? measured_.headline : of);
    if (of.kind == quantity_kind::compute_time) allowed.share = bus_.compute_tolerance(allowed.share);
    if (is_hosts(of)) allowed.share += bus_.host_time_slack();
    const auto on_bus = bus_.part_of(of, allowed.share, host_.is_busy());
    if (on_bus) bus_parts_[of] = *on_bus;
    const bool is_headline = of == measured_.headline;
    if (is_headline && !(of == main_) && !(of == awaited_)) {
      const double gaps_us = std::max(0.0, level - median_of(baseline_.cards, main_).value());
      return host_.compare_gaps(found, allowed, gaps_us, bus_part_of(of));
    }
    const bool both_wait = waits_for_host(baseline_) && waits_for_host(measured_);
    if (of == awaited_ || on_bus) {
      auto part = is_headline && both_wait ? host_.part_of_call(level)
                  : of == awaited_         ? host_.part_of_host_time(level)
                                           : host_part{};
      part.bus = bus_part_of(of);
      return host_.compare_awaited(found, of, allowed, part, is_headline ? judged_device_us() : 0);
    }
    return is_hosts(of) || (is_headline && both_wait) ? host_.compare_unsplit(found, of, allowed)
                                                      : compare_with_baseline(found, of, allowed);
  }

  // A long step's baseline keeps runs only of its longest kernels and ranges. Its profile is one run of the others.
  std::optional<recorded_level> level_of_one_run(const quantity& of) const {
    const auto us = value_in(profiled_times_, of);
    if (!us) return std::nullopt;
    baseline_entry lone;
    lone.setup = baseline_.setup;
    lone.cards.emplace_back().values[of] = {*us};
    return level_in(lone, of, measured_);
  }

  void settle_by_host(comparison& numbers) {
    const bool is_awaited = numbers.of.kind == quantity_kind::time && waits_for_host(measured_);
    if (!(is_hosts(numbers.of) || is_awaited) || !has_profiles()) return;
    auto why = host_.why_not_the_host(numbers, *baseline_.profile, *measured_.profile);
    if (!why) return;
    numbers.kind = outcome::regressed;
    settled_by_[numbers.of] = std::move(*why);
  }

  void weigh_the_work(comparison& numbers, const estimate& found) {
    const bool is_on_bus = bus_parts_.count(numbers.of) != 0;
    // Counts say nothing of the host's work.
    if (numbers.of == awaited_ || (numbers.doubt == doubt::host && !is_on_bus)) return;
    if (can_be_settled(baseline_) && !is_on_bus) numbers.detectable = detectable_work(found, numbers.tolerance);
    if (auto why = has_profiles() ? settle_by_work(numbers, *baseline_.profile, *measured_.profile) : std::nullopt)
      settled_by_[numbers.of] = std::move(*why);
  }

  std::optional<comparison> compare(const quantity& of) {
    auto before = level_in(baseline_, of, measured_);
    if (!before) before = level_of_one_run(of);
    if (!before) return std::nullopt;
    const auto found = estimate_against(*before, scores_of(now_, of, before->scale), rules_.evidence);
    auto numbers = compare_by_role(found, of);
    numbers.gating = of == main_ || of.traits().effect == effect::fails || of.kind == quantity_kind::range_time ||
                     (of.kind == quantity_kind::device_time && waits_beside_the_timer());
    settle_by_host(numbers);
    if (of == main_ || of.kind == quantity_kind::compute_time) weigh_the_work(numbers, found);
    const bool is_devices = of.is_timed() && !is_hosts(of) && !(of == awaited_) && bus_parts_.count(of) == 0;
    if (is_devices && has_profiles())
      leave_open_for_the_card(numbers, found.scale.share(found.least_shift), *baseline_.profile, *measured_.profile);
    if (found.spread_assumed && of == main_)
      decided_.notes.emplace_back("too few runs to know the spread between processes, so a cautious one is assumed");
    return numbers;
  }

  void note_launches() {
    if (!is_bound_by_launches(measured_, now_)) return;
    decided_.notes.push_back(
        formatted("bound by launches: the caller waits {} for the host, and the device needs only {}",
                  duration_text(*median_of(now_, quantity_kind::host_time)), duration_text(decided_.comparison->now)));
    if (!is_held_to_its_launches() || (awaited_ && host_.is_mostly_code())) return;
    for (auto& numbers : decided_.others) numbers.gating |= numbers.of.kind == quantity_kind::launch_cost;
  }

  // What kernels that became faster, or are gone, have saved.
  double saved_us() const {
    double saved = 0;
    for (const auto& numbers : decided_.others) {
      if (is_kernel(numbers) && numbers.high < -numbers.tolerance) saved += numbers.reference - numbers.now;
    }
    for (const auto& pair :
         has_profiles() ? match_kernels(*baseline_.profile, *measured_.profile) : std::vector<kernel_pair>{}) {
      if (pair.now == nullptr) saved += pair.before->time_us;
    }
    return saved;
  }

  void weigh_kernels() {
    const double saved = saved_us();
    for (auto& numbers : decided_.others) {
      const double growth_us = numbers.now - numbers.reference;
      if (!is_kernel(numbers) || saved > growth_us / 2) continue;  // the work moved, or none was added
      numbers.gating = measured_.assertion.each_kernel;
      const bool clear =
          numbers.kind == outcome::regressed && numbers.low > clear_kernel_change && growth_us > clear_kernel_growth_us;
      if (clear && !numbers.gating) slower_kernels_.push_back(numbers);
    }
  }

  // Beside the main quantity and the caller's wait, a time that is merely unsure, or better, says nothing.
  int weight_of(const comparison& numbers) const {
    const auto& asked = measured_.assertion;
    if (!numbers.gating) return -1;
    if (asked.advisory && !rules_.gate_advisory && !asked.gates_alone(numbers.of) && decided_.has_parts_for(asked))
      return -1;
    const bool is_main = numbers.of == main_;
    const bool counts = is_main || numbers.of == awaited_;
    if (numbers.kind == outcome::regressed) return is_main ? 8 : 7;
    if (numbers.is_left_open) return 4;  // any other doubt may still become a failure
    if (numbers.kind == outcome::inconclusive && (counts || numbers.change > numbers.tolerance)) return is_main ? 6 : 5;
    if (numbers.kind == outcome::improved && (counts || !numbers.of.is_timed())) return is_main ? 3 : 2;
    return is_main ? 1 : 0;
  }

  std::string reason_of(const comparison& numbers) const {
    const bool is_about_host =
        numbers.kind == outcome::inconclusive
            ? numbers.doubt == doubt::host
            : numbers.kind == outcome::regressed && (numbers.of == awaited_ || bus_parts_.count(numbers.of) != 0);
    return is_about_host && settled_by_.count(numbers.of) == 0 ? host_.reason_for(numbers, bus_part_of(numbers.of))
                                                               : reason_for(numbers);
  }

  void combine() {
    int heaviest = weight_of(*decided_.comparison);
    for (std::size_t i = 0; i < decided_.others.size(); ++i) {
      if (weight_of(decided_.others[i]) <= heaviest) continue;
      heaviest = weight_of(decided_.others[i]);
      decided_.decided_by = i;
    }
    const auto& numbers = decided_.deciding();
    decided_.kind = heaviest > 0 ? numbers.kind : outcome::pass;
    decided_.reason = heaviest > 0                      ? reason_of(numbers)
                      : measured_.assertion.each_kernel ? "no kernel is slower"
                                                        : "no range is slower";
    if (const auto why = value_in(settled_by_, numbers.of)) {
      if (numbers.kind == outcome::pass) decided_.reason = *why;
      if (numbers.kind != outcome::pass) decided_.notes.push_back(*why);
    }
    if (decided_.decided_by && heaviest > 0) decided_.reason.insert(0, title_of(numbers.of) + ": ");

    for (const auto& other : decided_.others) {
      if (other.gating && other.kind == outcome::regressed)
        decided_.differences.push_back(title_of(other.of) + ' ' + step_text(other));
    }
    for (const auto& kernel : decided_.kind == outcome::regressed ? std::vector<comparison>{} : slower_kernels_) {
      decided_.warnings.push_back(formatted("the kernel {} is slower, {}; .each_kernel() would fail for that",
                                            kernel.of.name, step_text(kernel)));
    }
  }

  void note_ungated_ranges() {
    if (!measured_.assertion.each_range || !measured_.profile) return;
    std::set<std::string> ungated;
    for (const auto& kernel : baseline_.profile ? baseline_.profile->kernels : std::vector<kernel_profile>())
      ungated.insert(kernel.range);
    ungated.erase("");
    bool has_any = false;
    for (const auto& numbers : decided_.others) {
      if (numbers.of.kind != quantity_kind::range_time) continue;
      has_any = true;
      ungated.erase(numbers.of.name);
    }
    if (has_any && ungated.empty()) return;
    const auto why =
        ungated.empty()
            ? ".each_range() finds no NVTX range in both this build and its baseline; if it has some, run cugate "
              "record --force"
            : formatted(".each_range() cannot gate {}: renamed, gone, or open only while a graph is captured",
                        list_text({ungated.begin(), ungated.end()}));
    if (has_any || !rules_.strict || decided_.kind == outcome::regressed) return decided_.warnings.push_back(why);
    decided_.kind = outcome::error;
    decided_.reason = why;
  }

  void doubt_a_speedup() {
    const auto& time = *decided_.comparison;
    const auto idle =
        has_profiles() ? why_idle(decided_.deciding(), *baseline_.profile, *measured_.profile) : std::nullopt;
    if (idle) {
      decided_.kind = outcome::error;
      decided_.reason =
          formatted("the body has stopped doing its work: {}. If that is meant, record it with --force", *idle);
    } else if (decided_.kind == outcome::improved && time.of.is_timed() &&
               time.reference > suspicious_speedup * time.now) {
      decided_.too_good = true;
      decided_.warnings.push_back(
          formatted("{} times as fast as its baseline; check that it still does all of its work",
                    significant(time.reference / time.now, 2)));
    }
  }

  const result& measured_;
  const std::vector<card_runs>& now_;
  const baseline_suite& suite_;
  const policy& rules_;
  const bus_comparison bus_{*suite_.find(measured_.id), now_, rules_.evidence};
  const baseline_entry& baseline_ = bus_.baseline();
  const std::map<quantity, double> profiled_times_ = times_in_profile(baseline_);
  quantity main_ = measured_.headline;
  std::optional<quantity> awaited_;
  host_comparison host_{baseline_, now_, rules_.evidence};
  verdict decided_;
  std::map<quantity, bus_part> bus_parts_;
  std::map<quantity, std::string> settled_by_;
  std::vector<comparison> slower_kernels_;
};

}  // namespace

verdict judge_quantities(const result& measured, const std::vector<card_runs>& now, const baseline_suite& suite,
                         const policy& rules) {
  return measurement_comparison(measured, now, suite, rules).judge();
}

}  // namespace cugate::core

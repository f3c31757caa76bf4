#include "measure/sampling/sampler.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cugate/error.hpp>
#include <fstream>
#include <memory>
#include <thread>
#include <utility>

#include "core/statistics/summary.hpp"
#include "measure/sampling/slow_call_watch.hpp"
#include "measure/sampling/sustained.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

// Long enough that the timer's own few microseconds are a quarter of a percent of a batch.
constexpr double round_us = 1000;
// On an H100, samples that are queued further back read some 0.7 us longer, and vary three times as much.
constexpr std::size_t most_samples_in_round = 2;
constexpr double settled_change = 0.01;
constexpr double throttled_share = 0.9;
constexpr int most_retakes = 6;

template <class T>
void extend(std::vector<T>& to, const std::vector<T>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

std::size_t how_many(double fit, std::size_t least, std::size_t most) {
  return static_cast<std::size_t>(
      std::clamp(std::ceil(fit), static_cast<double>(std::min(least, most)), static_cast<double>(most)));
}

double clock_of(const round& taken) { return taken.clocks_mhz.empty() ? 0 : taken.clocks_mhz.front(); }

class collector {
 public:
  collector(sample_source& source, const sampling_rules& rules, const pacing& time)
      : source_(&source), rules_(rules), time_(time) {}

  // Until a round is no faster than the one before it and the clock has stopped rising.
  void warm_up() {
    start_us_ = time_.now_us();
    auto last = source_->take_checked(1, 1);
    plan_for(last);
    // A lone call and a batch of them take different times.
    for (bool comparable = batch_ == 1; time_.now_us() - start_us_ < rules_.cap_us; comparable = true) {
      auto next = source_->take_checked(count_, batch_);
      const bool falling = median(next.us) < median(last.us) * (1 - settled_change) - rules_.resolution_us;
      const bool rising_clock = clock_of(next) > clock_of(last) * (1 + settled_change);
      plan_for(next);
      last = std::move(next);
      if (comparable && !falling && !rising_clock) break;
    }
  }

  void take_round() {
    const auto wanted = rules_.exactly ? std::min(count_, *rules_.exactly - kept_.us.size()) : count_;
    auto taken = take(wanted);
    while (is_throttled(taken) && retakes_ < most_retakes && !taken.starts_anew) {
      time_.pause_us(round_us * (1 << retakes_++));
      taken = take(wanted);
    }
    if (taken.starts_anew) {
      kept_ = {};
      watched_ = {};
      rounds_ = 0;
    }
    if (is_throttled(taken)) {
      warn(kept_.warnings,
           {{formatted("the SM clock stayed throttled, at {:.0f} of {:.0f} MHz", clock_of(taken), full_clock_mhz_),
             warning_code::throttled}});
    }
    kept_.append(taken);
    watched_.add(taken.us, batch_, preempted_us_);
    ++rounds_;
  }

  bool has_exact_count() const { return rules_.exactly && kept_.us.size() >= *rules_.exactly; }

  bool is_done(bool out_of_time) const {
    if (rules_.exactly) return has_exact_count();
    const auto count = kept_.us.size();
    // Three are the fewest from which an outlier can be dropped; more are taken unless each is slow.
    const std::size_t fewest = call_us_ > 100'000 ? 3 : rotation;
    if (count < std::max(fewest, rules_.at_least)) return false;
    if (out_of_time) return true;
    // Enough for a slow mode to show, unless each sample is long enough to average over one.
    const bool averages = rules_.largest_batch > 1 || call_us_ > round_us;
    return rounds_ % rotation == 0 && count >= (averages ? rotation : 2 * rotation) &&
           is_precise(kept_.us, rules_.resolution_us);
  }

  // These calls are no samples, so the time of a call is the same whether few or many are watched.
  void watch_for_slow_calls() {
    if (rules_.exactly) return;
    const bool is_warm = source_->stop_flushing();
    auto seen = is_warm ? slow_call_watch{} : watched_;
    const double start = is_warm ? time_.now_us() : start_us_;
    const auto spent_us = [&] { return time_.now_us() - start; };
    while (spent_us() < rules_.cap_us && seen.wants_more(spent_us() < rules_.watch_us, rules_.resolution_us)) {
      const auto taken = take(count_);
      if (taken.starts_anew) break;
      if (!is_throttled(taken)) seen.add(taken.us, batch_, preempted_us_);
    }
    if (seen.calls() > watched_.calls()) watched_ = std::move(seen);
  }

  samples release() {
    kept_.slow_calls_us = watched_.added_us();
    return std::move(kept_);
  }

 private:
  round take(std::size_t count) {
    const bool on_host = source_->waits_for_host();
    const double before = on_host ? time_.preempted_us() : 0;
    auto taken = source_->take_checked(count, batch_);
    preempted_us_ = on_host ? time_.preempted_us() - before : 0;
    return taken;
  }

  void plan_for(const round& taken) {
    // A timer that reads zero says only that the batch was shorter than its tick, and a first call may do less.
    const auto most_growth = median(taken.us) > 0 ? 1024 : 8;
    call_us_ = std::max(median(taken.us), 1e-4);
    batch_ = how_many(round_us / call_us_, call_us_ < 5 * round_us ? 2 : 1,
                      std::min(rules_.largest_batch, batch_ * most_growth));
    const double sample_us = call_us_ * static_cast<double>(batch_) + rules_.overhead_us;
    count_ = how_many(std::floor(round_us / sample_us), 1, most_samples_in_round);
    // One reading can be too high, so a clock counts once two in a row reach it.
    full_clock_mhz_ =
        std::max(full_clock_mhz_, std::min(std::exchange(last_clock_mhz_, clock_of(taken)), clock_of(taken)));
  }

  bool is_throttled(const round& taken) const {
    return !taken.clocks_mhz.empty() && clock_of(taken) < throttled_share * full_clock_mhz_;
  }

  sample_source* source_;
  const sampling_rules& rules_;
  const pacing& time_;
  double start_us_ = 0;
  double preempted_us_ = 0;  // during the latest round
  double full_clock_mhz_ = 0;
  double last_clock_mhz_ = 0;
  double call_us_ = 0;
  std::size_t batch_ = 1;
  std::size_t count_ = 1;
  std::size_t rounds_ = 0;
  int retakes_ = 0;
  samples kept_;
  slow_call_watch watched_;
};

}  // namespace

void samples::append(const samples& more) {
  extend(us, more.us);
  extend(host_us, more.host_us);
  extend(host_launches, more.host_launches);
  extend(clocks_mhz, more.clocks_mhz);
  for (const auto& [name, phase] : more.phases) {
    phases[name].on_host = phase.on_host;
    extend(phases[name].us, phase.us);
  }
}

round sample_source::take_checked(std::size_t count, std::size_t batch) {
  auto taken = take(count, batch);
  if (const auto fault = fault_in_samples(taken.us))
    throw error("the timer gave a time that no call can take: " + *fault);
  return taken;
}

pacing real_time() {
  using microseconds = std::chrono::duration<double, std::micro>;
  // Its second number is the time on a run queue, in nanoseconds. A sandbox may lack the file.
  const auto schedule = std::make_shared<std::ifstream>("/proc/thread-self/schedstat");
  const auto preempted_us = [schedule] {
    double running_ns = 0;
    double waiting_ns = 0;
    schedule->seekg(0) >> running_ns >> waiting_ns;
    return waiting_ns / 1000;
  };
  return {[] { return microseconds(std::chrono::steady_clock::now().time_since_epoch()).count(); },
          [](double us) { std::this_thread::sleep_for(microseconds(us)); }, preempted_us};
}

void check_first_call(std::vector<warning>& warnings, double first_us, double later_us, double notable_us) {
  constexpr double suspicious_factor = 4;
  if (first_us < suspicious_factor * later_us || first_us < later_us + notable_us) return;
  warnings.push_back(
      {formatted("the first call took {} and later ones {}; if the body uses up its input, restore it with a reset "
                 "and measure cold",
                 duration_text(first_us), duration_text(later_us)),
       warning_code::first_call});
}

std::vector<samples> collect(const std::vector<sample_source*>& sources, const sampling_rules& rules,
                             const pacing& time) {
  std::vector<samples> all;
  all.reserve(sources.size());
  if (rules.one_call || rules.sustained) {
    for (auto* source : sources)
      all.push_back(rules.one_call ? source->take(1, 1) : collect_sustained(*source, rules, time));
    return all;
  }
  std::vector<collector> collectors;
  collectors.reserve(sources.size());
  for (auto* source : sources) collectors.emplace_back(*source, rules, time).warm_up();

  const double deadline = time.now_us() + rules.cap_us * static_cast<double>(sources.size());
  const auto all_done = [&] {
    const bool late = time.now_us() > deadline;
    return std::all_of(collectors.begin(), collectors.end(),
                       [late](const collector& one) { return one.is_done(late); });
  };
  for (std::size_t turn = 0; !all_done(); ++turn) {
    for (std::size_t i = 0; i < collectors.size(); ++i) {
      auto& next = collectors[(i + turn) % collectors.size()];  // each goes first equally often
      if (!next.has_exact_count()) next.take_round();
    }
  }

  for (auto& one : collectors) one.watch_for_slow_calls();
  for (auto& one : collectors) all.push_back(one.release());
  return all;
}

}  // namespace cugate::core

// A time that depends on the host: how much of a change the host itself may explain, and the verdict that leaves.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/comparison/bus_part.hpp"
#include "core/comparison/compare.hpp"

namespace cugate::core {

/// The host of the runs against that of the baseline.
struct host_change {
  bool cancels = false;            // both sides ran by turns on it
  bool is_busy = false;            // and the baseline's was not
  bool is_new = false;             // its card is, and so presumably the machine
  bool has_other_threads = false;  // the body hands work to them, as PyTorch does in backward()
  /// The times of the references, as multiples of the baseline's. None if a side lacks them.
  struct ratios {
    double least = 1;
    double most_of_cpu = 1;
    double most = 1;  // with the driver's
    double of_driver = 1;
  };
  std::optional<ratios> references;
};

/// Of a time, the parts that follow the host. Hidden ones run beside the device's work, and show only on a slower host.
struct host_part {
  double code_us = 0;
  double driver_us = 0;
  double hidden_code_us = 0;
  double hidden_driver_us = 0;
  bus_part bus{};
};

/// The baseline's runs on the cards of `now`, if it has them all. Otherwise none.
std::vector<card_runs> cards_to_compare(const baseline_entry& baseline, const std::vector<card_runs>& now);

/// Judges the times of one measurement with the host in mind.
class host_comparison {
 public:
  host_comparison(const baseline_entry& baseline, const std::vector<card_runs>& now, evidence source);

  bool is_busy() const { return change_.is_busy; }
  /// Whether the body's own code takes more of its host time than CUDA does, or it waits for other threads.
  bool is_mostly_code() const;
  /// Whether the host time grew by no more than its own absolute tolerance, nor than this host explains.
  bool explains_slight_growth() const;
  /// Of a call of `call_us` that waits for the host. The rest is the device's, whether or not it has a record.
  host_part part_of_call(double call_us) const;
  /// Of a host time.
  host_part part_of_host_time(double host_us) const;

  /// For the time that a caller waits, or one with transfers. It is `regressed` beyond all that the host may explain,
  /// and passes only if it is not clearly beyond its tolerance; in between it is inconclusive. `device_us` of the
  /// change were judged already.
  comparison compare_awaited(const estimate& found, const quantity& of, const resolved_tolerance& allowed,
                             const host_part& part, double device_us) const;
  /// For a time of which the host's part is not known. It is judged as any other, but does not fail for as much as the
  /// host was seen to be slower.
  comparison compare_unsplit(const estimate& found, const quantity& of, const resolved_tolerance& allowed) const;
  /// For the gaps between launches, which differ between machines and for which nobody waits.
  comparison compare_gaps(const estimate& found, const resolved_tolerance& allowed, double gaps_us,
                          const bus_part& bus) const;

  /// For such a time that is slower and still in doubt: what the trace shows that no host does, if anything.
  std::optional<std::string> why_not_the_host(const comparison& numbers, const profile& before,
                                              const profile& now) const;

  /// For a comparison of these that is `regressed` or has doubt::host.
  std::string reason_for(const comparison& numbers, const bus_part& bus) const;

 private:
  bool shows_in_every_run(const comparison& numbers) const;
  bool runs_new_code(const comparison& numbers, const profile& before, const profile& now) const;
  bool has_slower_code(const quantity& judged) const;
  std::optional<double> recorded(quantity_kind kind) const;
  std::optional<double> recorded_or_now(quantity_kind kind) const;

  std::vector<card_runs> before_;  // the cards of the runs, if the baseline has them all
  const std::vector<card_runs>& now_;
  host_change change_;
};

}  // namespace cugate::core

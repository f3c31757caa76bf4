// A time with transfers in it: what its baseline would take over this host's bus, and how well that is known.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/model/baseline.hpp"
#include "core/model/policy.hpp"

namespace cugate::core {

/// What transfers add to the bounds of a time, beyond the level of the scaled baseline.
struct bus_part {
  double error_us = 0;   // to its tolerance, since no reference is just like the body
  double drift_us = 0;   // and then to what a pass must rule out
  double growth_us = 0;  // or to what fails
  double saving_us = 0;  // or to what counts as faster
  /// How the transfers changed for the worse, by evidence that is the same on every host.
  std::optional<std::string> witness{};
};

class bus_comparison {
 public:
  bus_comparison(const baseline_entry& recorded, const std::vector<card_runs>& now, evidence source);

  /// With each card's transfers scaled by how much longer their references take now.
  const baseline_entry& baseline() const { return scaled_ ? *scaled_ : recorded_; }
  /// Nothing for a quantity that does not depend on the bus. `tolerance` is its own, as a share.
  std::optional<bus_part> part_of(const quantity& of, double tolerance, bool host_is_busy) const;
  /// The share by which the compute time may grow, if all of the device's work may grow by `tolerance`.
  double compute_tolerance(double tolerance) const;
  /// The share that transfers add to the tolerance of host time, as far as the caller spends it on them.
  double host_time_slack() const;
  /// The baseline's profile with its copies scaled too, so that no explanation blames them for the bus.
  profile profile_beside(const profile& now, bool copies_are_cleared) const;
  /// Says by how much the baseline's time was scaled, if notably.
  std::optional<std::string> note() const;

 private:
  const baseline_entry& recorded_;
  const std::vector<card_runs>& now_;
  bool cancels_;
  bool is_new_ = false;
  std::vector<card_runs> before_;  // as recorded, those that are compared; none for a body without transfers
  std::optional<baseline_entry> scaled_;
};

/// The share that transfers add to the tolerance of an entry's quantity, on one of its cards or with no name on
/// another.
double bus_allowance(const baseline_entry& entry, const quantity& of, const std::string& card);

}  // namespace cugate::core

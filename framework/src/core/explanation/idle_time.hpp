// When the device had nothing to do during a call, and whose doing that was.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/model/activity.hpp"

namespace cugate::core {

/// CUPTI's conversion between the two clocks drifts. This moves the device's records just so far that none starts
/// before it was queued, or ends after the host has seen it end.
void align_clocks(traced_call& call);

/// The stretches in which managed memory was moving, in order and apart, with their bytes.
std::vector<activity> merged_page_faults(const traced_call& call);

class idle_time {
 public:
  explicit idle_time(const traced_call& call);

  /// How long, between two moments, the device waited for the host to queue more work or to return.
  double starved_us(double from_us, double to_us) const { return starved_until(to_us) - starved_until(from_us); }

  struct gap {
    double count = 0;
    double us = 0;
  };
  /// The rest, when the next piece of work had been queued and was yet to start: by the range of that work.
  const std::map<std::string, gap>& gaps() const { return gaps_; }

 private:
  struct stretch {
    double start_us;
    double end_us;
    double earlier_us;  // in those before it
  };

  void starve(double from_us, double to_us);
  double starved_until(double us) const;

  std::vector<stretch> starved_;
  std::map<std::string, gap> gaps_;
};

}  // namespace cugate::core

#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/description.hpp"

namespace cugate::core {

/// The runs taken on one physical device.
struct card_runs {
  std::string card;
  std::vector<double> times_us;
  std::optional<double> host_us;
  std::optional<double> clock_mhz;
};

/// Of logarithms of times, with its degrees of freedom.
struct variance {
  double value = 0;
  double df = 0;
};

struct spread {
  variance process;  // between processes on one card
  variance card;     // between cards
};

struct baseline_entry : description {
  std::vector<card_runs> cards;
  core::spread earlier_spread;  // of the runs that these replaced
  std::string reason;
  std::string date;
  core::tolerance tolerance;  // set by hand
  std::string note;           // set by hand

  std::size_t run_count() const {
    std::size_t count = 0;
    for (const auto& card : cards) count += card.times_us.size();
    return count;
  }
};

/// One file: a suite's entries on one device.
struct baseline_suite {
  std::string device;
  core::tolerance tolerance;  // set by hand
  std::string note;           // set by hand
  std::map<identity, baseline_entry> entries;

  const baseline_entry* find(const identity& id) const {
    const auto found = entries.find(id);
    return found == entries.end() ? nullptr : &found->second;
  }
};

}  // namespace cugate::core

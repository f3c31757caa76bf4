#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/model/baseline.hpp"
#include "core/model/warning.hpp"

namespace cugate::core {

/// One measurement in one process: the unit of evidence.
struct run {
  std::string id;
  std::string card;                   // the physical device; see is_known_card()
  std::vector<double> samples;        // of the headline quantity
  std::vector<double> clocks_mhz;     // one for each sample, or none
  std::map<quantity, double> values;  // summarise() adds those that come from the samples
  bool busy = false;                  // another process was using the device
};

/// A card that a file does not identify is "", or "?0", "?1" and so on if the file has several.
inline bool is_known_card(const std::string& card) { return !card.empty() && card.front() != '?'; }

struct measured {
  std::vector<run> runs;
};

struct skipped {
  std::string why;
  bool required = false;  // the skip fails a strict run
};

enum class error_code {
  other,
  timed_out,            // its process was ended at the time limit
  throttled,            // its harness discarded every sample
  unreadable_baseline,  // the file that would hold its baseline is malformed
};

struct failed {
  std::string why;
  error_code code = error_code::other;
};

/// Where a compiled kernel is looked up if its own compiler has no entry for it.
struct earlier_baseline {
  std::string device;
  std::optional<baseline_entry> entry;  // none if the kernel is new there too
};

/// Every run of one measurement, or the reason why there is none.
struct result : description {
  std::string device;  // selects the baseline
  std::variant<measured, skipped, failed> state;
  std::optional<std::string> limit;  // in words, for an assertion without a baseline; each run has its value
  std::optional<double> peak_bytes_per_s;
  std::map<std::string, double> counters;  // notes, which are not judged
  std::vector<warning> warnings;
  std::vector<std::string> missing_evidence;  // what could not be collected, and why
  bool used_axis_option = false;              // so it does not stand for the gate

  std::string test_case;  // GoogleTest's full name
  std::string file;
  int line = 0;
  std::map<quantity, source_line> lines;  // of a kernel: where most instructions of each class come from
  std::optional<earlier_baseline> earlier;
  double seconds = 0;   // what the test case cost, confirmation included
  std::string rerun;    // a command
  std::string program;  // the command that runs this test alone, for a profiler

  const skipped* skip() const { return std::get_if<skipped>(&state); }
  const failed* failure() const { return std::get_if<failed>(&state); }
  /// None unless it was measured.
  const std::vector<run>& runs() const {
    static const std::vector<run> none;
    const auto* taken = std::get_if<measured>(&state);
    return taken != nullptr ? taken->runs : none;
  }
  /// Only for one that was measured.
  std::vector<run>& runs_to_change() { return std::get<measured>(state).runs; }
};

}  // namespace cugate::core

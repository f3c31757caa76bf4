#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/description.hpp"

namespace cugate::core {

/// One measurement in one process: the unit of evidence.
struct run {
  std::string id;
  std::string card;  // the physical device; empty if unknown
  std::vector<double> samples_us;
  std::vector<double> clocks_mhz;  // one for each sample, or none
  double time_us = 0;              // the samples as one number; set by summarise()
  std::optional<double> host_us;   // how long the call kept the CPU
  std::optional<double> limit_us;  // what time_us must stay under, for an assertion without a baseline
  bool busy = false;               // another process was using the device
};

/// Every run of one measurement, or the reason why there is none.
struct result : description {
  std::string device;  // selects the baseline
  std::vector<run> runs;
  std::string limit;  // in words, for an assertion without a baseline
  std::optional<double> peak_bytes_per_s;
  std::map<std::string, double> counters;
  std::vector<std::string> warnings;

  std::string error;      // why the measurement is invalid
  std::string skipped;    // why it was not taken
  bool required = false;  // whether skipping it fails a strict run

  std::string test_case;  // GoogleTest's full name
  std::string file;
  int line = 0;
  double seconds = 0;  // what the test case cost, confirmation included
  std::string rerun;   // a command
};

}  // namespace cugate::core

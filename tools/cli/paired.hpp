// Two builds, measured by turns on one device: what `ab` does, and each step of `bisect`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cmake_build.hpp"
#include "comparison/compare.hpp"
#include "selection.hpp"

namespace cugate::cli {

struct pairing {
  name_filter wanted;
  std::optional<core::identity> deciding{};        // the one measurement that is worth more runs; by default each is
  std::size_t least_runs = core::confirming_runs;  // of each side
  bool explains = true;                            // what is slower gets profiled on both sides
};

/// Judges `head` with `base` as its baseline. What only one of them has is listed as skipped.
std::vector<core::judged> compare_builds(const built_tests& base, const built_tests& head, core::settings given,
                                         const pairing& plan);

/// The names of the targets that have a wanted test.
std::set<std::string> targets_matching(const std::vector<core::inventory>& targets, const name_filter& wanted);

/// "cugate <words>", with the variables and the --tolerance that make it judge as `given` does.
std::string command_judging_as(core::settings given, const std::string& words);

}  // namespace cugate::cli

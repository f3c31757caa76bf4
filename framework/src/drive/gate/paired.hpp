// Two builds, measured by turns on one device: what `ab` does, and each step of `bisect`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/comparison/compare.hpp"
#include "core/model/verdict.hpp"
#include "drive/project/selection.hpp"

namespace cugate::core {

/// The targets of one side.
using built_tests = std::vector<listed_target>;

/// Those that each of its processes gets.
inline variable_changes variables_of(const built_tests& side) {
  return side.empty() ? variable_changes{} : side.front().variables;
}

struct pairing {
  name_filter wanted;
  std::optional<identity> deciding{};        // the one measurement that is worth more runs; by default each is
  std::size_t least_runs = confirming_runs;  // of each side
  bool explains = true;                      // what is slower gets profiled on both sides
  bool checks_kernels = false;
};

/// Judges `head` with `base` as its baseline. What only one of them has is listed as skipped.
std::vector<judged> compare_builds(const built_tests& base, const built_tests& head, settings given,
                                   const pairing& plan);

/// The names of the targets that have a wanted test.
std::set<std::string> targets_matching(const std::vector<listed_target>& targets, const name_filter& wanted,
                                       bool with_kernel_checks = false);

/// "cugate <words>", with the variables and the --tolerance that make it judge as `given` does. Options may follow.
std::string command_judging_as(settings given, const std::string& words);

}  // namespace cugate::core

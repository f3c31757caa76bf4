#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "commands.hpp"
#include "evidence/loop.hpp"
#include "model/inventory.hpp"
#include "model/result.hpp"

namespace cugate::cli {

/// A regular expression that may match any part of a name. An empty one matches all.
class name_filter {
 public:
  explicit name_filter(const std::string& pattern);
  bool operator()(const std::string& name) const;

 private:
  struct compiled;
  std::shared_ptr<const compiled> pattern_;
};

/// The results that `input` names, with the percentile series it asks for. A filter that matches none is an error.
std::vector<core::result> selected_results(const input_options& input, const core::settings& given);

std::vector<core::test_case> tests_matching(const core::inventory& target, const name_filter& wanted);

/// Those tests of `among` that have a result in `pool` for which `holds` is true.
template <class Predicate>
core::test_set tests_where(const core::evidence_pool& pool, const core::test_set& among, Predicate holds) {
  core::test_set tests;
  for (const auto& test : among) {
    const auto& results = pool.results_of(test);
    if (std::any_of(results.begin(), results.end(), holds)) tests.insert(test);
  }
  return tests;
}

/// Leaves the targets of each build with the cases that `wanted` and the --axis options in `axes` choose. From then on,
/// sweeps have those values in every process that this one starts, so all building must come first. Throws input_error
/// for an axis or a value that no wanted test of any build has.
void choose_tests(const std::vector<std::vector<core::inventory>*>& builds, const name_filter& wanted,
                  const std::vector<std::string>& axes, const core::settings& given);

/// Throws unless `folder` exists: a mistyped path must not read as "no baselines".
void require_folder(const std::string& folder, const char* option);

}  // namespace cugate::cli

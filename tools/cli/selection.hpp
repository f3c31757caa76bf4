#pragma once

#include <memory>
#include <string>
#include <vector>

#include "build_tree.hpp"
#include "commands.hpp"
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

/// read_current_build(), with only the cases that `only` and the --axis options in `axes` choose. From then on, sweeps
/// have those values in every process that this one starts, so any other building must come first.
build_tree read_chosen_tests(const build_options& build, const std::string& only, const std::vector<std::string>& axes,
                             const core::settings& given);

/// Throws unless `folder` exists: a mistyped path must not read as "no baselines".
void require_folder(const std::string& folder, const char* option);

}  // namespace cugate::cli

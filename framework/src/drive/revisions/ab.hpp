// `cugate ab`: one build judged against another.
#pragma once

#include <string>

#include "core/model/verdict.hpp"
#include "drive/revisions/revision_options.hpp"
#include "io/settings/settings.hpp"

namespace cugate::core {

struct ab_request : revision_options {
  std::string base;  // a build tree or, for a benchmark, a checkout that the user built; or else
  std::string base_revision;
  std::string only;
};

/// Builds both sides and measures them by turns. Throws input_error.
gate_report compare_with_base(const ab_request& request, const settings& given);

}  // namespace cugate::core

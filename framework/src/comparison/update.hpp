// Results into baseline entries. Pure: the caller reads and writes the files.
#pragma once

#include <string>

#include "comparison/policy.hpp"
#include "model/verdict.hpp"

namespace cugate::core {

struct update_request {
  std::string reason;
  std::string date;
  bool add = false;     // keep the entry's runs and add these
  bool force = false;   // replace the runs even if nothing changed
  bool chosen = false;  // the user picked measurements by name
};

enum class update_kind { created, replaced, extended, annotated, unchanged, refused };

struct update {
  update_kind kind;
  std::string detail;
};

/// The entry that holds exactly the quiet runs of `measured`, at the precision of the file.
baseline_entry entry_from(const result& measured);

/// Changes the entry only if the measurement really changed, so that a diff shows real changes alone.
update apply_result(baseline_suite& suite, const result& measured, const update_request& request);

struct sensitivity {
  double detectable;         // on a card of the baseline
  double detectable_on_new;  // on any other
  std::string warning;       // empty unless it is too noisy for its tolerance
};

sensitivity sensitivity_of(const baseline_entry& entry, const baseline_suite& suite);

}  // namespace cugate::core

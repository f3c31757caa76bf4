#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "drive/supervisor/supervisor.hpp"

namespace cugate::core {

/// The runs that some cases have had so far, each from a fresh process.
class run_pool {
 public:
  /// With `shuffled`, each process but the first runs the cases in a new order.
  run_pool(supervisor& processes, const std::vector<test_case>& cases, bool shuffled);

  const case_result& of(const std::string& name) const { return cases_.at(name); }
  name_set names() const;
  /// Of these cases, in the order of their identities.
  std::vector<result> results(const name_set& names) const;

  /// Those of `among` for which `holds(case_result)` is true.
  template <class Predicate>
  name_set where(const name_set& among, Predicate holds) const {
    name_set found;
    for (const auto& name : among) {
      if (holds(of(name))) found.insert(found.end(), name);
    }
    return found;
  }

  /// Adds what one process measured of a case. If the case broke there, or left out a measurement, that voids what
  /// came before.
  void add(case_result taken);
  /// One more run of each, which share a process.
  void measure(const name_set& names);
  /// Attaches profiles, counters and warnings to the cases' measurements. Their verdicts stand if that fails.
  void diagnose(const name_set& names, purpose aim);
  /// The same, from a process that has already run.
  void add_diagnosis(const case_result& diagnosed);
  /// After that, adds what patching their loads and stores shows to these kernels of the cases.
  void patch(const name_set& names, const name_set& symbols);

 private:
  std::vector<test_case> cases_named(const name_set& names) const;

  supervisor* processes_;
  bool shuffled_;
  std::map<std::string, case_result> cases_;
  name_set started_;
};

/// Whether a case has a measurement for which `holds(result)` is true.
template <class Predicate>
auto any_measurement(Predicate holds) {
  return
      [holds](const case_result& one) { return std::any_of(one.measurements.begin(), one.measurements.end(), holds); };
}

inline bool has_runs(const result& measured) { return !measured.runs().empty(); }

}  // namespace cugate::core

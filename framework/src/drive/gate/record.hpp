// `cugate record`: measuring in many fresh processes, and writing the baselines that changed.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "drive/project/build_tree.hpp"
#include "drive/upkeep/baseline_writer.hpp"

namespace cugate::core {

struct record_request {
  write_options write;
  std::string only;
  unsigned runs = 10;
  bool runs_are_given = false;
  bool local = false;  // only what is missing, inside the build tree, for devices that have no baselines checked in
};

struct recording {
  std::vector<write_report> writes;  // one for each folder
  std::set<std::string> local_devices;
  bool was_interrupted = false;  // the tests that had all their runs are still written

  bool succeeded() const;
};

/// `tell` hears of the outcome before a signal that interrupted the recording ends the process. Throws input_error if
/// nothing is chosen.
recording record(const build_tree& tree, const record_request& asked, const settings& given,
                 const std::function<void(const recording&)>& tell);
/// For a caller that knows the cases. `are_chosen` says that the user picked them by name.
recording record_cases(const build_tree& tree, const std::vector<listed_target>& targets, bool are_chosen,
                       const record_request& asked, const settings& given,
                       const std::function<void(const recording&)>& tell);

}  // namespace cugate::core

// Takes the runs that baselines are made of.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "drive/gate/record.hpp"
#include "drive/supervisor/run_pool.hpp"
#include "io/formats/baseline_store.hpp"

namespace cugate::core {

/// For the cases of one target, on one device.
class baseline_recorder {
 public:
  /// Is told what is going on, and how many more of the runs that were asked for are taken or no longer needed.
  using listener = std::function<void(const std::string& state, std::size_t runs)>;

  baseline_recorder(const listed_target& target, const build_location& tree, const record_request& asked,
                    const settings& given, listener tell);

  /// The results of the cases that have all their runs, which is every case unless a signal is waiting.
  std::vector<result> measure(const std::vector<test_case>& cases, supervisor_options how);

 private:
  void finish(run_pool& pool, const name_set& batch);
  void report(std::size_t more_runs);
  bool wants_run(const result& so_far, std::size_t runs);
  bool is_known_unchanged(const result& so_far);
  bool can_be_recorded(const result& measured);
  bool is_wanted(const result& measured);

  const listed_target& target_;
  const record_request& options_;
  const settings& given_;
  baseline_store checked_in_;
  baseline_store local_;

  listener tell_;
  std::string state_;
  std::size_t runs_over_ = 0;  // before the process that is running
  std::size_t runs_told_ = 0;
};

}  // namespace cugate::core

// The arguments and attributes of a body's launches.
#pragma once

#include <cupti.h>

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/explanation/arguments.hpp"
#include "core/model/activity.hpp"

namespace cugate::core {

/// A graph's arguments can be read only while it is instantiated or updated, which is seldom within a body. This has
/// an untimed process note them from its start.
void watch_graphs();

/// It only copies bytes while calls are traced, and reads them afterwards. A driver older than that of CUDA 12.4 does
/// not tell a kernel's parameters, and then there are none.
class launch_log {
 public:
  launch_log();
  launch_log(const launch_log&) = delete;
  launch_log& operator=(const launch_log&) = delete;
  ~launch_log();

  void hear(const CUpti_CallbackData& call);

  /// Gives the heaviest kernels of the last call what they were given in it, and marks what differed in the one before.
  void describe(profile& seen, const std::vector<traced_call>& calls) const;
  /// None for a graph's launch.
  std::string_view arguments_at(std::int64_t step) const {
    const auto found = launches_.find(step);
    return found != launches_.end() ? std::string_view(found->second.bytes) : std::string_view();
  }

  struct signature {
    std::string symbol;
    std::vector<parameter> parameters;
  };
  struct launch {
    std::shared_ptr<const signature> of;
    std::string bytes;
    std::map<attribute, double> attributes{};
  };
  using graph = std::vector<launch>;

 private:
  std::optional<launch_values> values_in(const traced_call& call, const kernel_profile& kernel,
                                         const pointer_test& as_pointer) const;

  std::map<void*, std::shared_ptr<const signature>> signatures_;
  std::map<std::int64_t, launch> launches_;                      // by step
  std::map<std::int64_t, std::shared_ptr<const graph>> graphs_;  // likewise
};

}  // namespace cugate::core

// The arguments and attributes that launches are given. A driver older than that of CUDA 12.4 does not tell a kernel's
// parameters, and then there are none.
#pragma once

#include <cupti.h>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/model/activity.hpp"
#include "core/model/profile.hpp"

namespace cugate::core {

/// It only copies bytes, so that it may run while calls are traced.
class launch_reader {
 public:
  /// Null unless the call launches a kernel.
  std::shared_ptr<const raw_launch> launch_in(const CUpti_CallbackData& call);
  /// The symbol of each kernel node, and its launch.
  using graph_launches = std::multimap<std::string, std::shared_ptr<const raw_launch>>;
  void add_nodes(graph_launches& found, CUgraph graph);

  struct signature {
    std::string symbol;
    std::shared_ptr<const std::vector<parameter>> parameters;
    int carveout_percent = -1;
  };

 private:
  std::shared_ptr<raw_launch> launch_of(void* handle, void** each, void** extra);

  std::map<void*, signature> signatures_;
};

/// What a value points to in this process, if it is an address.
std::optional<argument_kind> pointer_kind_of(std::uint64_t value);

/// A graph's arguments can be read only while it is instantiated or updated, which is seldom within a body. This has
/// an untimed process note them from its start.
void watch_graphs();

/// For the calls of a body.
class launch_log {
 public:
  launch_log();
  launch_log(const launch_log&) = delete;
  launch_log& operator=(const launch_log&) = delete;
  ~launch_log();

  void hear(const CUpti_CallbackData& call);
  void describe(profile& seen, std::vector<traced_call>& calls) const;
  /// Gives each kernel its launch. describe() does so only for the last two calls.
  void add_to_records(traced_call& call) const;

 private:
  launch_reader reader_;
  std::map<std::int64_t, std::shared_ptr<const raw_launch>> launches_;                   // by step
  std::map<std::int64_t, std::shared_ptr<const launch_reader::graph_launches>> graphs_;  // likewise
};

}  // namespace cugate::core

// What the device and the host did during one call of a body.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/model/argument.hpp"
#include "core/model/route.hpp"

namespace cugate::core {

/// A kernel, copy or memset as the device ran it, or a stretch of moving managed memory. The clock is the host's.
struct activity {
  enum class kind { kernel, copy, memset, page_faults };

  kind what = kind::kernel;
  std::uint64_t start_ns = 0;
  std::uint64_t end_ns = 0;

  std::uint64_t bytes = 0;  // of a kernel, those that it may fetch over the bus
  bool is_pageable = false;

  std::string name{};  // of a kernel, mangled; of a copy, its direction
  std::array<std::int64_t, 3> grid{};
  std::array<std::int64_t, 3> block{};
  int registers = 0;
  int shared_bytes = 0;
  int local_bytes = 0;
  int carveout_percent = -1;  // if the kernel asks for one
  int cache_preference = 0;   // as CUfunc_cache numbers them
  int cluster_blocks = 0;
  std::shared_ptr<const raw_launch> given{};

  std::int64_t step = 0;         // the call of the driver that queued it; the numbers rise with each call
  std::uint64_t graph_node = 0;  // if it is a node of a graph
  std::int64_t stream = 0;
  std::string range{};         // see account.hpp; until assign_ranges(), only those in which its node was captured
  std::optional<route> way{};  // if it crosses the bus

  double start_us() const { return static_cast<double>(start_ns) / 1e3; }
  double end_us() const { return static_cast<double>(end_ns) / 1e3; }
  double us() const { return static_cast<double>(end_ns - start_ns) / 1e3; }
  /// CUPTI gives zeros for a time that it could not collect.
  bool is_timed() const { return start_ns != 0 && end_ns >= start_ns; }
  /// The empty kernel with which cugate marks a place among the records.
  bool is_marker() const { return name == "cugate_marker"; }
};

/// The innermost of the user's own functions on a stack.
struct code_place {
  std::string function{};  // empty if there is none
  std::string file{};      // empty for code built without -g
  std::int64_t line = 0;
  std::string callee{};  // the function of a library, or of the runtime, that it was calling
  std::string called_from{};
  bool is_in_cuda = false;  // in the runtime or the driver, or in tracing them
};

// Below, thread 0 is the body's own.

struct driver_call {
  enum class kind {
    wait,  // for the device: a synchronisation, a query or a prefetch
    copy,  // which waits too, if it is blocking or its memory is pageable
    other,
  };

  kind what = kind::other;
  double start_us = 0;
  double end_us = 0;
  std::int64_t step = 0;
  std::int64_t thread = 0;
  std::string name{};                         // empty for one of cugate's own
  std::string counted_as{};                   // a key of traced_call::calls, if it is one
  std::shared_ptr<const code_place> place{};  // if its stack was taken
  std::string range{};                        // from assign_ranges()

  bool launches_graph() const { return name == "cuGraphLaunch"; }
};

struct nvtx_range {
  std::string name;
  double start_us = 0;
  double end_us = 0;
  std::int64_t thread = 0;  // also 0 for one that is started and ended, which belongs to no thread
};

/// Of the body's thread, outside the driver.
struct stack_sample {
  double at_us = 0;
  double weight_us = 0;  // the time that it stands for
  std::shared_ptr<const code_place> place{};
};

struct host_activity {
  std::vector<driver_call> driver_calls{};  // in the order of their ends
  std::vector<nvtx_range> ranges{};
  std::vector<stack_sample> samples{};
};

struct host_moment {
  double us = 0;
  std::int64_t step = 0;  // the last one before it
};

struct stopwatch_event {
  std::string series;  // a phase, or "" for start() and stop()
  bool opens = false;
  host_moment at;
};

struct traced_call : host_activity {
  std::vector<activity> records;  // kernels, copies and memsets, by start time
  std::vector<activity> page_faults{};
  std::map<std::string, double> calls = {{"allocations", 0}, {"synchronisations", 0}};
  std::pair<host_moment, host_moment> body{};
  std::map<double, std::string> sections{};  // from assign_ranges(): the range of the body's thread from each moment on

  // The rest is known only of a body that cugate itself calls.
  double peak_bytes = 0;
  double kept_bytes = 0;
  std::int64_t after_step = 0;  // its steps, with those of any markers around it
  std::int64_t last_step = 0;
  double finished_us = 0;          // when the host knew that its work had ended
  std::size_t graph_launches = 0;  // of the graph that it launches most often
  bool lost_a_time = false;
  std::vector<stopwatch_event> stopwatch{};
  std::vector<activity> prefetches{};  // with a step, bytes and a route, but no time
};

/// All that the collector saw of another program's process. For steps, see `activity`.
struct process_trace : host_activity {
  std::multimap<std::int64_t, activity> activities;  // by step
  std::vector<activity> page_faults;
  std::set<std::pair<std::int64_t, std::int64_t>> timed;  // where two events were recorded whose time apart was read
  std::map<std::string, std::string> code;                // a hash for each kernel's symbol
  std::map<std::string, std::string> modules;             // the name of the file that holds each
  std::map<std::uint64_t, argument_kind> pointers;        // among the arguments
  std::string fault;                                      // why it is incomplete
};

}  // namespace cugate::core

// What the device did during one call of a body.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace cugate::core {

/// A kernel, copy or memset as the device ran it.
struct activity {
  enum class kind { kernel, copy, memset };

  kind what = kind::kernel;
  std::uint64_t start_ns = 0;
  std::uint64_t end_ns = 0;

  std::uint64_t bytes = 0;  // of a copy or memset
  bool is_pageable = false;

  std::string name{};  // of a kernel, mangled
  std::array<std::int64_t, 3> grid{};
  std::array<std::int64_t, 3> block{};
  int registers = 0;
  int shared_bytes = 0;
  int local_bytes = 0;
  int carveout_percent = -1;  // if the kernel asks for one
  int cache_preference = 0;   // as CUfunc_cache numbers them
  int cluster_blocks = 0;

  std::int64_t step = 0;         // the call of the driver that queued it; the numbers rise with each call
  std::uint64_t graph_node = 0;  // if it is a node of a graph
  std::int64_t stream = 0;
  std::string range{};  // see account.hpp

  double us() const { return static_cast<double>(end_ns - start_ns) / 1e3; }
  /// CUPTI gives zeros for a time that it could not collect.
  bool is_timed() const { return start_ns != 0 && end_ns >= start_ns; }
  /// The empty kernel with which cugate marks a place among the records.
  bool is_marker() const { return name == "cugate_marker"; }
};

/// A call of the driver, by the host's clock.
struct driver_call {
  enum class kind {
    wait,  // for the device: a synchronisation, a query or a prefetch
    copy,  // which waits too, if it is blocking or its memory is pageable
    other,
  };

  kind what = kind::other;
  double start_us = 0;
  double end_us = 0;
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

struct traced_call {
  std::vector<activity> records;  // by start time
  std::map<std::string, double> calls = {{"allocations", 0}, {"synchronisations", 0}};
  double peak_bytes = 0;
  double kept_bytes = 0;

  // The rest is known only of a body that cugate itself calls.
  std::int64_t after_step = 0;  // its steps, with those of any markers around it
  std::int64_t last_step = 0;
  std::size_t graph_launches = 0;  // of the graph that it launches most often
  bool lost_a_time = false;
  std::pair<host_moment, host_moment> body{};
  std::vector<driver_call> driver_calls{};  // of the body's own thread, in order
  std::vector<stopwatch_event> stopwatch{};
};

/// All that the collector saw of another program's process. For steps, see `activity`.
struct process_trace {
  std::multimap<std::int64_t, activity> activities;       // by step
  std::multimap<std::int64_t, std::string> calls;         // keys of traced_call::calls
  std::set<std::pair<std::int64_t, std::int64_t>> timed;  // where two events were recorded whose time apart was read
  std::map<std::string, std::string> code;                // a hash for each kernel's symbol
  std::string fault;                                      // why it is incomplete
};

}  // namespace cugate::core

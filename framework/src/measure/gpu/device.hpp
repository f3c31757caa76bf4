// The GPU and its driver, as far as timing a body needs them. Nothing in this folder includes CUDA, so a test can put a
// scripted device behind every decision.
#pragma once

#include <cugate/workload.hpp>
#include <functional>
#include <memory>

#include "core/model/route.hpp"
#include "core/statistics/throughput.hpp"
#include "measure/backend/inspection.hpp"
#include "measure/sampling/recorder.hpp"

namespace cugate::core {

using stream_handle = CUstream_st*;

struct device_traits {
  physical_peak peak;
  /// Confidential computing: events read wrongly, and a kernel cannot poll the host's memory.
  bool is_confidential = false;
  /// Its free memory is the machine's, which every process and the page cache change.
  bool shares_host_memory = false;
  /// Without it, as on WSL2 and Jetson, the host faults on managed memory while any kernel runs.
  bool has_concurrent_managed_access = true;
};

/// While it lives, the blocking kernel holds a stream, so that queued work later runs with no gaps for the host.
///
/// A body that waits for the device would wait for ever, so the kernel gives up when beat() has not been called for a
/// while. Destruction releases it, on an exception too.
class stream_hold {
 public:
  virtual ~stream_hold() = default;

  virtual void beat() = 0;
  /// Releases the stream and waits for it. False if the kernel had given up, so that the work ran as it came.
  virtual bool release_and_wait() = 0;
};

/// Work of our own that can be queued again and again: a flush of the L2 cache, or a graph.
using queued_work = std::function<void(stream_handle)>;

/// Gives one body its cugate::launch, and keeps its temporary storage.
class launcher {
 public:
  virtual ~launcher() = default;

  /// Throws if `code`, which is called `what` in the message, leaves a CUDA error.
  virtual void run(const std::function<void(launch*)>& code, stream_handle stream, const char* what) = 0;
  /// What Thrust has asked of launch::policy().
  virtual std::size_t temporary_bytes() const = 0;
};

enum class time_source { events, timer_kernels, cupti, host_clock };

/// Where a timing method puts its marks. Its owner changes this between rounds.
struct stream_state {
  stream_handle stream = nullptr;
  bool is_held = false;
};

class gpu_body;

class device {
 public:
  virtual ~device() = default;

  virtual const device_traits& traits() const = 0;
  /// One of `rotation` streams.
  virtual stream_handle stream(std::size_t number) const = 0;
  virtual std::size_t free_bytes() = 0;

  virtual void wait() = 0;
  virtual void wait_for(stream_handle stream) = 0;
  /// The same as wait(), but without throwing, and any blocking kernel gives up first.
  virtual void drain() noexcept = 0;
  /// With `whole_device`, no kernel of any stream can start either.
  virtual std::unique_ptr<stream_hold> hold(stream_handle stream, duration patience, bool whole_device) = 0;

  virtual std::unique_ptr<launcher> make_launcher() = 0;
  virtual std::unique_ptr<timing_method> make_method(time_source source, const stream_state& on) = 0;
  virtual queued_work make_flush(flush kind) = 0;
  /// The graph of what `calls` queues on the stream. Throws if that cannot be captured.
  virtual queued_work capture(stream_handle stream, const std::function<void()>& calls) = 0;
  virtual void launch_empty(stream_handle stream) = 0;
  /// The times of reference transfers, for each route of that kind up to that size. None if there is no room for them.
  virtual std::map<route, double> time_transfers(crossing by, std::size_t most_bytes) = 0;

  /// No flush evicts persisting lines. Only demote_persisting() does, and since that call is not ordered on a stream,
  /// the device must be idle for it.
  virtual bool has_persisting_window(stream_handle stream) = 0;
  virtual void demote_persisting() = 0;

  /// Queues a short measurement of the SM clock; clock_mhz() has it once the stream has finished.
  virtual void queue_clock_reading(stream_handle stream) = 0;
  virtual double clock_mhz() = 0;

  virtual recorder::annotator ranges() const = 0;
  /// Runs `work` with an attached profiler switched on.
  virtual void profile(const std::function<void()>& work) = 0;
  /// See trace_calls() for `decides`.
  virtual std::unique_ptr<collector> make_collector(gpu_body& body, bool decides) = 0;
  /// After a trace CUPTI is idle, which leaves times on the device as they were but slows each launch on the host by a
  /// fifth. This ends that, and says whether there was anything to end.
  virtual bool detach_cupti() = 0;
};

}  // namespace cugate::core

#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

namespace cugate {

namespace core {
class recorder;
}

using duration = std::chrono::duration<double, std::micro>;

/// Times parts of a body. A body gets one by taking it as its last parameter:
///
///     cugate::cold([&](cugate::launch& on, cugate::stopwatch& watch) {
///       watch.phase("copy_in", [&] { copy_in(on.stream()); });
///       watch.phase("kernel", [&] { multiply(on.stream()); });
///       watch.host_phase("read", [&] { read_output(); });
///     });
class stopwatch {
 public:
  stopwatch(const stopwatch&) = delete;
  stopwatch& operator=(const stopwatch&) = delete;
  virtual ~stopwatch() = default;

  /// The measurement's time becomes the sum of what lies between each start() and its stop().
  virtual void start() = 0;
  virtual void stop() = 0;

  /// Times `work` as a series of its own, with its own baseline and verdict.
  template <class Work>
  void phase(std::string_view name, Work&& work) {
    const auto opened = open(name, false);
    std::forward<Work>(work)();
    close(opened);
  }

  /// Waits for the device, then times `work` with the CPU's clock.
  template <class Work>
  void host_phase(std::string_view name, Work&& work) {
    const auto opened = open(name, true);
    std::forward<Work>(work)();
    close(opened);
  }

 private:
  friend class core::recorder;  // the only kind, so that a stopwatch can gain functions
  stopwatch() = default;

  virtual std::size_t open(std::string_view name, bool on_host) = 0;
  virtual void close(std::size_t opened) = 0;
};

/// A clock of your own. The device is idle when start() and stop() are called.
class timer {
 public:
  virtual ~timer() = default;

  /// Times from timers with different ids are never compared.
  virtual std::string id() const = 0;
  virtual void start() = 0;
  /// The time since start().
  virtual duration stop() = 0;
};

}  // namespace cugate

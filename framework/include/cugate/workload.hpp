// What to measure, and how:
//
//     const auto sort = cugate::workload([&](cugate::launch& on) { ... })
//                           .reset([&](cugate::launch& on) { ... })
//                           .elements(keys.size());
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include <cugate/timer.hpp>

struct CUstream_st;

namespace cugate {

class launch;

enum class method {
  events,        ///< CUDA events on the measurement stream.
  graph_replay,  ///< A batch replayed as a CUDA graph: the steadiest for tiny kernels. Hot only.
  cupti,         ///< From the first kernel's or copy's start to the last one's end, without the cost of a launch.
  wall_clock,    ///< The CPU's clock around the call and its completion.
};

enum class flush {
  read,    ///< Reads more than the L2 holds, which leaves no dirty line to be written back during the call.
  memset,  ///< Writes the L2's size, as nvbench does.
};

namespace detail {

struct workload_spec {
  std::function<void(launch*, stopwatch*)> body;
  std::function<void(std::size_t)> repeat;  // a body without parameters, in a loop that the compiler can see into
  std::function<void(launch*)> reset;
  bool takes_stopwatch = false;
  bool resets_on_host = false;

  std::optional<double> elements, bytes_read, bytes_written, flops;

  std::optional<std::size_t> samples;
  std::optional<duration> max_time;
  std::optional<double> percentile;
  std::shared_ptr<cugate::timer> timer;

  std::optional<cugate::method> method;
  std::optional<cugate::flush> flush;
  std::optional<CUstream_st*> stream;
  bool gate_kernel = true;
  bool hardware_counters = false;
};

/// Made by cugate::workload(). Every setter returns a changed copy.
template <bool CanBatch, bool NeedsGpu>
class [[nodiscard]] basic_workload {
 public:
  static constexpr bool can_batch = CanBatch;
  static constexpr bool needs_gpu = NeedsGpu;

  explicit basic_workload(workload_spec spec) : spec_(std::move(spec)) {}

  /// Runs before each call, untimed. One that takes a launch& is ordered on the stream; one that takes nothing runs on
  /// the host while the device is idle, which is slower to measure.
  template <class Reset>
  auto reset(Reset reset) const {
    constexpr bool on_stream = std::is_invocable_v<Reset&, launch&>;
    static_assert(on_stream || std::is_invocable_v<Reset&>, "cugate: a reset takes (cugate::launch&) or nothing");
    auto changed = spec_;
    changed.resets_on_host = !on_stream;
    changed.reset = [held = std::make_shared<Reset>(std::move(reset))]([[maybe_unused]] launch* on) {
      if constexpr (on_stream) {
        (*held)(*on);
      } else {
        (*held)();
      }
    };
    return basic_workload<false, (NeedsGpu || on_stream)>(std::move(changed));
  }

  /// The work of one call. It gives the rates, and a baseline with other work is not comparable.
  basic_workload elements(std::size_t count) const {
    return with(&workload_spec::elements, static_cast<double>(count));
  }
  basic_workload bytes_read(std::size_t count) const {
    return with(&workload_spec::bytes_read, static_cast<double>(count));
  }
  basic_workload bytes_written(std::size_t count) const {
    return with(&workload_spec::bytes_written, static_cast<double>(count));
  }
  /// The same, in elements of type T: bytes_read<float>(n).
  template <class T>
  basic_workload bytes_read(std::size_t count) const {
    return bytes_read(count * sizeof(T));
  }
  template <class T>
  basic_workload bytes_written(std::size_t count) const {
    return bytes_written(count * sizeof(T));
  }
  basic_workload flops(std::size_t count) const { return with(&workload_spec::flops, static_cast<double>(count)); }

  /// Takes exactly this many samples, instead of stopping when the estimate is precise.
  basic_workload samples(std::size_t count) const { return with(&workload_spec::samples, count); }
  /// Caps sampling, and warm-up likewise. The default is 40 ms: beyond it, the spread between processes dominates. For
  /// cugate::sustained it caps the wait for the clock to settle, by default at 10 s.
  basic_workload max_time(duration cap) const { return with(&workload_spec::max_time, cap); }
  /// Gates this percentile of the samples too, and takes enough of them to know it.
  basic_workload percentile(double rank) const { return with(&workload_spec::percentile, rank); }
  basic_workload timer(std::shared_ptr<cugate::timer> own) const { return with(&workload_spec::timer, std::move(own)); }

  basic_workload method(cugate::method timing) const { return with(&workload_spec::method, timing); }
  basic_workload flush(cugate::flush kind) const { return with(&workload_spec::flush, kind); }
  /// Measures on this cudaStream_t, instead of on eight of cugate's in turn.
  basic_workload stream(CUstream_st* own) const { return with(&workload_spec::stream, own); }
  /// With false, no blocking kernel holds the stream: work starts as it is launched, so the time includes waiting for
  /// the host.
  basic_workload gate_kernel(bool enabled) const { return with(&workload_spec::gate_kernel, enabled); }
  /// Adds DRAM throughput, cache hit rates and access efficiency to the result, from a process of their own.
  basic_workload hardware_counters() const { return with(&workload_spec::hardware_counters, true); }

  const workload_spec& spec() const { return spec_; }

 private:
  template <class Field, class Value>
  basic_workload with(Field workload_spec::*field, Value value) const {
    auto changed = *this;
    changed.spec_.*field = std::move(value);
    return changed;
  }

  workload_spec spec_;
};

// A disjunction, so that a generic lambda is never tried with a parameter that it was not written for.
template <class Body>
constexpr bool takes_launch =
    std::disjunction_v<std::is_invocable<Body&, launch&, stopwatch&>, std::is_invocable<Body&, launch&>>;

template <class Body>
constexpr bool takes_stopwatch = std::disjunction_v<
    std::is_invocable<Body&, launch&, stopwatch&>,
    std::conjunction<std::negation<std::is_invocable<Body&, launch&>>, std::is_invocable<Body&, stopwatch&>>>;

}  // namespace detail

/// `body` takes (launch&), (launch&, stopwatch&), (stopwatch&) or nothing.
template <class Body>
auto workload(Body body) {
  constexpr bool launches = detail::takes_launch<Body>;
  constexpr bool watches = detail::takes_stopwatch<Body>;
  static_assert(
      launches || watches || std::is_invocable_v<Body&>,
      "cugate: a body takes (cugate::launch&), (cugate::launch&, cugate::stopwatch&), (cugate::stopwatch&) or nothing");
  const auto held = std::make_shared<Body>(std::move(body));
  detail::workload_spec spec;
  spec.takes_stopwatch = watches;
  spec.body = [held]([[maybe_unused]] launch* on, [[maybe_unused]] stopwatch* watch) {
    if constexpr (launches && watches) {
      (*held)(*on, *watch);
    } else if constexpr (launches) {
      (*held)(*on);
    } else if constexpr (watches) {
      (*held)(*watch);
    } else {
      (*held)();
    }
  };
  if constexpr (!launches && !watches) {
    spec.repeat = [held](std::size_t calls) {
      for (auto& call = *held; calls > 0; --calls) call();
    };
  }
  return detail::basic_workload<!watches, launches>(std::move(spec));
}

template <bool CanBatch, bool NeedsGpu>
auto workload(detail::basic_workload<CanBatch, NeedsGpu> made) {
  return made;
}

namespace detail {

enum class cache { cold, hot, sustained };

class backend;
struct series_list;
std::shared_ptr<const series_list> measure_on(backend& where, cache state, const std::vector<workload_spec>& specs);
std::shared_ptr<const series_list> measure_both_on(backend& where, const workload_spec& spec, bool can_batch);

template <cache State, bool OnGpu, class Work>
workload_spec checked_spec(Work work) {
  const auto made = cugate::workload(std::move(work));
  static_assert(State == cache::cold || decltype(made)::can_batch,
                "cugate: hot times calls back to back, which leaves no room for a reset or a stopwatch; use cold");
  static_assert(
      OnGpu || !decltype(made)::needs_gpu,
      "cugate: a host measurement has no cugate::launch; drop the parameter, or use cugate::cold or cugate::hot");
  return made.spec();
}

}  // namespace detail
}  // namespace cugate

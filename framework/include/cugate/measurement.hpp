// What cold, hot and measure return. Each can be inspected, printed, and handed to an assertion.
#pragma once

#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <cugate/timer.hpp>

namespace cugate {

struct percent {
  constexpr explicit percent(double amount) : value(amount) {}
  double value;
};

enum class direction { lower_is_better, higher_is_better };
inline constexpr direction lower_is_better = direction::lower_is_better;
inline constexpr direction higher_is_better = direction::higher_is_better;

class cold_and_hot;

namespace detail {

struct series_list;
using series_handle = std::shared_ptr<const series_list>;

series_handle with_tolerance(const series_handle& taken, std::optional<percent> relative,
                             std::optional<duration> absolute);
series_handle with_host_limit(const series_handle& taken, double factor, duration growth);
series_handle with_advisory(const series_handle& taken, const std::string& why);
series_handle with_each_kernel(const series_handle& taken);
series_handle with_each_range(const series_handle& taken);
series_handle with_counter(const series_handle& taken, const std::string& name, double value);
series_handle with_gated_counter(const series_handle& taken, const std::string& name, double value, direction better,
                                 const std::string& unit);
series_handle with_label(const series_handle& taken, const std::string& label, bool names_cache);
void print(std::ostream& out, const series_handle& taken);

/// How a measurement is to be judged. Every setter returns a changed copy.
template <class Derived>
class judgeable {
 public:
  explicit judgeable(series_handle taken) : series_(std::move(taken)) {}

  /// A slowdown passes up to the larger of the relative and the absolute tolerance.
  Derived tolerance(percent relative) const { return Derived(with_tolerance(series_, relative, std::nullopt)); }
  Derived tolerance(duration absolute) const { return Derived(with_tolerance(series_, std::nullopt, absolute)); }

  /// The CPU time of a call fails when it grows both by `factor` and by `growth`; by default 2 and 50 us.
  Derived host_limit(double factor, duration growth) const { return Derived(with_host_limit(series_, factor, growth)); }

  /// Judged and reported, but only an error fails it.
  Derived advisory(const std::string& why) const { return Derived(with_advisory(series_, why)); }

  /// A kernel that is slower fails it, even if the call is within tolerance. With advisory(), only kernels do.
  Derived each_kernel() const { return Derived(with_each_kernel(series_)); }
  /// The same for the device's work in each NVTX range.
  Derived each_range() const { return Derived(with_each_range(series_)); }

  /// A number of your own that travels with the result, and is not judged.
  Derived counter(const std::string& name, double value) const { return Derived(with_counter(series_, name, value)); }

  /// One that is judged like a time, with a baseline and a verdict of its own. The unit "B" reads as KiB, MiB and so
  /// on.
  Derived counter(const std::string& name, double value, direction better, const std::string& unit = "") const {
    return Derived(with_gated_counter(series_, name, value, better, unit));
  }

  /// Tells apart the measurements of one test. Those of measure() become text_cold and text_hot.
  Derived label(const std::string& text) const {
    return Derived(with_label(series_, text, std::is_same_v<Derived, cold_and_hot>));
  }

  friend const series_handle& series_of(const judgeable& taken) { return taken.series_; }
  friend std::ostream& operator<<(std::ostream& out, const Derived& taken) {
    print(out, series_of(taken));
    return out;
  }

 private:
  series_handle series_;
};

}  // namespace detail

class [[nodiscard]] measurement : public detail::judgeable<measurement> {
 public:
  using judgeable::judgeable;

  /// Of one call: the mean of the samples, without their fastest and slowest tenth.
  duration time() const;
  std::vector<duration> samples() const;
  /// How long a call kept the CPU. Only GPU measurements have it.
  std::optional<duration> host_time() const;
  /// Whether the body waits for the device, so that its time includes the host's part.
  bool synchronises() const;
  std::vector<std::string> warnings() const;

  /// Absent unless the workload declares that work.
  std::optional<double> elements_per_second() const;
  std::optional<double> bytes_per_second() const;
  std::optional<double> flops_per_second() const;

  /// One phase alone, and all but that phase, so that the two can be judged differently.
  measurement phase(const std::string& name) const;
  measurement without_phase(const std::string& name) const;
};

class [[nodiscard]] cold_and_hot : public detail::judgeable<cold_and_hot> {
 public:
  using judgeable::judgeable;

  measurement cold() const;
  /// Absent where the workload has a reset or a stopwatch.
  std::optional<measurement> hot() const;
};

/// Two workloads measured by turns, so that both meet the same clocks and the same neighbours.
class [[nodiscard]] contest : public detail::judgeable<contest> {
 public:
  using judgeable::judgeable;

  measurement first() const;
  measurement second() const;
  /// How many times faster the first is.
  double speedup() const { return second().time() / first().time(); }
};

}  // namespace cugate

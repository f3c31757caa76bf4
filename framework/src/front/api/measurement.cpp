#include <algorithm>
#include <cmath>
#include <cugate/error.hpp>
#include <cugate/measurement.hpp>
#include <ostream>

#include "core/statistics/summary.hpp"
#include "core/statistics/throughput.hpp"
#include "front/api/series.hpp"
#include "support/text.hpp"

namespace cugate {
namespace {

using core::formatted;
using detail::main_series;
using detail::series_handle;
using detail::series_list;

template <class Change>
series_handle changed(const series_handle& taken, Change change) {
  auto copy = std::make_shared<series_list>(*taken);
  for (auto& part : copy->parts) {
    for (auto& series : part.series) change(series);
  }
  return copy;
}

double amount(double value, const char* what) {
  if (!std::isfinite(value) || value < 0)
    throw error(formatted("{} must be a finite number that is not negative", what));
  return value;
}

core::throughput rates_of(const core::result& series) {
  return core::throughput_of(series.work, series.runs().front().values.at(core::quantity_kind::time),
                             series.peak_bytes_per_s);
}

measurement part_of(const series_handle& taken, std::size_t index) {
  return measurement(std::make_shared<series_list>(series_list{{taken->parts.at(index)}}));
}

measurement split_at(const measurement& taken, const std::string& phase, bool keep_it) {
  auto part = series_of(taken)->parts.front();
  auto& series = part.series;
  const auto found = std::find_if(series.begin(), series.end(),
                                  [&](const auto& one) { return one.id.series == phase && one.is_time(); });
  if (found == series.end() || phase.empty()) throw error(formatted("the measurement has no phase '{}'", phase));
  if (keep_it) {
    series = {*found};
  } else {
    series.erase(found);
  }
  if (series.empty() || !series.front().is_time())
    throw error(formatted("nothing is left without the phase '{}'", phase));
  return measurement(std::make_shared<series_list>(series_list{{std::move(part)}}));
}

}  // namespace

namespace detail {

series_handle with_tolerance(const series_handle& taken, std::optional<percent> relative,
                             std::optional<duration> absolute) {
  return changed(taken, [&](core::result& series) {
    if (relative) series.assertion.tolerance.percent = amount(relative->value, "a tolerance");
    if (absolute) series.assertion.tolerance.us = amount(absolute->count(), "a tolerance");
  });
}

series_handle with_host_limit(const series_handle& taken, double factor, duration growth) {
  if (amount(factor, "a factor") < 1) throw error("host_limit() takes a factor of at least 1");
  return changed(taken, [&](core::result& series) {
    series.assertion.host_factor = factor;
    series.assertion.host_growth_us = amount(growth.count(), "a growth");
  });
}

series_handle with_advisory(const series_handle& taken, const std::string& why) {
  return changed(taken, [&](core::result& series) { series.assertion.advisory = why; });
}

series_handle with_each_kernel(const series_handle& taken) {
  return changed(taken, [](core::result& series) { series.assertion.each_kernel = series.id.series.empty(); });
}

series_handle with_each_range(const series_handle& taken) {
  return changed(taken, [](core::result& series) { series.assertion.each_range = series.id.series.empty(); });
}

series_handle with_counter(const series_handle& taken, const std::string& name, double value) {
  if (!std::isfinite(value)) throw error(formatted("the counter '{}' is not a finite number", name));
  return changed(taken, [&](core::result& series) { series.counters[name] = value; });
}

series_handle with_gated_counter(const series_handle& taken, const std::string& name, double value, direction better,
                                 const std::string& unit) {
  if (name.empty()) throw error("a counter needs a name");
  auto copy = std::make_shared<series_list>(*taken);
  for (auto& part : copy->parts) {
    auto counter = series_beside(part.series.front(), name);
    counter.name = formatted("the counter '{}'", name);
    counter.headline = core::counter_in(unit, better == lower_is_better ? core::better::lower : core::better::higher);
    counter.runs_to_change().front().samples = {value};
    counter.runs_to_change().front().clocks_mhz.clear();
    core::summarise(counter, "");
    if (counter.failure() != nullptr) throw error(counter.failure()->why);
    part.series.push_back(std::move(counter));
  }
  return copy;
}

series_handle with_label(const series_handle& taken, const std::string& label, bool names_cache) {
  if (label.empty()) throw error("a label must not be empty");
  return changed(taken, [&](core::result& series) {
    series.id.label = names_cache ? formatted("{}_{}", label, name_of(*series.setup.cache)) : label;
  });
}

void print(std::ostream& out, const series_handle& taken) {
  std::vector<std::string> lines;
  for (const auto& part : taken->parts) {
    for (const auto& series : part.series) {
      const auto& run = series.runs().front();
      const auto rates = core::throughput_text(core::throughput_of(series));
      lines.push_back(formatted("{}: {}, {}{}{}", core::name_in_test(series.id),
                                value_text(series.headline, run.values.at(series.headline)),
                                core::counted(run.samples.size(), "sample"), rates.empty() ? "" : ", ", rates));
    }
  }
  out << core::join(lines, "\n");
}

}  // namespace detail

duration measurement::time() const {
  return duration(main_series(*this).runs().front().values.at(core::quantity_kind::time));
}

std::vector<duration> measurement::samples() const {
  const auto& us = main_series(*this).runs().front().samples;
  return std::vector<duration>(us.begin(), us.end());
}

std::optional<duration> measurement::host_time() const {
  const auto us = core::value_in(main_series(*this).runs().front().values, core::quantity_kind::host_time);
  return us ? std::optional(duration(*us)) : std::nullopt;
}

bool measurement::synchronises() const { return main_series(*this).software.synchronises; }

std::vector<std::string> measurement::warnings() const { return core::texts_of(main_series(*this).warnings); }

std::optional<double> measurement::elements_per_second() const { return rates_of(main_series(*this)).elements_per_s; }
std::optional<double> measurement::bytes_per_second() const { return rates_of(main_series(*this)).bytes_per_s; }
std::optional<double> measurement::flops_per_second() const { return rates_of(main_series(*this)).flops_per_s; }

measurement measurement::phase(const std::string& name) const { return split_at(*this, name, true); }
measurement measurement::without_phase(const std::string& name) const { return split_at(*this, name, false); }

measurement cold_and_hot::cold() const { return part_of(series_of(*this), 0); }

std::optional<measurement> cold_and_hot::hot() const {
  return series_of(*this)->parts.size() > 1 ? std::optional(part_of(series_of(*this), 1)) : std::nullopt;
}

measurement contest::first() const { return part_of(series_of(*this), 0); }
measurement contest::second() const { return part_of(series_of(*this), 1); }

}  // namespace cugate

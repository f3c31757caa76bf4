#include "statistics/summary.hpp"

#include <algorithm>
#include <boost/accumulators/framework/accumulator_set.hpp>
#include <boost/accumulators/statistics/mean.hpp>
#include <boost/accumulators/statistics/stats.hpp>
#include <boost/accumulators/statistics/variance.hpp>
#include <cmath>

#include "support/text.hpp"

namespace cugate::core {
namespace {

namespace acc = boost::accumulators;

constexpr double longest_time_us = 86'400e6;  // a day

template <class Statistic>
auto accumulated(const std::vector<double>& values) {
  return std::for_each(values.begin(), values.end(), acc::accumulator_set<double, acc::stats<Statistic>>());
}

}  // namespace

double mean(const std::vector<double>& values) { return acc::mean(accumulated<acc::tag::mean>(values)); }

double sample_variance(const std::vector<double>& values) {
  const auto count = static_cast<double>(values.size());
  return count < 2 ? 0 : acc::variance(accumulated<acc::tag::variance>(values)) * count / (count - 1);
}

double quantile(std::vector<double> values, double share) {
  // Boost.Accumulators only estimates quantiles, and badly for the few values here.
  std::sort(values.begin(), values.end());
  const double position = share * static_cast<double>(values.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  const auto above = std::min(below + 1, values.size() - 1);
  return values[below] + (values[above] - values[below]) * (position - static_cast<double>(below));
}

double median(std::vector<double> values) { return quantile(std::move(values), 0.5); }

double trimmed_mean(std::vector<double> values) {
  const auto cut = static_cast<std::ptrdiff_t>(std::min((values.size() + 9) / 10, (values.size() - 1) / 2));
  std::sort(values.begin(), values.end());
  return mean({values.begin() + cut, values.end() - cut});
}

std::optional<std::string> fault_in_samples(const std::vector<double>& samples_us) {
  if (samples_us.empty()) return "there are no samples";
  for (std::size_t i = 0; i < samples_us.size(); ++i) {
    const double sample = samples_us[i];
    if (!std::isfinite(sample)) return formatted("sample {} is not a finite number", i + 1);
    if (sample < 0) return formatted("sample {} is negative ({} us)", i + 1, shortest(sample));
    if (sample > longest_time_us) return formatted("sample {} is longer than a day ({} us)", i + 1, shortest(sample));
  }
  return std::nullopt;
}

void summarise(result& measured, const std::string& source) {
  const auto percentile = parse_number(value_or(measured.setup, "percentile"));
  for (auto& taken : measured.runs) {
    auto fault = fault_in_samples(taken.samples_us);
    if (percentile && !(*percentile > 0 && *percentile < 100)) fault = "the percentile is not between 0 and 100";
    if (!fault) {
      taken.time_us = percentile ? quantile(taken.samples_us, *percentile / 100) : trimmed_mean(taken.samples_us);
      if (taken.time_us < shortest_time_us) fault = "the time is zero, so nothing was measured";
    }
    if (fault) {
      measured.error = formatted("{}{}{}: {}", source, source.empty() ? "" : ": ", measured.name, *fault);
      measured.runs.clear();
      return;
    }
  }
}

result percentile_series(const result& whole, double percentile) {
  result series = whole;
  const auto suffix = formatted("p{}", shortest(percentile));
  series.id.series += formatted("{}{}", series.id.series.empty() ? "" : "/", suffix);
  series.name += formatted("/{}", suffix);
  series.setup["percentile"] = shortest(percentile);
  for (auto& taken : series.runs) taken.host_us.reset();
  summarise(series, "");
  return series;
}

double typical_time_us(const result& measured) {
  std::vector<double> times;
  times.reserve(measured.runs.size());
  for (const auto& taken : measured.runs) times.push_back(taken.time_us);
  return median(std::move(times));
}

}  // namespace cugate::core

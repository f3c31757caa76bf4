#include "core/statistics/summary.hpp"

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
constexpr double largest_count = 1e100;       // its square is still a number

template <class Statistic>
auto accumulated(const std::vector<double>& values) {
  return std::for_each(values.begin(), values.end(), acc::accumulator_set<double, acc::stats<Statistic>>());
}

double statistic_of(const std::vector<double>& samples, const setup& taken) {
  if (taken.percentile) return quantile(samples, *taken.percentile / 100);
  if (!taken.statistic) return trimmed_mean(samples);
  return taken.statistic == statistic::mean ? mean(samples) : median(samples);
}

// Only where a call's time is a trimmed mean. The slow calls of a phase are the whole call's too.
bool has_mean_time(const description& measured) {
  return measured.is_time() && measured.id.series.empty() && !measured.setup.statistic && !measured.setup.percentile;
}

// Returns the fault, if there is one.
std::optional<std::string> summarise(run& taken, const description& measured) {
  if (auto fault = fault_in_samples(taken.samples, measured.headline)) return fault;
  if (measured.setup.percentile >= 100.0) return "the percentile is not between 0 and 100";
  const double value = taken.values[measured.headline] = statistic_of(taken.samples, measured.setup);
  if (measured.headline.is_timed() && value < shortest_time_us) return "the time is zero, so nothing was measured";
  if (has_mean_time(measured) && taken.samples.size() > 2)
    taken.values.emplace(quantity_kind::mean_time, mean_time_of(taken.samples));
  if (!taken.clocks_mhz.empty()) taken.values[quantity_kind::sm_clock] = median(taken.clocks_mhz);
  return std::nullopt;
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

double mean_time_of(const std::vector<double>& samples) { return round_to_digits(mean(samples), 5); }

// The standard error of a trimmed mean comes from the samples with their tails pulled in.
bool is_precise(const std::vector<double>& values, double resolution) {
  // For copies on an H100, runs that stop here differ by 0.3%, which is half of what a baseline is assumed to vary.
  constexpr double precision = 0.004;
  const double low = quantile(values, 0.1);
  const double high = quantile(values, 0.9);
  auto pulled_in = values;
  for (auto& value : pulled_in) value = std::clamp(value, low, high);
  const double error = std::sqrt(sample_variance(pulled_in) / static_cast<double>(pulled_in.size())) / 0.8;
  return error <= std::max(precision * mean(pulled_in), resolution);
}

std::optional<std::string> fault_in_samples(const std::vector<double>& samples, const quantity& of) {
  if (samples.empty()) return "there are no samples";
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const double sample = samples[i];
    const auto fault = [&](const char* is) {
      return formatted("sample {} is {} ({} {})", i + 1, is, sample, of.unit());
    };
    if (!std::isfinite(sample)) return formatted("sample {} is not a finite number", i + 1);
    if (of.is_timed() && sample < 0) return fault("negative");
    if (of.is_timed() && sample > longest_time_us) return fault("longer than a day");
    if (std::abs(sample) > largest_count) return fault("too large");
  }
  return std::nullopt;
}

void summarise(result& measured, const std::string& source) {
  if (measured.runs().empty()) return;
  for (auto& taken : measured.runs_to_change()) {
    if (const auto fault = summarise(taken, measured)) {
      measured.state = failed{formatted("{}{}{}: {}", source, source.empty() ? "" : ": ", measured.name, *fault)};
      return;
    }
  }
}

result percentile_series(const result& whole, double percentile) {
  result series = whole;
  const auto suffix = formatted("p{}", shortest(percentile));
  series.id.series += formatted("{}{}", series.id.series.empty() ? "" : "/", suffix);
  series.name += '/' + suffix;
  series.setup.percentile = percentile;
  for (auto& taken : series.runs_to_change()) taken.values.clear();
  summarise(series, "");
  return series;
}

double typical_value(const result& measured) {
  std::vector<double> values;
  values.reserve(measured.runs().size());
  for (const auto& taken : measured.runs()) values.push_back(taken.values.at(measured.headline));
  return median(std::move(values));
}

}  // namespace cugate::core

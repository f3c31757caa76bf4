#include "statistics/throughput.hpp"

#include "statistics/summary.hpp"
#include "support/text.hpp"

namespace cugate::core {

double bytes_in(const std::map<std::string, double>& work) {
  return value_or(work, "bytes_read") + value_or(work, "bytes_written");
}

throughput throughput_of(const std::map<std::string, double>& work, double time_us,
                         std::optional<double> peak_bytes_per_s) {
  const auto rate = [time_us](double amount) {
    return amount > 0 ? std::optional(amount / time_us * 1e6) : std::nullopt;
  };
  throughput rates{rate(value_or(work, "elements")), rate(bytes_in(work)), rate(value_or(work, "flops")), std::nullopt};
  if (rates.bytes_per_s && peak_bytes_per_s) rates.share_of_peak = *rates.bytes_per_s / *peak_bytes_per_s;
  return rates;
}

throughput throughput_of(const result& measured) {
  const bool is_phase =
      !measured.id.series.empty() && measured.limit.empty() && measured.setup.count("percentile") == 0;
  return is_phase ? throughput{} : throughput_of(measured.work, typical_time_us(measured), measured.peak_bytes_per_s);
}

std::string throughput_text(const throughput& rates) {
  std::vector<std::string> parts;
  if (rates.bytes_per_s) {
    parts.push_back(rate_text(*rates.bytes_per_s, "B"));
    if (rates.share_of_peak) parts.back() += formatted(" ({} of peak)", percent_text(*rates.share_of_peak));
  }
  if (rates.elements_per_s) parts.push_back(rate_text(*rates.elements_per_s, "elem"));
  if (rates.flops_per_s) parts.push_back(rate_text(*rates.flops_per_s, "FLOP"));
  return join(parts, ", ");
}

}  // namespace cugate::core

#include <algorithm>
#include <cmath>
#include <cugate/error.hpp>

#include "measure/cuda/profiling/collectors.hpp"
#include "measure/cuda/profiling/range_profiler.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

constexpr const char* duration_metric = "gpu__time_duration.sum";
constexpr std::array<std::pair<const char*, const char*>, 6> rates = {{
    {"dram_bytes_per_s", "dram__bytes.sum.per_second"},
    {"dram_peak_percent", "dram__throughput.avg.pct_of_peak_sustained_elapsed"},
    {"l1_hit_percent", "l1tex__t_sector_hit_rate.pct"},
    {"l2_hit_percent", "lts__t_sector_hit_rate.pct"},
    {"load_efficiency_percent", "smsp__sass_average_data_bytes_per_sector_mem_global_op_ld.pct"},
    {"store_efficiency_percent", "smsp__sass_average_data_bytes_per_sector_mem_global_op_st.pct"},
}};

// A count is the sum of its metrics. None needs the code to be patched, which would take far longer.
constexpr const char* instruction_metric = "smsp__inst_executed.sum";
constexpr std::array<std::pair<count, const char*>, 34> totals = {{
    {count::instructions, instruction_metric},
    {count::thread_instructions, "smsp__thread_inst_executed_pred_on.sum"},
    {count::busiest_instructions, "sm__inst_executed.max"},
    {count::fp64_instructions, "smsp__inst_executed_pipe_fp64.sum"},
    {count::special_instructions, "smsp__inst_executed_pipe_xu.sum"},
    {count::tensor_cycles, "sm__pipe_tensor_cycles_active.sum"},
    {count::local_accesses, "l1tex__t_requests_pipe_lsu_mem_local_op_ld.sum"},
    {count::local_accesses, "l1tex__t_requests_pipe_lsu_mem_local_op_st.sum"},
    {count::global_requests, "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum"},
    {count::global_requests, "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum"},
    {count::global_sectors, "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum"},
    {count::global_sectors, "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum"},
    {count::shared_wavefronts, "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum"},
    {count::bank_conflicts, "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum"},
    {count::atomic_requests, "l1tex__t_requests_pipe_lsu_mem_global_op_atom.sum"},
    {count::atomic_requests, "l1tex__t_requests_pipe_lsu_mem_global_op_red.sum"},
    {count::atomic_sectors, "l1tex__t_sectors_pipe_lsu_mem_global_op_atom.sum"},
    {count::atomic_sectors, "l1tex__t_sectors_pipe_lsu_mem_global_op_red.sum"},
    {count::busiest_atomics, "lts__t_sectors_op_atom.max"},
    {count::busiest_atomics, "lts__t_sectors_op_red.max"},
    {count::shared_atomics, "smsp__inst_executed_op_shared_atom.sum"},
    {count::dram_bytes, "dram__bytes.sum"},
    {count::warp_cycles, "smsp__warps_active.sum"},
    {count::barrier_cycles, "smsp__warps_issue_stalled_barrier.sum"},
    {count::long_scoreboard_cycles, "smsp__warps_issue_stalled_long_scoreboard.sum"},
    {count::short_scoreboard_cycles, "smsp__warps_issue_stalled_short_scoreboard.sum"},
    {count::wait_cycles, "smsp__warps_issue_stalled_wait.sum"},
    {count::membar_cycles, "smsp__warps_issue_stalled_membar.sum"},
    {count::no_instruction_cycles, "smsp__warps_issue_stalled_no_instruction.sum"},
    {count::math_throttle_cycles, "smsp__warps_issue_stalled_math_pipe_throttle.sum"},
    {count::memory_throttle_cycles, "smsp__warps_issue_stalled_mio_throttle.sum"},
    {count::memory_throttle_cycles, "smsp__warps_issue_stalled_lg_throttle.sum"},
    {count::memory_throttle_cycles, "smsp__warps_issue_stalled_tex_throttle.sum"},
    {count::sleeping_cycles, "smsp__warps_issue_stalled_sleeping.sum"},
}};

template <class Table>
std::vector<std::string> metrics_in(const Table& table) {
  std::vector<std::string> metrics;
  metrics.reserve(table.size());
  for (const auto& row : table) metrics.emplace_back(row.second);
  return metrics;
}

double sum_for(const kernel_profile& kernel, const call_metrics& launches, const char* metric) {
  double sum = 0;
  std::size_t ordinal = 0;
  for (const auto& launch : launches) {
    if (launch.symbol != kernel.symbol ||
        !std::binary_search(kernel.ordinals.begin(), kernel.ordinals.end(), ordinal++))
      continue;
    if (launch.values.count(metric) != 0) sum += launch.values.at(metric);
  }
  return sum;
}

}  // namespace

void add_counts(profile& seen, const body_pass& pass) {
  if (seen.kernels.empty()) return;
  const auto calls = read_metrics(pass, metrics_in(totals), 2);
  const auto& launches = calls.front();
  if (launches.empty()) throw error("CUPTI did not count each launch once");
  for (auto& kernel : seen.kernels) {
    kernel.counts.clear();
    for (const auto& [of, metric] : totals) {
      if (const double sum = sum_for(kernel, launches, metric); sum > 0) kernel.counts[of] += sum;
    }
    if (!kernel.has_counts()) continue;
    kernel.instruction_noise =
        std::abs(sum_for(kernel, calls.back(), instruction_metric) / kernel.total(count::instructions) - 1);
  }
}

std::map<std::string, double> hardware_counters_of(const profile& seen, const body_pass& pass) {
  auto metrics = metrics_in(rates);
  metrics.emplace_back(duration_metric);
  const auto launches = read_metrics(pass, metrics, 1).front();
  if (launches.empty()) throw error("the body launches no kernel");
  // A counted range also holds the launch and the waits around it, so a kernel's time is that of the trace.
  std::map<std::string, std::pair<double, double>> traced;
  for (const auto& kernel : seen.kernels) {
    traced[kernel.symbol].first += kernel.time_us * 1e3;
    traced[kernel.symbol].second += static_cast<double>(kernel.launches);
  }
  std::map<std::string, double> found;
  for (const auto& [name, metric] : rates) {
    double sum = 0;
    double weights = 0;
    for (const auto& launch : launches) {
      const auto value = launch.values.find(metric);
      if (value == launch.values.end() || !std::isfinite(value->second)) continue;  // a ratio of no accesses
      const double range_ns = launch.values.at(duration_metric);
      const auto [all_ns, count] = traced[launch.symbol];
      const double kernel_ns = count > 0 ? all_ns / count : range_ns;
      sum += value->second * (starts_with(metric, "dram__") ? range_ns : kernel_ns);  // only those are over time
      weights += kernel_ns;
    }
    if (weights > 0) found[name] = round_to_digits(sum / weights, 4);
  }
  return found;
}

}  // namespace cugate::core

#include <algorithm>

#include "core/explanation/hot_lines.hpp"
#include "io/binaries/line_table.hpp"
#include "measure/cuda/profiling/attachment.hpp"
#include "measure/cuda/profiling/collectors.hpp"
#include "measure/cuda/profiling/instruction_metrics.hpp"

namespace cugate::core {
namespace {

constexpr double warp_size = 32;

constexpr const char* executed = "smsp__sass_inst_executed";

// No metric counts these, so they are told by their opcodes, which are the low 9 bits of an instruction from Volta on.
constexpr const char* fp64 = "fp64";
constexpr const char* special = "special";
constexpr const char* barriers = "barriers";
constexpr std::array<std::pair<unsigned, const char*>, 6> opcodes = {{
    {0x028, fp64},      // DMUL
    {0x029, fp64},      // DADD
    {0x02a, fp64},      // DSETP
    {0x02b, fp64},      // DFMA
    {0x108, special},   // MUFU
    {0x11d, barriers},  // BAR
}};

struct line_measure {
  count of;
  const char* actual;
  const char* ideal = nullptr;
  double ideal_factor = 1;
  std::optional<count> excess{};
};

constexpr std::array<line_measure, 12> measures = {{
    {count::instructions, executed},
    {count::thread_instructions, "smsp__sass_thread_inst_executed_pred_on", executed, warp_size},
    {count::fp64_instructions, fp64},
    {count::special_instructions, special},
    {count::local_accesses, "smsp__sass_inst_executed_op_local"},
    {count::global_requests, "smsp__sass_inst_executed_op_global"},
    {count::global_sectors, "smsp__sass_sectors_mem_global", "smsp__sass_sectors_mem_global_ideal", 1,
     count::excess_sectors},
    {count::shared_wavefronts, "smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared",
     "smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared_ideal", 1, count::excess_wavefronts},
    {count::atomic_requests, "smsp__sass_inst_executed_op_global_atom"},
    {count::atomic_requests, "smsp__sass_inst_executed_op_global_red"},
    {count::shared_atomics, "smsp__sass_inst_executed_op_shared_atom"},
    {count::barrier_cycles, barriers},
}};

unsigned opcode_at(std::string_view code, std::uint64_t offset) {
  if (offset + 1 >= code.size()) return 0;
  return static_cast<unsigned char>(code[offset]) | (static_cast<unsigned char>(code[offset + 1]) & 1U) << 8;
}

std::map<source_line, metric_values> by_line(const std::string& symbol, const function_metrics& instructions) {
  const auto* module = module_of(symbol);
  const auto table = module != nullptr ? lines_of(*module, symbol) : std::map<std::uint64_t, source_line>();
  const auto code = module != nullptr ? module->code_of(symbol) : std::string_view();
  std::map<source_line, metric_values> lines;
  for (const auto& [offset, values] : instructions) {
    auto& line = lines[line_at(table, offset)];
    for (const auto& [metric, value] : values) line[metric] += value;
    for (const auto& [opcode, group] : opcodes) {
      if (opcode == opcode_at(code, offset) && values.count(executed) != 0) line[group] += values.at(executed);
    }
  }
  return lines;
}

void add_hottest(kernel_profile& kernel, std::map<source_line, metric_values> lines) {
  line_tally tally;
  for (const auto& measure : measures) {
    if (measure.excess) kernel.counts[*measure.excess] = 0;
    for (auto& [place, values] : lines) {
      const double actual = values[measure.actual];
      const auto ideal =
          measure.ideal != nullptr ? std::optional(values[measure.ideal] * measure.ideal_factor) : std::nullopt;
      tally.add(measure.of, place, actual, ideal);
      if (measure.excess) kernel.counts[*measure.excess] += std::max(0.0, actual - *ideal);
    }
  }
  kernel.lines = tally.hottest();
}

}  // namespace

void add_lines(profile& seen, const body_pass& pass) {
  require_untimed_process();
  if (seen.kernels.empty()) return;
  std::vector<std::string> metrics;
  for (const auto& measure : measures) {
    for (const char* metric : {measure.actual, measure.ideal}) {
      if (metric != nullptr && std::find(metrics.begin(), metrics.end(), metric) == metrics.end())
        metrics.emplace_back(metric);
    }
  }
  const auto functions = read_instruction_metrics(pass, metrics);
  for (auto& kernel : seen.kernels) {
    if (functions.count(kernel.symbol) != 0) add_hottest(kernel, by_line(kernel.symbol, functions.at(kernel.symbol)));
  }
}

}  // namespace cugate::core

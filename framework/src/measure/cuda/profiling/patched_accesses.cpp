// Counts a body's loads and stores with no hardware counter, by patching them. The Compute Sanitizer API, which does
// that, cannot share a process with CUPTI.
#include <algorithm>
#include <cugate/error.hpp>
#include <memory>
#include <mutex>
#include <set>

#include "core/explanation/hot_lines.hpp"
#include "io/binaries/line_table.hpp"
#include "measure/cuda/profiling/collectors.hpp"
#include "measure/cuda/profiling/patch/tally.hpp"
#include "measure/cuda/profiling/sanitizer_library.hpp"
#include "measure/cuda/runtime/owners.hpp"
#include "support/text.hpp"

asm(".pushsection .rodata\n.balign 16\ncugate_patch_fatbin:\n.incbin \"" CUGATE_PATCH_FATBIN "\"\n.popsection");
extern "C" __attribute__((visibility("hidden"))) const char cugate_patch_fatbin[];

namespace cugate::core {
namespace {

struct patched_kernel {
  std::string symbol;
  CUmodule module = nullptr;
};

struct patcher {
  std::recursive_mutex guard;
  std::optional<std::string> fault = "the Compute Sanitizer was not attached when this process started";
  std::set<std::string, std::less<>> wanted;
  std::map<CUmodule, std::unique_ptr<cubin>> modules;  // those that are patched
  std::set<CUcontext> has_patches;

  // While a call is followed.
  char* table = nullptr;
  std::vector<patched_kernel> kernels;
  std::map<CUfunction, std::size_t> numbers;  // from 1

  // As it is loaded: a graph that was made before its kernels were patched fails to launch. Patched code is 10 to 200
  // times slower, so other modules are left alone.
  void patch(const sanitizer::module_data& loaded) {
    using sanitizer::instruction;
    auto code = std::make_unique<cubin>(std::string(loaded.image, loaded.bytes));
    const auto holds = [&code](const std::string& symbol) { return !code->code_of(symbol).empty(); };
    if (std::none_of(wanted.begin(), wanted.end(), holds)) return;
    if (has_patches.insert(loaded.context).second) sanitizer::add_patches(cugate_patch_fatbin, loaded.context);
    sanitizer::patch(instruction::global, loaded.module, "cugate_global");
    sanitizer::patch(instruction::shared, loaded.module, "cugate_shared");
    sanitizer::patch(instruction::async_copy, loaded.module, "cugate_async_copy");
    sanitizer::patch(instruction::matrix, loaded.module, "cugate_matrix");
    sanitizer::apply_patches(loaded.module);
    modules[loaded.module] = std::move(code);
  }

  void hear(const sanitizer::launch_data& launch) {
    if (modules.count(launch.module) == 0) return;
    if (table == nullptr || wanted.count(launch.symbol) == 0 || kernels.size() + 1 == most_patched_kernels)
      return sanitizer::pass_data(launch, nullptr);
    const auto [number, is_new] = numbers.emplace(launch.function, kernels.size() + 1);
    if (is_new) kernels.push_back({launch.symbol, launch.module});
    sanitizer::pass_data(launch, table + number->second);
  }
};

// Never destroyed, since callbacks can come while the process exits.
patcher& the_patcher() {
  static auto* const only = new patcher;
  return *only;
}

void on_sanitizer_event(void* /*user*/, sanitizer::domain of, std::uint32_t event, const void* data) {
  auto& state = the_patcher();
  const std::lock_guard lock(state.guard);
  try {
    if (of == sanitizer::domain::launch) {
      state.hear(*static_cast<const sanitizer::launch_data*>(data));
    } else if (of == sanitizer::domain::graphs) {
      const auto& node = *static_cast<const sanitizer::node_data*>(data);
      if (node.type == CU_GRAPH_NODE_TYPE_KERNEL) state.hear(node.launch);
    } else if (const auto& loaded = *static_cast<const sanitizer::module_data*>(data);
               event != sanitizer::module_loaded) {
      state.modules.erase(loaded.module);
    } else if (loaded.image != nullptr) {
      state.patch(loaded);
    }
  } catch (const error& failure) {
    state.fault = failure.what();
  }
}

class following {
 public:
  explicit following(void* table) { set(table); }
  following(const following&) = delete;
  following& operator=(const following&) = delete;
  ~following() { set(nullptr); }

 private:
  static void set(void* table) {
    const std::lock_guard lock(the_patcher().guard);
    the_patcher().table = static_cast<char*>(table);
  }
};

std::vector<access_tally> patched_call(const body_pass& pass) {
  std::vector<access_tally> rows(tally_slots);
  const auto bytes = rows.size() * sizeof(access_tally);
  void* memory = nullptr;
  CUGATE_CUDA_CALL(cudaMalloc(&memory, bytes + most_patched_kernels));
  const std::unique_ptr<void, decltype(&cudaFree)> owner(memory, cudaFree);
  auto space = bytes + most_patched_kernels;
  CUGATE_CUDA_CALL(cudaMemset(std::align(most_patched_kernels, bytes, memory, space), 0, bytes));
  pass.prepare();
  {
    const following followed(memory);
    pass.call();
    wait_for_device();
  }
  CUGATE_CUDA_CALL(cudaMemcpy(rows.data(), memory, bytes, cudaMemcpyDeviceToHost));
  rows.erase(std::remove_if(rows.begin(), rows.end(), [](const access_tally& row) { return row.key == 0; }),
             rows.end());
  if (rows.size() > tally_slots / 2) throw error("its kernels have too many loads and stores to follow");
  return rows;
}

// What a kind of access adds to: its requests, and the sectors or wavefronts that they need, with those beyond the
// ideal.
struct access_counts {
  std::optional<count> requests;
  std::optional<count> needed{};
  std::optional<count> excess{};
};
constexpr std::array<access_counts, 4> counts_by_kind = {{
    {count::global_requests, count::global_sectors, count::excess_sectors},
    {std::nullopt, count::shared_wavefronts, count::excess_wavefronts},
    {count::atomic_requests},
    {count::shared_atomics},
}};

kernel_profile accesses_in(const patched_kernel& kernel, const std::vector<access_tally>& rows) {
  constexpr double warp_threads = 32;
  kernel_profile seen;
  seen.name = seen.symbol = kernel.symbol;
  auto& totals = seen.accesses.emplace();
  const auto& module = *the_patcher().modules.at(kernel.module);
  seen.code = fingerprint(module.code_of(kernel.symbol));
  const auto table = lines_of(module, kernel.symbol);
  const auto start = sanitizer::address_of(kernel.module, kernel.symbol.c_str()) & key_address_mask;
  line_tally lines;
  for (const auto& row : rows) {
    // A function that is not inlined may lie outside the kernel's code.
    const auto offset = (row.key & key_address_mask) - start;
    const auto place = offset < module.code_of(kernel.symbol).size() ? line_at(table, offset) : source_line();
    const auto& counts = counts_by_kind.at(row.key >> key_kind_shift & 0xf);
    if (counts.requests) {
      totals[*counts.requests] += row.requests;
      lines.add(*counts.requests, place, row.requests);
    }
    if (!counts.needed) continue;
    totals[count::instructions] += row.requests;
    totals[count::thread_instructions] += row.threads;
    lines.add(count::instructions, place, row.requests);
    lines.add(count::thread_instructions, place, row.threads, warp_threads * row.requests);
    totals[*counts.needed] += row.needed;
    if (row.needed > row.ideal) totals[*counts.excess] += row.needed - row.ideal;
    lines.add(*counts.needed, place, row.needed, row.ideal);
  }
  seen.lines = lines.hottest();
  return seen;
}

}  // namespace

void watch_accesses(const std::vector<std::string>& symbols) {
  the_patcher().wanted = {symbols.begin(), symbols.end()};
  auto& fault = the_patcher().fault;
  try {
    sanitizer::subscribe(on_sanitizer_event);
    for (const auto event : {sanitizer::module_loaded, sanitizer::module_unloading})
      sanitizer::enable(sanitizer::domain::resource, event);
    sanitizer::enable(sanitizer::domain::launch, sanitizer::launch_begins);
    sanitizer::enable(sanitizer::domain::graphs, sanitizer::node_launch_begins);
    fault.reset();
  } catch (const error& failure) {
    fault = failure.what();
  }
}

profile patched_accesses(const body_pass& pass) {
  auto& state = the_patcher();
  if (state.fault) throw error(*state.fault);
  state.kernels.clear();
  state.numbers.clear();
  std::map<std::size_t, std::vector<access_tally>> by_kernel;
  for (const auto& row : patched_call(pass)) by_kernel[row.key >> key_kernel_shift].push_back(row);
  if (state.fault) throw error(*state.fault);
  profile seen;
  for (const auto& [number, rows] : by_kernel) seen.kernels.push_back(accesses_in(state.kernels.at(number - 1), rows));
  return seen;
}

}  // namespace cugate::core

#include "io/binaries/loaded_code.hpp"

#include <algorithm>

#include "core/explanation/arguments.hpp"
#include "io/binaries/line_table.hpp"
#include "io/binaries/module.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

// This much takes nvdisasm as long as starting it does.
constexpr double small_module_bytes = 128 << 10;
constexpr std::chrono::seconds nvdisasm_patience(10);

fs::path find_nvdisasm(const fs::path& library) try { return locate_tool("nvdisasm"); } catch (const missing_tool&) {
  std::error_code unreadable;
  for (auto folder = library.parent_path(); folder.has_relative_path(); folder = folder.parent_path()) {
    for (const char* place : {"bin/nvdisasm", "triton/backends/nvidia/bin/nvdisasm"}) {
      if (fs::is_regular_file(folder / place, unreadable)) return folder / place;
    }
  }
  throw;
}

loaded_kernels read_loaded(const cubin& module, const std::vector<std::string>& symbols, const fs::path& nvdisasm,
                           const reading_cache& cache) {
  const auto functions = functions_in(module);
  double bytes = 0;
  for (const auto& item : functions) bytes += item.second.classes.counts.at(quantity_kind::code_size);
  std::vector<std::size_t> indices;
  for (const auto& symbol : symbols) {
    if (bytes > small_module_bytes && functions.count(symbol) != 0)
      indices.push_back(functions.at(symbol).symbol_index);
  }
  auto key = cache.key_of(module.bytes()) + "-loaded";
  if (!indices.empty()) key += fingerprint(join(symbols, " "));
  if (auto kept = cache.find<loaded_kernels>(key)) return std::move(*kept);
  const scratch_folder scratch;
  const auto file = scratch.path() / "loaded.cubin";
  write_file(file, module.bytes());
  loaded_kernels found;
  for_each_function(disassemble(file, nvdisasm, indices, nvdisasm_patience), [&](const function_code& code) {
    const auto function = functions.find(std::string(code.symbol));
    if (function == functions.end() || !function->second.is_kernel) return;
    const auto& [symbol, outline] = *function;
    auto& one = found[symbol] = {classes_of(code).counts, {{}, source_ranges_of(module, symbol)}, {}};
    one.classes.insert(outline.classes.counts.begin(), outline.classes.counts.end());
    if (const auto divisions = value_in(one.classes, quantity_kind::divisions_32);
        divisions && finishes_division_in_loop(code))
      one.classes.emplace(in_loops(quantity_kind::divisions_32), *divisions);
    if (outline.frame_bytes > 0) one.classes[quantity_kind::stack] = outline.frame_bytes;
    for (const auto& [of, heaviest] : heaviest_lines_of(code, lines_of(module, symbol))) {
      one.source.lines[of] = heaviest.second;
    }
    for (const auto offset : constant_words_of(code)) {
      if (offset >= outline.parameters_at) one.parameter_words.push_back(offset - outline.parameters_at);
    }
  });
  cache.keep(key, found);
  return found;
}

}  // namespace

std::vector<std::string> loaded_code::read_all(const std::map<const cubin*, std::vector<std::string>>& unread) try {
  if (unread.empty()) return {};
  const auto nvdisasm = find_nvdisasm(library_);
  const reading_cache cache({}, {{}, nvdisasm});
  const std::vector modules(unread.begin(), unread.end());
  in_parallel(modules.size(), [&](std::size_t i) {
    const auto& [module, symbols] = modules[i];
    for (auto& [symbol, one] : read_loaded(*module, symbols, nvdisasm, cache))
      known_.at(module)[symbol] = std::move(one);
  });
  return {};
} catch (const input_error& failure) {
  return {std::string("classes of instruction are unavailable: ") + failure.what()};
}

std::vector<std::string> loaded_code::describe(profile& seen,
                                               const std::function<const cubin*(const std::string&)>& module_of) {
  std::multimap<const cubin*, kernel_profile*> kernels;
  std::map<const cubin*, std::vector<std::string>> unread;
  for (auto* kernel : notable_kernels(seen)) {
    const auto* module = module_of(kernel->symbol);
    if (module == nullptr) continue;
    kernels.emplace(module, kernel);
    // One that cannot be read is not tried again.
    if (known_[module].try_emplace(kernel->symbol).second) unread[module].push_back(kernel->symbol);
  }
  auto missing = read_all(unread);
  for (const auto& [module, kernel] : kernels) {
    const auto& found = known_[module][kernel->symbol];
    if (found.classes.empty()) continue;
    kernel->classes = found.classes;
    kernel->source = found.source;
    if (!kernel->given) continue;
    const auto is_unread = [&found](const argument& one) {
      return !one.is_narrow && std::count(found.parameter_words.begin(), found.parameter_words.end(),
                                          static_cast<std::size_t>(one.offset)) == 0;
    };
    auto& arguments = kernel->given->arguments;
    arguments.erase(std::remove_if(arguments.begin(), arguments.end(), is_unread), arguments.end());
  }
  return missing;
}

}  // namespace cugate::core

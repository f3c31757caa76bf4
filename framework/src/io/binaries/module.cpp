#include "io/binaries/module.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "core/machine_code/occupancy.hpp"
#include "io/binaries/line_table.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

using kind = quantity_kind;

constexpr unsigned entry_flag = 0x10;  // STO_CUDA_ENTRY
// From sm_90 on, a linked kernel's shared memory includes what the driver keeps for each block.
constexpr double reserved_shared_bytes = 1024;
// The text of this much code is seven times as large, and is held in memory.
constexpr double most_bytes_at_once = 16 << 20;

std::string compiler_of(const cubin& image) {
  constexpr std::string_view before = ", V";
  const auto note = image.section(".note.nv.tkinfo");
  const auto at = note.find(before);
  if (at == std::string_view::npos) return "";
  const auto rest = note.substr(at + before.size());
  return std::string(rest.substr(0, rest.find_first_not_of("0123456789.")));
}

// Launch bounds and spills are not in cuobjdump's --dump-resource-usage, and its --dump-elf takes longer than all else.
// An attribute is a format, a number, and two bytes that are its value or the size of the words that follow.
template <class Visit>
void for_each_attribute(std::string_view info, Visit visit) {
  constexpr char sized_format = 4;
  while (info.size() >= 4) {
    std::uint16_t size = 0;
    if (info[0] == sized_format) std::memcpy(&size, info.data() + 2, sizeof size);
    const char attribute = info[1];
    const auto value = info.substr(4, size);
    info.remove_prefix(4 + value.size());
    std::vector<std::uint32_t> words(value.size() / 4);
    if (words.empty()) continue;
    std::memcpy(words.data(), value.data(), words.size() * 4);
    visit(attribute, words);
  }
}

constexpr char max_threads = 0x05, parameter_bank = 0x0a, required_threads = 0x10, frame_size = 0x11,
               annotations = 0x55;
constexpr std::uint32_t spill_or_refill = 1;

void read_attributes(const cubin& image, std::map<std::string, device_function>& functions) {
  std::map<std::size_t, double> frames;  // by the index of a symbol
  for_each_attribute(image.section(".nv.info"), [&frames](char attribute, const auto& words) {
    if (attribute == frame_size && words.size() == 2) frames[words[0]] = words[1];
  });
  for (auto& item : functions) {
    auto& function = item.second;
    function.frame_bytes = frames[function.symbol_index];
    for_each_attribute(image.section(".nv.info." + item.first), [&function](char attribute, const auto& words) {
      if ((attribute == max_threads || attribute == required_threads) && words.size() == 3)
        function.resources[kind::launch_bound] = 1.0 * words[0] * words[1] * words[2];
      if (attribute == parameter_bank && words.size() == 2) function.parameters_at = words[1] & 0xffff;
      for (std::size_t i = 0; attribute == annotations && i + 1 < words.size() && words[i] == spill_or_refill; i += 2)
        ++function.classes.counts[kind::spills];
    });
  }
}

// " Function <symbol>:" and then "  REG:18 STACK:0 SHARED:2048 LOCAL:0 ..."
void read_resources(const std::string& usage, device_module& module) {
  static const std::map<std::string, kind> keys = {
      {"REG", kind::registers}, {"STACK", kind::stack}, {"LOCAL", kind::stack}, {"SHARED", kind::shared_memory}};
  auto function = module.functions.end();
  for (const auto& line : split(usage, '\n')) {
    const auto words = split(line, ' ');
    if (words.size() == 2 && words[0] == "Function") {
      function = module.functions.find(words[1].substr(0, words[1].size() - 1));
    } else if (function != module.functions.end()) {
      for (const auto& word : words) {
        const auto parts = split(word, ':');
        if (parts.size() != 2 || keys.count(parts[0]) == 0) continue;
        const auto amount = parse_number(parts[1]);  // the stack of a kernel that recurses is UNKNOWN
        function->second.resources[amount ? keys.at(parts[0]) : kind::recursion] += amount.value_or(1);
      }
    }
  }
}

// Banks 3 and 4 hold a module's constants and the addresses of its variables, where any other declaration moves them.
std::optional<std::string> without_module_offsets(std::string_view instruction) {
  if (!contains(instruction, "c[0x3][") && !contains(instruction, "c[0x4][")) return std::nullopt;
  std::string text(instruction);
  for (auto at = text.find("]["); at != std::string::npos; at = text.find("][", at + 1)) {
    text.erase(at + 2, text.find(']', at + 2) - at - 2);
  }
  return text;
}

std::string hash_of(const function_code& code, const cubin& image, std::size_t instruction_bytes) {
  const std::string symbol(code.symbol);
  std::string bytes(image.code_of(symbol));
  for (const auto& one : code.instructions) {
    if (const auto text = without_module_offsets(one.text); text && one.offset < bytes.size())
      bytes.replace(one.offset, instruction_bytes, instruction_bytes, '\0').append(*text);
  }
  return fingerprint(bytes.append(image.section(".nv.constant2." + symbol)));  // its literals
}

void read_code(const fs::path& file, const binary_tools& tools, const cubin& image, bool is_whole,
               device_module& module) {
  std::vector<std::vector<std::size_t>> batches(1);
  double bytes = 0;
  for (const auto& [symbol, function] : module.functions) {
    if (bytes > most_bytes_at_once) batches.emplace_back(), bytes = 0;
    bytes += function.classes.counts.at(kind::code_size);
    batches.back().push_back(function.symbol_index);
  }
  if (is_whole && batches.size() == 1) batches.front().clear();
  for (const auto& batch : batches) {
    for_each_function(disassemble(file, tools.nvdisasm, batch), [&](const function_code& code) {
      const auto found = module.functions.find(std::string(code.symbol));
      if (found == module.functions.end() || !found->second.code.empty()) return;
      auto& function = found->second;
      auto classes = classes_of(code);
      classes.counts.merge(function.classes.counts);
      function.classes = std::move(classes);
      function.code = hash_of(code, image, capability_of(module.architecture) >= 70 ? 16 : 8);
    });
  }
}

}  // namespace

std::string disassemble(const fs::path& file, const fs::path& nvdisasm, const std::vector<std::size_t>& symbol_indices,
                        std::chrono::seconds patience) {
  std::vector<std::string> words = {nvdisasm, "--print-code", "--no-dataflow", file}, indices;
  indices.reserve(symbol_indices.size());
  for (const auto index : symbol_indices) indices.push_back(std::to_string(index));
  if (!indices.empty()) words.insert(words.end(), {"--cuda-function-index", join(indices, ",")});
  return run_binary_tool(words, {}, patience);
}

std::map<std::string, device_function> functions_in(const cubin& image, const std::vector<std::string>& symbols) {
  std::map<std::string, device_function> functions;
  for (const auto& symbol : image.functions()) {
    const std::string name(symbol.name);
    if (image.code_of(name).empty()) continue;  // it lies in another module, or within a kernel's own section
    if (!symbols.empty() && std::find(symbols.begin(), symbols.end(), name) == symbols.end()) continue;
    auto& function = functions[name];
    function.is_kernel = (symbol.flags & entry_flag) != 0;
    function.symbol_index = symbol.index;
    function.classes.counts[kind::code_size] = static_cast<double>(image.code_of(name).size());
  }
  read_attributes(image, functions);
  return functions;
}

device_module read_module(const extracted_cubin& source, const binary_tools& tools,
                          const std::vector<std::string>& symbols) {
  const cubin image(read_file(source.file, largest_cubin_bytes));
  device_module module{
      source.architecture,         source.source,
      compiler_of(image),          formatted("{}.{}", image.toolkit_version() / 10, image.toolkit_version() % 10),
      image.is_relocatable(),      contains(image.section(".note.nv.tkinfo"), "nvlink"),
      functions_in(image, symbols)};
  if (module.functions.empty()) return module;
  if (!image.section(".debug_info").empty() && !image.section(".nv_debug_info_reg_sass").empty()) {
    throw input_error("it is built for debugging (nvcc -G), so its code is not the code that ships; use -lineinfo");
  }
  read_resources(run_binary_tool({tools.cuobjdump, "--dump-resource-usage", source.file}), module);
  read_code(source.file, tools, image, symbols.empty(), module);
  for (auto& [symbol, function] : module.functions) {
    if (function.code.empty())
      throw input_error(formatted("nvdisasm printed no instructions that cugate can read for {}", symbol));
    if (!function.is_kernel) continue;
    if (function.resources[kind::registers] == 0)
      throw input_error(formatted("cuobjdump printed no registers that cugate can read for {}", symbol));
    auto& shared = function.resources[kind::shared_memory];
    if (capability_of(module.architecture) >= 90 && !module.is_relocatable && shared >= reserved_shared_bytes)
      shared -= reserved_shared_bytes;
  }
  return module;
}

heaviest_lines heaviest_lines_of(const function_code& code, const std::map<std::uint64_t, source_line>& lines) {
  std::map<std::pair<kind, source_line>, double> weights;
  for_each_weight(code, [&](const instruction& one, kind of, double weight) {
    const auto after = lines.upper_bound(one.offset);
    if (after != lines.begin()) weights[{of, std::prev(after)->second}] += weight;
  });
  heaviest_lines found;
  for (const auto& [key, weight] : weights) {
    if (auto& heaviest = found[key.first]; weight > heaviest.first) heaviest = {weight, key.second};
  }
  // The compiler puts some of a loop's spills on its head, so among near equals the busiest line is best.
  if (const auto spills = found.find(kind::local); spills != found.end()) {
    const auto& busiest = found.at(kind::loop_size).second;
    if (weights[{kind::local, busiest}] > 0.8 * spills->second.first) spills->second.second = busiest;
  }
  return found;
}

std::map<std::string, heaviest_lines> read_lines(const fs::path& cubin_file, const binary_tools& tools,
                                                 const std::vector<std::size_t>& symbol_indices,
                                                 const source_locator& located) {
  std::map<std::string, heaviest_lines> by_function;
  const cubin image(read_file(cubin_file, largest_cubin_bytes));
  if (image.section(".debug_line").empty()) return by_function;
  std::map<std::string, std::string> known;
  const auto shown = [&](const std::string& file) -> const std::string& {
    const auto found = known.find(file);
    return found != known.end() ? found->second : known[file] = located(file);
  };
  const auto is_own = [&shown](const std::string& file) { return !file.empty() && !starts_with(shown(file), "/"); };
  for_each_function(disassemble(cubin_file, tools.nvdisasm, symbol_indices), [&](const function_code& code) {
    const std::string symbol(code.symbol);
    for (const auto& [of, heaviest] : heaviest_lines_of(code, lines_of(image, symbol, is_own)))
      by_function[symbol][of] = {heaviest.first, {shown(heaviest.second.file), heaviest.second.line}};
  });
  return by_function;
}

}  // namespace cugate::core

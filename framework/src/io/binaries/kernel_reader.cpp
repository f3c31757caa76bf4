#include "io/binaries/kernel_reader.hpp"

#include <algorithm>

#include "core/machine_code/occupancy.hpp"
#include "io/binaries/kernel_labels.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

using kind = quantity_kind;

// NVIDIA's tools for CUDA 13 refuse anything older, which a wheel may hold too.
constexpr int oldest_sure_capability = 75;

template <class Work>
void naming_the_file(const device_code& code, Work work) try {
  work();
} catch (const input_error& failure) {
  throw input_error(formatted("{}: {}", display_path(code.file), failure.what()));
}

// Demangling the long symbols of a template library would be most of a second check.
std::vector<kernel_label> labels_of(const std::vector<compiled_kernel>& kernels, const reading_cache& cache) {
  std::string all;
  for (const auto& kernel : kernels) all += formatted("{} {} {}\n", kernel.symbol, kernel.contents, kernel.code_bytes);
  const auto key = cache.key_of(all);
  if (auto kept = cache.find<std::vector<kernel_label>>(key)) return std::move(*kept);
  auto labels = label_kernels(kernels);
  cache.keep(key, labels);
  return labels;
}

}  // namespace

kernel_reader::kernel_reader(const kernel_check& check)
    : tools_(locate_tools(check.tools)), cache_(check.cache, tools_) {
  std::set<std::string> seen;
  for (auto& code : find_device_code(check.paths)) {
    auto key = cache_.key_of(code.bytes);
    if (seen.insert(key).second) pieces_.push_back({std::move(code), std::move(key)});
  }
  read_pieces();
  std::map<std::string, std::vector<call_tree>> by_device;
  for (const auto& kernel : final_kernels()) {
    const auto& module = *kernel.module;
    const auto& compiler = !module.compiler.empty()  ? module.compiler
                           : !check.compiler.empty() ? check.compiler
                                                     : module.toolkit;
    by_device[formatted("{} nvcc {}", module.architecture, compiler)].push_back(with_callees(kernel));
  }
  for (auto& [device, kernels] : by_device) add_results(check.target, device, std::move(kernels));
  if (results_.empty()) {
    throw input_error(!unchecked_.empty() ? *unchecked_.begin()
                                          : "it holds the machine code of no kernel; if it is built for link-time "
                                            "optimisation, check the target that links it");
  }
  results_.front().missing_evidence.assign(unchecked_.begin(), unchecked_.end());
}

const std::vector<extracted_cubin>& kernel_reader::cubins_of(piece& one) {
  if (!one.cubins) one.cubins = extract_cubins(one.code.bytes, tools_, scratch_.path() / one.key);
  return *one.cubins;
}

void kernel_reader::read_pieces() {
  std::vector<piece*> unread;
  for (auto& one : pieces_) {
    auto kept = cache_.find<code_reading>(one.key);
    if (kept) one.reading = std::move(*kept);
    if (!kept) unread.push_back(&one);
  }
  in_parallel(unread.size(), [&](std::size_t i) {
    auto& one = *unread[i];
    naming_the_file(one.code, [&] {
      one.reading.modules.resize(cubins_of(one).size());
      one.reading.ptx_architectures = architectures_of_ptx(tools_, scratch_.path() / one.key);
    });
  });
  std::vector<std::pair<piece*, std::size_t>> modules;
  for (auto* one : unread) {
    for (std::size_t i = 0; i < one->reading.modules.size(); ++i) modules.emplace_back(one, i);
  }
  in_parallel(modules.size(), [&](std::size_t i) {
    const auto& source = modules[i].first->cubins->at(modules[i].second);
    auto& module = modules[i].first->reading.modules[modules[i].second];
    try {
      naming_the_file(modules[i].first->code, [&] { module = read_module(source, tools_); });
    } catch (const input_error&) {
      if (capability_of(source.architecture) >= oldest_sure_capability) throw;
      module.architecture = source.architecture;  // and no toolkit
    }
  });
  for (const auto* one : unread) cache_.keep(one->key, one->reading);
}

// A binary that the device linker has made still holds the linker's inputs, with kernels that nothing uses.
std::vector<kernel_reader::function_in_module> kernel_reader::final_kernels() {
  std::vector<function_in_module> all;
  std::set<fs::path> linked_files, with_linked_kernels;
  std::set<std::pair<std::string_view, std::string_view>> finished;  // architectures and symbols
  for (auto& one : pieces_) {
    if (one.code.is_linked) linked_files.insert(one.code.file);
    for (const auto& architecture : one.reading.ptx_architectures)
      ptx_capabilities_.insert(capability_of(architecture));
    for (const auto& module : one.reading.modules) {
      if (module.toolkit.empty())
        unchecked_.insert(
            formatted("kernels for {} are not checked, since this nvdisasm cannot read them", module.architecture));
      if (module.is_from_linker && !module.functions.empty()) with_linked_kernels.insert(one.code.file);
      for (const auto& [symbol, function] : module.functions) {
        if (function.is_kernel) all.push_back({&one, &module, &symbol, &function});
        if (!module.is_relocatable) finished.emplace(module.architecture, symbol);
      }
    }
  }
  linked_files.insert(with_linked_kernels.begin(), with_linked_kernels.end());
  const auto is_input = [&](const function_in_module& it) {
    return it.module->is_relocatable &&
           (linked_files.count(it.from->code.file) != 0 || finished.count({it.module->architecture, *it.symbol}) != 0);
  };
  all.erase(std::remove_if(all.begin(), all.end(), is_input), all.end());

  for (const auto& one : pieces_) {
    if (!one.reading.modules.empty() || one.reading.ptx_architectures.empty() ||
        with_linked_kernels.count(one.code.file) != 0)
      continue;
    const auto why = formatted(
        "{} has kernels that are PTX only, whose machine code the driver makes; build for a real architecture, as with "
        "CUDA_ARCHITECTURES 90 in place of 90-virtual",
        display_path(one.code.file));
    if (one.code.is_named) throw input_error(why);
    unchecked_.insert(why);
  }
  return all;
}

kernel_reader::call_tree kernel_reader::with_callees(function_in_module kernel) {
  kernel.stack_bytes = kernel.function->frame_bytes;
  call_tree tree = {kernel};
  std::set<const device_function*> seen = {kernel.function};
  for (std::size_t i = 0; i < tree.size(); ++i) {
    const auto caller = tree[i];
    for (auto call : caller.function->classes.calls) {
      call.is_in_loop |= caller.reached.is_in_loop;
      call.is_rare |= caller.reached.is_rare;
      const auto add_from = [&](piece& from, const device_module& module) {
        const auto found = module.functions.find(call.symbol);
        if (found == module.functions.end()) return false;
        const auto& [symbol, function] = *found;
        if (seen.insert(&function).second)
          tree.push_back({&from, &module, &symbol, &function, call, caller.stack_bytes + function.frame_bytes});
        return true;
      };
      bool is_found = add_from(*caller.from, *caller.module) || !caller.module->is_relocatable;
      for (auto other = pieces_.begin(); !is_found && other != pieces_.end(); ++other) {
        for (const auto& module : other->reading.modules) {
          is_found = is_found || (module.is_relocatable && module.architecture == kernel.module->architecture &&
                                  add_from(*other, module));
        }
      }
    }
  }
  return tree;
}

void kernel_reader::add_results(const std::string& target, const std::string& device, std::vector<call_tree> kernels) {
  std::vector<compiled_kernel> compiled;
  for (const auto& tree : kernels) {
    std::string hashes;
    double bytes = 0;
    for (const auto& part : tree) {
      hashes += part.function->code;
      bytes += part.function->classes.counts.at(kind::code_size);
    }
    compiled.push_back({*tree.front().symbol, fingerprint(hashes), bytes});
  }
  const auto labels = labels_of(compiled, cache_);
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    // A test executable holds cugate's own kernels too, and upgrading cugate must not move a user's baselines.
    if (labels[i].label.empty() || starts_with(labels[i].name, "cugate_")) continue;
    const auto& own = kernels[i].front();
    run taken;
    taken.id = compiled[i].contents;
    auto& values = taken.values = own.function->resources;
    // Where no linker has sized the stack, the frames of one call of each function stand in.
    const bool has_no_stack_size = own.module->is_relocatable || values.count(kind::recursion) != 0;
    for (const auto& part : kernels[i]) {
      if (!part.reached.is_rare) add_callee(values, part.function->classes.counts, part.reached.is_in_loop);
      if (has_no_stack_size) values[kind::stack] = std::max(values[kind::stack], part.stack_bytes);
    }
    values[kind::code_size] = compiled[i].code_bytes;
    for (auto at = values.begin(); at != values.end();) at = at->second == 0 ? values.erase(at) : std::next(at);

    auto& kernel = results_.emplace_back();
    static_cast<description&>(kernel) = describe_kernel(target, labels[i].label, labels[i].name);
    const auto& origin = !labels[i].file.empty()       ? labels[i].file
                         : !own.module->source.empty() ? own.module->source
                                                       : own.from->code.origin;
    kernel.software.versions = {{machine_code_key, taken.id}, {symbol_key, labels[i].symbol}, {origin_key, origin}};
    kernel.device = device;
    kernel.test_case = kernel_check_name(target);
    taken.samples = {values.at(kernel.headline)};
    kernel.state = measured{{std::move(taken)}};
    trees_.push_back(std::move(kernels[i]));
  }
}

void kernel_reader::add_lines(const std::vector<std::size_t>& indices, const source_locator& located) {
  struct request {
    piece* from = nullptr;
    std::vector<std::size_t> symbol_indices;
    std::string key;
    std::optional<lines_by_symbol> lines;
  };
  std::map<const device_module*, request> requests;
  for (const auto index : indices) {
    for (const auto& part : trees_.at(index)) {
      requests[part.module].from = part.from;
      requests[part.module].symbol_indices.push_back(part.function->symbol_index);
    }
  }
  std::vector<std::pair<fs::path, request*>> unread;
  for (auto& [module, wanted] : requests) {
    const auto place = static_cast<std::size_t>(module - wanted.from->reading.modules.data());
    // The same lines are shown otherwise from another checkout.
    auto text = formatted("{} {} {} {}", wanted.from->key, place, fs::current_path().string(), located("."));
    for (const auto index : wanted.symbol_indices) text += formatted(" {}", index);
    wanted.lines = cache_.find<lines_by_symbol>(wanted.key = cache_.key_of(text));
    if (!wanted.lines) unread.emplace_back(cubins_of(*wanted.from).at(place).file, &wanted);
  }
  in_parallel(unread.size(), [&](std::size_t i) {
    auto& wanted = *unread[i].second;
    wanted.lines = read_lines(unread[i].first, tools_, wanted.symbol_indices, located);
    cache_.keep(wanted.key, *wanted.lines);
  });
  for (const auto index : indices) {
    auto& kernel = results_.at(index);
    std::map<kind, double> most;
    for (const auto& part : trees_.at(index)) {
      for (const auto& [of, line] : requests.at(part.module).lines.value()[*part.symbol]) {
        const double weight = line.first * (part.reached.is_in_loop && of != kind::registers ? loop_weight : 1);
        if (weight <= most[of] || part.reached.is_rare) continue;
        most[of] = weight;
        kernel.lines[of] = line.second;
      }
    }
    if (const auto start = value_in(kernel.lines, kind::registers)) {
      kernel.file = start->file;
      kernel.line = static_cast<int>(start->line);
    }
  }
}

}  // namespace cugate::core

// What one cubin says about each of its functions.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/machine_code/classes.hpp"
#include "core/model/result.hpp"
#include "io/binaries/cubin.hpp"
#include "io/binaries/extract.hpp"

namespace cugate::core {

struct device_function {
  bool is_kernel = false;
  std::size_t symbol_index = 0;
  kernel_values resources;        // of a kernel; the linker has allowed for what it calls
  double frame_bytes = 0;         // its own part of the stack
  function_classes classes;       // of this function alone, with its size and its spills
  std::string code;               // a hash
  std::size_t parameters_at = 0;  // in constant bank 0
};

struct device_module {
  std::string architecture;
  std::string source;
  std::string compiler;         // 13.0.88; empty if the cubin does not say, as below sm_100 before CUDA 13
  std::string toolkit;          // 12.8, which such a cubin does say
  bool is_relocatable = false;  // compiled separably, and not linked yet
  bool is_from_linker = false;
  std::map<std::string, device_function> functions;  // by symbol
};

/// With what the cubin itself says of them, which is neither their resources nor their instructions.
std::map<std::string, device_function> functions_in(const cubin& image, const std::vector<std::string>& symbols = {});

/// With no indices, it is of every function.
std::string disassemble(const fs::path& file, const fs::path& nvdisasm, const std::vector<std::size_t>& symbol_indices,
                        std::chrono::seconds patience = std::chrono::hours(1));

/// Reads the functions with these `symbols`, or by default all. Throws input_error for code that is built for
/// debugging.
device_module read_module(const extracted_cubin& source, const binary_tools& tools,
                          const std::vector<std::string>& symbols = {});

/// Turns the compiler's path of a source file into the one to show, which is relative if the file is the project's own.
using source_locator = std::function<std::string(const fs::path&)>;

/// The line that has most of a class, with its weight by for_each_weight().
using heaviest_lines = std::map<quantity_kind, std::pair<double, source_line>>;

heaviest_lines heaviest_lines_of(const function_code& code, const std::map<std::uint64_t, source_line>& lines);

/// By symbol. It disassembles them again. There are none without -lineinfo.
std::map<std::string, heaviest_lines> read_lines(const fs::path& cubin_file, const binary_tools& tools,
                                                 const std::vector<std::size_t>& symbol_indices,
                                                 const source_locator& located);

}  // namespace cugate::core

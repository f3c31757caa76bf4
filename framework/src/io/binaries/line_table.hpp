#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/model/result.hpp"
#include "io/binaries/cubin.hpp"

namespace cugate::core {

/// Whether a file is a header of the system, the CUDA toolkit or cugate.
bool is_library_file(const std::string& path);

/// For each offset in a function's code at which the line changes, the innermost line of the user's code that it was
/// inlined through. CUPTI's own lookup gives only the innermost of all, which is often in a library's header. Empty
/// without -lineinfo. Where the caller knows which files are the project's own, `is_own` is asked first.
std::map<std::uint64_t, source_line> lines_of(const cubin& module, const std::string& symbol,
                                              const std::function<bool(const std::string&)>& is_own = nullptr);

/// For a kernel, and each function of the user's that it inlines, the first and last line that made an instruction.
std::vector<source_range> source_ranges_of(const cubin& module, const std::string& symbol);

}  // namespace cugate::core

#include "core/explanation/patching.hpp"

#include <algorithm>

#include "core/explanation/kernel_match.hpp"

namespace cugate::core {

std::set<std::string> kernels_to_patch(const profile* before, const profile& now) {
  // Two calls of that length take some five seconds with patches.
  constexpr double longest_us = 50'000;
  double total_us = 0;
  for (const auto& kernel : now.kernels) total_us += kernel.time_us;
  std::set<std::string> symbols;
  if (total_us > longest_us) return symbols;
  const profile nothing;
  for (const auto& [earlier, later] : match_kernels(before != nullptr ? *before : nothing, now)) {
    if (!later || later->code.empty() || later->symbol.empty()) continue;
    if (later->time_us - (earlier ? earlier->time_us : 0) > notable_kernel_share * total_us)
      symbols.insert(later->symbol);
  }
  return symbols;
}

// An autotuner may have chosen another kernel of the same name in that process, so the code must agree too.
void add_accesses(profile& seen, const profile& patched) {
  for (auto& kernel : seen.kernels) {
    const auto found = std::find_if(
        patched.kernels.begin(), patched.kernels.end(),
        [&kernel](const kernel_profile& it) { return it.symbol == kernel.symbol && it.code == kernel.code; });
    if (found == patched.kernels.end()) continue;
    kernel.accesses = found->accesses;
    std::set<count> has_lines;
    for (const auto& hot : kernel.lines) has_lines.insert(hot.of);
    std::copy_if(found->lines.begin(), found->lines.end(), std::back_inserter(kernel.lines),
                 [&has_lines](const hot_line& hot) { return has_lines.count(hot.of) == 0; });
  }
}

}  // namespace cugate::core

// Causes that the classes of instruction in the machine code show. They count what is in the code and not what runs, so
// one is named only if it could have cost the time, and nothing that the launches ask for accounts for that.
#pragma once

#include "core/explanation/compared_kernels.hpp"

namespace cugate::core::by_code {

// The kernel checks' rules.
maybe_finding tensor_cores(const compared_kernels& k);
maybe_finding double_precision(const compared_kernels& k);
maybe_finding spills(const compared_kernels& k);
maybe_finding serialised_multiplies(const compared_kernels& k);
maybe_finding retry_loop(const compared_kernels& k);
maybe_finding generic_access(const compared_kernels& k);
maybe_finding narrowed_access(const compared_kernels& k);
maybe_finding narrowed_shared_access(const compared_kernels& k);
maybe_finding instruction_cache(const compared_kernels& k);
maybe_finding read_only_loads(const compared_kernels& k);
maybe_finding pipeline(const compared_kernels& k);
maybe_finding fences(const compared_kernels& k);
maybe_finding division(const compared_kernels& k);
maybe_finding system_calls(const compared_kernels& k);
maybe_finding uncoalesced(const compared_kernels& k);
maybe_finding bank_conflicts(const compared_kernels& k);
maybe_finding divergence(const compared_kernels& k);

// Changes that are often harmless, so that only a slower kernel makes them a loss.
maybe_finding slower_functions(const compared_kernels& k);
maybe_finding barriers(const compared_kernels& k);
maybe_finding calls(const compared_kernels& k);
maybe_finding loads_in_loops(const compared_kernels& k);
maybe_finding unrolling(const compared_kernels& k);
maybe_finding more_instructions(const compared_kernels& k);

/// Whether both sides' code seems to hold about the same instructions.
bool is_alike(const compared_kernels& k);

}  // namespace cugate::core::by_code

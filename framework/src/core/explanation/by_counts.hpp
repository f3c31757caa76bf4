// Causes that hardware counts show. A count is evidence only if it has grown out of proportion, since more of
// everything is plain more work, and if the growth is large beside the kernel's instructions, since otherwise it cannot
// have cost the time.
#pragma once

#include "core/explanation/compared_kernels.hpp"

namespace cugate::core::by_counts {

maybe_finding lost_tensor_cores(const compared_kernels& k);
maybe_finding double_precision(const compared_kernels& k);
maybe_finding spills(const compared_kernels& k);
maybe_finding global_atomics(const compared_kernels& k);
maybe_finding atomic_contention(const compared_kernels& k);
maybe_finding shared_atomics(const compared_kernels& k);
maybe_finding bank_conflicts(const compared_kernels& k);
maybe_finding misaligned(const compared_kernels& k);
maybe_finding uncoalesced(const compared_kernels& k);
maybe_finding divergence(const compared_kernels& k);
maybe_finding narrowed(const compared_kernels& k);
maybe_finding imbalance(const compared_kernels& k);
maybe_finding slower_instructions(const compared_kernels& k);
maybe_finding barriers(const compared_kernels& k);
maybe_finding dram_traffic(const compared_kernels& k);
maybe_finding more_accesses(const compared_kernels& k);
maybe_finding more_work(const compared_kernels& k);

}  // namespace cugate::core::by_counts

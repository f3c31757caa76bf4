// Causes that patched loads and stores show. Many kernels waste some sectors or wavefronts by design, so waste is a
// cause only if it has grown, and by enough to have cost the time.
#pragma once

#include "core/explanation/compared_kernels.hpp"

namespace cugate::core::by_accesses {

maybe_finding bank_conflicts(const compared_kernels& k);
maybe_finding uncoalesced(const compared_kernels& k);
maybe_finding misaligned(const compared_kernels& k);
maybe_finding narrowed(const compared_kernels& k);
maybe_finding divergence(const compared_kernels& k);
maybe_finding global_atomics(const compared_kernels& k);
maybe_finding shared_atomics(const compared_kernels& k);
maybe_finding more_global(const compared_kernels& k);
maybe_finding more_shared(const compared_kernels& k);

/// For a baseline that has no accesses, so that only the ideal is there to judge by.
maybe_finding far_from_conflict_free(const compared_kernels& k);
maybe_finding far_from_coalesced(const compared_kernels& k);

}  // namespace cugate::core::by_accesses

#include "core/explanation/by_counts.hpp"

#include "core/explanation/argument_changes.hpp"
#include "core/explanation/by_code.hpp"
#include "core/explanation/work.hpp"
#include "core/model/description.hpp"
#include "support/text.hpp"

namespace cugate::core::by_counts {
namespace {

// Requests that each use less of their sectors, as opposed to wider ones or larger elements.
bool wastes_sectors(const compared_kernels& k) {
  if (by_code::retry_loop(k)) return false;  // it first loads what it will swap
  if (!k.grew_by(count::global_sectors, 0.005) || k.factor(count::global_sectors, count::global_requests) < 1.08)
    return false;
  auto excess = value_in(k.now.counts, count::excess_sectors);
  if (!excess && k.now.accesses) excess = value_in(*k.now.accesses, count::excess_sectors);
  if (excess) return *excess > 0.5 * k.growth(count::global_sectors);
  return k.factor(count::global_sectors, count::dram_bytes) > 1.08;
}

// A warp whose 32 words begin inside a sector touches one more than it needs.
bool wastes_one_sector(const compared_kernels& k) {
  return k.growth(count::global_sectors) < 1.05 * k.now.total(count::global_requests) &&
         k.factor(count::global_sectors) < 1.6;
}

}  // namespace

maybe_finding lost_tensor_cores(const compared_kernels& k) {
  // The compiler also sends a few plain moves through the tensor pipe.
  const bool used_them = k.before.total(count::tensor_cycles) > 0.5 * k.before.total(count::instructions);
  if (!used_them || k.factor(count::tensor_cycles, count::instructions) > 0.1 || k.factor(count::tensor_cycles) > 0.9)
    return {};
  return finding(formatted("tensor cores are no longer used: their busy cycles went {}, and instructions {}",
                           k.amounts(count::tensor_cycles), k.amounts(count::instructions)),
                 k.plain_multiplies());
}

maybe_finding double_precision(const compared_kernels& k) {
  if (!k.grew_by(count::fp64_instructions, 0.01) || k.factor(count::fp64_instructions, count::instructions) < 2)
    return {};
  return formatted("double precision: FP64 instructions went {}", k.amounts(count::fp64_instructions));
}

maybe_finding spills(const compared_kernels& k) {
  if (!k.grew_by(count::local_accesses, 0.005) || k.factor(count::local_accesses, count::instructions) < 1.3) return {};
  return formatted("register spills or a local array: local loads and stores went {}, and {}",
                   k.amounts(count::local_accesses), k.frames());
}

maybe_finding global_atomics(const compared_kernels& k) {
  if (k.grew_by(count::atomic_requests, 0.002) &&
      k.factor(count::atomic_requests) > 1.5 * std::max(1.0, k.factor(count::instructions))) {
    return formatted("more atomics on global memory: requests went {}", k.amounts(count::atomic_requests));
  }
  if (k.grew_by(count::atomic_sectors, 0.01) &&
      k.factor(count::atomic_sectors) > 1.5 * std::max(1.0, k.factor(count::instructions))) {
    return formatted("more atomics on global memory: the sectors that they touch went {}",
                     k.amounts(count::atomic_sectors));
  }
  return {};
}

maybe_finding atomic_contention(const compared_kernels& k) {
  const double crowding = k.factor(count::busiest_atomics, count::atomic_sectors);
  if (k.now.total(count::atomic_requests) < 0.002 * k.now.total(count::instructions) ||
      k.before.total(count::busiest_atomics) == 0 || crowding < 1.5 ||
      !k.accounts_for(k.factor(count::busiest_atomics), 0.5) || global_atomics(k)) {
    return {};
  }
  return formatted("atomics contend for fewer addresses: those on the busiest slice of the L2 cache went {}",
                   k.amounts(count::busiest_atomics));
}

maybe_finding shared_atomics(const compared_kernels& k) {
  if (!k.grew_by(count::shared_atomics, 0.01) || k.factor(count::shared_atomics, count::instructions) < 1.5) return {};
  return formatted("more atomics on shared memory: they went {}", k.amounts(count::shared_atomics));
}

maybe_finding bank_conflicts(const compared_kernels& k) {
  const auto rate = [](const kernel_profile& kernel) {
    return quotient(kernel.total(count::bank_conflicts),
                    std::max(kernel.total(count::shared_wavefronts) - kernel.total(count::bank_conflicts), 1.0));
  };
  if (!k.grew_by(count::bank_conflicts, 0.03) || 1 + rate(k.now) < 1.2 * (1 + rate(k.before))) return {};
  // The hardware also counts collisions with global traffic, which the lines tell apart.
  if (k.now.counts.count(count::excess_wavefronts) != 0 &&
      k.now.total(count::excess_wavefronts) < 0.5 * k.growth(count::bank_conflicts))
    return {};
  return formatted("shared-memory bank conflicts: wavefronts went {}", k.amounts(count::shared_wavefronts));
}

maybe_finding misaligned(const compared_kernels& k) {
  if (!wastes_sectors(k) || !wastes_one_sector(k)) return {};
  return formatted("misaligned or partly uncoalesced global access: sectors for each request went {}",
                   k.rates(count::global_sectors, count::global_requests));
}

maybe_finding uncoalesced(const compared_kernels& k) {
  if (!wastes_sectors(k) || wastes_one_sector(k)) return {};
  return formatted("uncoalesced global access: sectors for each request went {}, and in all {}",
                   k.rates(count::global_sectors, count::global_requests), k.amounts(count::global_sectors));
}

maybe_finding divergence(const compared_kernels& k) {
  const double idling = k.factor(count::instructions, count::thread_instructions);
  if (k.has_partial_warps() || by_code::retry_loop(k) || idling < 1.15 ||
      idling * idling < k.factor(count::instructions) || !k.accounts_for(k.factor(count::instructions), 0.3))
    return {};
  return formatted("warp divergence: active threads for each instruction went {}, and warp instructions {}",
                   k.rates(count::thread_instructions, count::instructions), k.amounts(count::instructions));
}

maybe_finding narrowed(const compared_kernels& k) {
  const double needed = k.now.total(count::global_sectors) - k.now.total(count::excess_sectors);
  if (k.same_code() || !k.grew_by(count::global_requests, 0.01) || k.factor(count::global_requests) < 1.5 ||
      needed > 1.15 * k.before.total(count::global_sectors) || k.has_partial_warps() || divergence(k) ||
      by_code::retry_loop(k)) {
    return {};
  }
  return formatted("narrower global accesses: requests went {} for the same data", k.amounts(count::global_requests));
}

maybe_finding imbalance(const compared_kernels& k) {
  const double crowding = k.factor(count::busiest_instructions, count::instructions);
  if (crowding < 1.25 || !k.accounts_for(crowding, 0.5)) return {};
  return formatted(
      "uneven work between blocks: the busiest multiprocessor's instructions went {}, and all instructions {}",
      k.amounts(count::busiest_instructions), k.amounts(count::instructions));
}

maybe_finding slower_instructions(const compared_kernels& k) {
  if (!k.grew_by(count::special_instructions, 0.02) || k.factor(count::special_instructions, count::instructions) < 1.5)
    return {};
  return formatted(
      "slower instructions, such as divisions, roots, transcendentals and conversions: they went {}, and all "
      "instructions {}",
      k.amounts(count::special_instructions), k.amounts(count::instructions));
}

maybe_finding barriers(const compared_kernels& k) {
  if (k.same_code() || k.growth(count::warp_cycles) <= 0 ||
      k.growth(count::barrier_cycles) < 0.3 * k.growth(count::warp_cycles) ||
      k.factor(count::barrier_cycles, count::warp_cycles) < 1.5) {
    return {};
  }
  const auto share = [](const kernel_profile& kernel) {
    return percent_text(quotient(kernel.total(count::barrier_cycles), kernel.total(count::warp_cycles)));
  };
  return formatted("more waiting at barriers: its share of the warps' time went {} -> {}", share(k.before),
                   share(k.now));
}

maybe_finding dram_traffic(const compared_kernels& k) {
  // The count includes whatever the L2 cache happens to write back meanwhile, which on an H100 varies by 0.6 MB.
  constexpr double stray_bytes = 1 << 20;
  // Growth at less than 100 GB/s of the added time is too little to have cost it.
  const bool is_enough = k.growth(count::dram_bytes) > stray_bytes + 1e5 * (k.now.time_us - k.before.time_us);
  if (!is_enough || k.factor(count::dram_bytes) < 1.15 * std::max(1.0, k.factor(count::global_requests)) ||
      !k.accounts_for(k.factor(count::dram_bytes), 0.5)) {
    return {};
  }
  return formatted("more DRAM traffic: it went {}, for global requests {}",
                   sizes_text(k.before.total(count::dram_bytes), k.now.total(count::dram_bytes)),
                   k.amounts(count::global_requests));
}

maybe_finding more_accesses(const compared_kernels& k) {
  if (!k.grew_by(count::global_requests, 0.01) || k.factor(count::global_requests, count::instructions) < 1.2 ||
      !k.accounts_for(k.factor(count::global_sectors), 0.5)) {
    return {};
  }
  return formatted("more global loads and stores: requests went {}, and DRAM traffic {}",
                   k.amounts(count::global_requests),
                   sizes_text(k.before.total(count::dram_bytes), k.now.total(count::dram_bytes)));
}

maybe_finding more_work(const compared_kernels& k) {
  if (compare_work(k.before, k.now) == work_change::same || !k.accounts_for(k.factor(count::instructions), 0.4))
    return {};
  const auto given = values_text(k.before, k.now);
  const auto asker = given.empty() ? "so an argument or the input asks for more" : "and " + given;
  return formatted("more work: instructions went {} ({}){}", k.amounts(count::instructions),
                   change_text(k.factor(count::instructions) - 1),
                   k.same_code() ? " in the same machine code, " + asker : "");
}

}  // namespace cugate::core::by_counts

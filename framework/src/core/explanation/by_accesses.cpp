#include "core/explanation/by_accesses.hpp"

#include "core/model/description.hpp"
#include "support/text.hpp"

namespace cugate::core::by_accesses {
namespace {

struct wasted_unit {
  const char* name;
  const char* memory;
  count needed;
  count excess;
  double most_ns;  // that one more can cost a multiprocessor
};
// A wavefront takes one cycle or two. A sector at that cost is 300 GB/s over 64 multiprocessors.
constexpr wasted_unit wavefronts{"wavefronts", "shared", count::shared_wavefronts, count::excess_wavefronts, 1.2};
constexpr wasted_unit sectors{"sectors", "global", count::global_sectors, count::excess_sectors, 7};

double amount(const kernel_profile& kernel, count of) { return value_in(*kernel.accesses, of).value_or(0); }
double ideal(const kernel_profile& kernel, const wasted_unit& unit) {
  return amount(kernel, unit.needed) - amount(kernel, unit.excess);
}
double waste(const kernel_profile& kernel, const wasted_unit& unit) {
  return amount(kernel, unit.needed) > 0 ? quotient(amount(kernel, unit.needed), ideal(kernel, unit)) : 1;
}

// Hardware counts see every block, and have rules of their own.
bool is_wanted(const compared_kernels& k) { return k.now.accesses && k.growth(count::warp_cycles) == 0; }
bool is_comparable(const compared_kernels& k) { return is_wanted(k) && k.before.accesses; }
double rise(const compared_kernels& k, count of) { return amount(k.now, of) - amount(k.before, of); }
double factor(const compared_kernels& k, count of) { return quotient(amount(k.now, of), amount(k.before, of)); }
std::string amounts(const compared_kernels& k, count of) {
  return amounts_text(amount(k.before, of), amount(k.now, of));
}

bool could_cost_the_time(const compared_kernels& k, double more, const wasted_unit& unit) {
  constexpr std::int64_t usual_multiprocessors = 64;
  const auto at_work = static_cast<double>(std::clamp<std::int64_t>(product(k.now.grid), 1, usual_multiprocessors));
  return more * unit.most_ns / at_work > 400 * (k.now.time_us - k.before.time_us);
}

bool wastes_more(const compared_kernels& k, const wasted_unit& unit) {
  if (!is_comparable(k) || waste(k.now, unit) < 1.08 * waste(k.before, unit)) return false;
  // Then these are other accesses, as when a retry loop first loads what it will swap.
  if (ideal(k.now, unit) > 1.3 * ideal(k.before, unit)) return false;
  return could_cost_the_time(k, std::min(rise(k, unit.excess), rise(k, unit.needed)), unit) &&
         k.accounts_for(factor(k, unit.needed), 0.3) && !divergence(k);
}

std::string waste_text(const compared_kernels& k, const wasted_unit& unit) {
  return formatted("its {} went from {} to {} times the ideal", unit.name, amount_text(waste(k.before, unit)),
                   amount_text(waste(k.now, unit)));
}

// A warp whose 32 words begin inside a sector touches one more than it needs.
bool wastes_one_sector(const compared_kernels& k) {
  return rise(k, count::excess_sectors) < 1.05 * amount(k.now, count::global_requests) &&
         waste(k.now, sectors) < 1.6 * waste(k.before, sectors);
}

// Each of a request's lanes may wait for the one before it.
maybe_finding more_atomics(const compared_kernels& k, count of, const wasted_unit& unit) {
  if (!is_comparable(k) || factor(k, of) < 1.5 * std::max(1.0, factor(k, count::instructions)) ||
      !could_cost_the_time(k, 32 * rise(k, of), unit)) {
    return {};
  }
  return formatted("more atomics on {} memory: requests went {}", unit.memory, amounts(k, of));
}

maybe_finding more_needed(const compared_kernels& k, const wasted_unit& unit) {
  if (!is_comparable(k) || !k.accounts_for(factor(k, unit.needed), 0.6) ||
      !could_cost_the_time(k, rise(k, unit.needed), unit)) {
    return {};
  }
  return formatted(
      "more loads and stores of {} memory: their {} went {}{}", unit.memory, unit.name, amounts(k, unit.needed),
      waste(k.now, unit) < 2 ? "" : formatted(", and are {} times the ideal", amount_text(waste(k.now, unit))));
}

maybe_finding far_from_ideal(const compared_kernels& k, const wasted_unit& unit, const char* what) {
  if (!is_wanted(k) || k.before.accesses || waste(k.now, unit) < 2 || k.slowdown() < 1.25 ||
      !k.accounts_for(waste(k.now, unit), 0.7) || !could_cost_the_time(k, amount(k.now, unit.excess), unit)) {
    return {};
  }
  return formatted("{}, unless the baseline had as much: its {} are {} times the ideal", what, unit.name,
                   amount_text(waste(k.now, unit)));
}

}  // namespace

maybe_finding bank_conflicts(const compared_kernels& k) {
  if (!wastes_more(k, wavefronts)) return {};
  return "shared-memory bank conflicts: " + waste_text(k, wavefronts);
}

maybe_finding uncoalesced(const compared_kernels& k) {
  if (!wastes_more(k, sectors) || wastes_one_sector(k)) return {};
  return "uncoalesced global access: " + waste_text(k, sectors);
}

maybe_finding misaligned(const compared_kernels& k) {
  if (!wastes_more(k, sectors) || !wastes_one_sector(k)) return {};
  return "misaligned or partly uncoalesced global access: " + waste_text(k, sectors);
}

maybe_finding narrowed(const compared_kernels& k) {
  if (!is_comparable(k) || k.same_code() || factor(k, count::global_requests) < 1.5 ||
      ideal(k.now, sectors) > 1.15 * ideal(k.before, sectors) || k.has_partial_warps() || divergence(k) ||
      !could_cost_the_time(k, rise(k, count::global_requests), sectors)) {
    return {};
  }
  return formatted("narrower global accesses: requests went {} for the same data", amounts(k, count::global_requests));
}

maybe_finding divergence(const compared_kernels& k) {
  if (!is_comparable(k) || k.has_partial_warps() || amount(k.before, count::instructions) == 0) return {};
  const double requests = factor(k, count::instructions);
  const double idling = quotient(requests, factor(k, count::thread_instructions));
  if (idling < 1.3 || idling * idling < requests || !k.accounts_for(requests, 0.5)) return {};
  const auto active = [](const kernel_profile& kernel) {
    return quotient(amount(kernel, count::thread_instructions), amount(kernel, count::instructions));
  };
  return formatted("warp divergence: active threads for each load and store went {}",
                   amounts_text(active(k.before), active(k.now)));
}

maybe_finding global_atomics(const compared_kernels& k) { return more_atomics(k, count::atomic_requests, sectors); }
maybe_finding shared_atomics(const compared_kernels& k) { return more_atomics(k, count::shared_atomics, wavefronts); }
maybe_finding more_global(const compared_kernels& k) { return more_needed(k, sectors); }
maybe_finding more_shared(const compared_kernels& k) { return more_needed(k, wavefronts); }

maybe_finding far_from_conflict_free(const compared_kernels& k) {
  return far_from_ideal(k, wavefronts, "shared-memory bank conflicts");
}

maybe_finding far_from_coalesced(const compared_kernels& k) {
  return far_from_ideal(k, sectors, "uncoalesced global access");
}

}  // namespace cugate::core::by_accesses

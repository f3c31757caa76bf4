#include "core/machine_code/kernel_losses.hpp"

#include <algorithm>
#include <array>

#include "support/text.hpp"

namespace cugate::core {
namespace {

using kind = quantity_kind;
using maybe_loss = std::optional<kernel_loss>;

// Local memory that a kernel already has moves by a few words with any edit.
constexpr double clear_growth = 1.25;
constexpr double least_stack_growth_bytes = 16;
constexpr double least_local_growth = 4;
// No call of printf, with its 32 arguments at most, or of sinf and its like takes more of the stack.
constexpr double lent_stack_bytes = 256;
// And one that was there may gain an argument or two, or move its array out of registers.
constexpr double relent_stack_bytes = 32;
// Narrow accesses that carry less than this share of what the wide ones did are a smaller type, which is a gain.
constexpr double same_data_share = 0.75;
// With fewer of its wide accesses lost, the narrow ones are usually those of a new tail or edge.
constexpr double telling_share = 0.3;
// A class that a kernel already has must grow by this factor, both by itself and against the kernel's accesses.
constexpr double telling_growth = 1.5;
// Above this, enough warps are left to hide most latencies.
constexpr double low_occupancy_percent = 34;
constexpr int usual_block_threads = 256;
// A multiprocessor's caches for instructions, as Jia et al. measured them on Volta and Turing.
constexpr double first_cache_bytes = 32 << 10;
constexpr double last_cache_bytes = 128 << 10;

struct width {
  kind of;
  double bytes;
};
using widths = std::vector<width>;  // the widest first

const widths& global_widths() {
  static const widths all = {{kind::global_256, 32}, {kind::global_128, 16}, {kind::global_64, 8},
                             {kind::global_32, 4},   {kind::global_16, 2},   {kind::global_8, 1}};
  return all;
}

const widths& shared_widths() {
  static const widths all = {{kind::shared_128, 16}, {kind::shared_64, 8}, {kind::shared_32, 4}, {kind::shared_16, 2}};
  return all;
}

kernel_loss shown_by(const kernel_change& step, kind of, const char* rule, bool fails, std::string_view what) {
  return {rule, fails, of, of, formatted("{}: {}", what, step.text(of))};
}

maybe_loss named_if_it_grows(const kernel_change& step, kind of, const char* rule, std::string_view what) {
  return grows(step, of) ? maybe_loss(shown_by(step, of, rule, false, what)) : std::nullopt;
}

maybe_loss local_memory(const kernel_change& step) {
  if (step.growth(kind::recursion) > 0)
    return kernel_loss{"local_memory", true, kind::recursion, kind::local, "it recurses, so its stack has no bound"};
  if (step.lends_its_stack() && step.is(kind::local) == 0) return std::nullopt;
  const bool has_new_borrower =
      !step.knows_every_class() || step.growth(kind::system_calls) + step.growth(kind::range_reductions) > 0;
  const bool is_lent =
      step.lends_its_stack() && step.growth(kind::stack) <= (has_new_borrower ? lent_stack_bytes : relent_stack_bytes);
  const bool by_stack = !is_lent && step.was(kind::stack) + step.is(kind::stack) > 0;
  const auto of = by_stack ? kind::stack : kind::local;
  const double least = step.was(of) == 0 ? 1 : by_stack ? least_stack_growth_bytes : least_local_growth;
  const bool spills = step.growth(kind::spills) > 0;
  const char* rule = spills ? "spills" : "local_memory";
  if (step.growth(of) < least || step.is(of) < clear_growth * step.was(of)) {
    if (step.growth(in_loops(kind::local)) < least_local_growth) return std::nullopt;
    return named_if_it_grows(step, kind::local, rule, "its loops use more local memory");
  }
  // A few words that are put aside once cost little beside the kernel's loops.
  const bool is_slight = step.is(kind::stack) <= least_stack_growth_bytes && step.is(kind::loop_size) > 0 &&
                         step.is(in_loops(kind::local)) == 0;
  const char* what = spills              ? "registers spill to local memory"
                     : step.was(of) == 0 ? "local memory appears"
                                         : "local memory grows";
  return kernel_loss{rule, !is_slight, of, kind::local, formatted("{}: {}", what, step.text(of))};
}

maybe_loss double_precision(const kernel_change& step) {
  constexpr const char* rule = "double_precision";
  if (step.growth(kind::fp64) <= 0) return std::nullopt;
  if (step.was(kind::fp64) == 0)
    return shown_by(step, kind::fp64, rule, true, "double precision in a kernel that had none");
  // A kernel that is meant to be in double precision may have as much as it likes.
  constexpr double incidental = 2;
  const bool was_incidental = step.was(kind::fp64) <= incidental || step.weighed(kind::fp64) < step.weighed(kind::fp32);
  if (!was_incidental || !grows(step, kind::fp64)) return std::nullopt;
  const bool takes_over_loops =
      step.was(in_loops(kind::fp64)) == 0 && step.is(in_loops(kind::fp64)) > 0 && step.growth(in_loops(kind::fp32)) < 0;
  return shown_by(step, kind::fp64, rule, takes_over_loops,
                  takes_over_loops ? "double precision in loops that had none" : "more double precision");
}

maybe_loss tensor_cores(const kernel_change& step) {
  if (step.was(kind::tensor) > 0 && step.is(kind::tensor) == 0) {
    return kernel_loss{"tensor_cores", true, kind::tensor, kind::registers,
                       "no longer uses tensor cores: " + step.text(kind::tensor)};
  }
  if (step.was(kind::warpgroup_multiplies) == 0 || step.is(kind::warpgroup_multiplies) > 0) return std::nullopt;
  return kernel_loss{"tensor_cores", false, kind::warpgroup_multiplies, kind::tensor,
                     "single warps multiply in place of warpgroups: " + step.text(kind::warpgroup_multiplies)};
}

maybe_loss serialised_multiplies(const kernel_change& step) {
  constexpr auto multiplies = kind::warpgroup_multiplies, waits = kind::warpgroup_waits;
  if (step.was(multiplies) == 0 || step.is(multiplies) < 2 || step.growth(waits) <= 0) return std::nullopt;
  const double before = step.was(waits) / step.was(multiplies), now = step.is(waits) / step.is(multiplies);
  const bool each_waits = before < 1 && now >= 1;
  if (!each_waits && now < telling_growth * before) return std::nullopt;
  return kernel_loss{"serialised_multiplies", each_waits, waits, multiplies,
                     formatted("warpgroup multiplies are serialised: {} for {} of them", step.text(waits),
                               count_text(step.is(multiplies)))};
}

struct narrowed {
  kind wide;        // that lost its bytes
  kind narrow;      // that gained most
  bool is_certain;  // neither a smaller type nor a few more accesses at the edges would explain it
};

std::optional<narrowed> narrowing(const kernel_change& step, const widths& all) {
  double lost_bytes = 0;
  for (auto wide = all.begin(); wide + 1 != all.end(); ++wide) {
    lost_bytes -= step.growth(wide->of) * wide->bytes;
    if (lost_bytes <= 0 || step.growth(wide->of) >= 0) continue;
    double gained_bytes = 0;
    auto narrow = (wide + 1)->of;
    for (auto other = wide + 1; other != all.end(); ++other) {
      gained_bytes += step.growth(other->of) * other->bytes;
      if (step.growth(other->of) > step.growth(narrow)) narrow = other->of;
    }
    // No scalar is this wide, so the vectors are gone even if each thread now moves less.
    const bool lost_vectors = wide->bytes == 16 && step.is(wide->of) == 0 &&
                              step.growth(narrow) >= step.was(wide->of) && step.growth(kind::fp64) >= 0;
    if (gained_bytes < same_data_share * lost_bytes && !lost_vectors) continue;
    const auto lost_many = [&step](const quantity& of) {
      return -step.growth(of) >= telling_share * std::max(step.was(of), 1.0);
    };
    return narrowed{
        wide->of, narrow,
        (lost_many(wide->of) || lost_many(in_loops(wide->of))) && (wide->bytes >= 16 || gained_bytes >= lost_bytes)};
  }
  return std::nullopt;
}

maybe_loss narrowed_access(const kernel_change& step) {
  constexpr const char* rule = "narrowed_access";
  const auto loss = [&](bool fails, kind wide, kind narrow) {
    return kernel_loss{rule, fails, wide, narrow,
                       formatted("wide accesses became narrow: {}, {}", step.text(wide), step.text(narrow))};
  };
  if (step.growth(kind::bulk_copies) > 0) return std::nullopt;  // they carry what the wide accesses did
  if (step.growth(kind::bulk_copies) < 0) {
    const auto gain = [&step](const width& it) { return (step.weighs(it.of) - step.weighed(it.of)) * it.bytes; };
    const auto most = *std::max_element(global_widths().begin(), global_widths().end(),
                                        [&gain](const auto& a, const auto& b) { return gain(a) < gain(b); });
    if (gain(most) > 0) return loss(most.bytes < 16, kind::bulk_copies, most.of);
  }
  // The loads of a retry loop have a rule of their own.
  if (step.growth(kind::global_swaps) > 0) return std::nullopt;
  const auto found = narrowing(step, global_widths());
  return found ? maybe_loss(loss(found->is_certain, found->wide, found->narrow)) : std::nullopt;
}

maybe_loss narrowed_shared_access(const kernel_change& step) {
  const auto found = narrowing(step, shared_widths());
  if (!found || !found->is_certain) return std::nullopt;
  const auto wide = found->wide, narrow = found->narrow;
  return kernel_loss{
      "narrowed_shared_access", false, wide, narrow,
      formatted("wide accesses to shared memory became narrow: {}, {}", step.text(wide), step.text(narrow))};
}

maybe_loss retry_loop(const kernel_change& step) {
  for (const auto of : {kind::global_swaps, kind::shared_swaps}) {
    if (step.growth(in_loops(of)) <= 0 || !grows(step, of)) continue;
    // Gathering in shared memory first is usually a gain, although floats there need such a loop.
    const double native =
        step.growth(kind::atomics) - step.growth(kind::global_swaps) - step.growth(kind::shared_swaps);
    const bool replaces = native < 0 && of == kind::global_swaps;
    return shown_by(step, of, "retry_loop", replaces,
                    replaces ? "an atomic became a retry loop" : "an atomic needs a retry loop");
  }
  return std::nullopt;
}

maybe_loss generic_access(const kernel_change& step) {
  if (step.growth(kind::generic) <= 0) return std::nullopt;
  double before = 0, lost = 0;
  for (const auto& one : shared_widths()) {
    before += step.was(one.of);
    lost -= step.growth(one.of);
  }
  if (lost > 0 && 2 * step.growth(kind::generic) >= lost) {
    return shown_by(step, kind::generic, "generic_access", 2 * lost >= before,
                    "shared memory is reached by generic loads and stores");
  }
  return named_if_it_grows(step, kind::generic, "generic_access", "a pointer's address space is no longer known");
}

maybe_loss read_only_loads(const kernel_change& step) {
  const double lost = -step.growth(kind::read_only_loads);
  if (lost <= 0 || 2 * step.growth(kind::ordinary_loads) < lost) return std::nullopt;
  return kernel_loss{"read_only_loads", false, kind::read_only_loads, kind::ordinary_loads,
                     "loads must wait for stores, as when __restrict__ is lost: " + step.text(kind::read_only_loads)};
}

maybe_loss pipeline(const kernel_change& step) {
  const auto falls = [&step](kind of) { return step.is(of) > 0 && step.growth(of) < 0; };
  for (const auto of : {kind::copy_depth, kind::multiply_depth}) {
    if (falls(of)) return shown_by(step, of, "pipeline", false, "its pipeline is shallower");
  }
  if (step.is(kind::bulk_copies) > 0 && falls(kind::copy_barriers) && step.is(in_loops(kind::copy_barriers)) == 0)
    return shown_by(step, kind::copy_barriers, "pipeline", false, "its pipeline has fewer stages");
  if (step.was(kind::async_copies) == 0 || step.is(kind::async_copies) + step.is(kind::bulk_copies) > 0)
    return std::nullopt;
  const auto loads = step.growth(kind::read_only_loads) > 0 ? kind::read_only_loads : kind::ordinary_loads;
  return kernel_loss{"pipeline", false, kind::async_copies, loads,
                     "its copies are no longer asynchronous: " + step.text(kind::async_copies)};
}

maybe_loss fences(const kernel_change& step) {
  for (const auto of : {kind::system_fences, kind::device_fences, kind::block_fences}) {
    if (grows(step, of)) return shown_by(step, of, "fences", false, "new fences");
    // A narrower fence in place of this one is a gain, and bulk copies need those of a block.
    if (step.growth(of) < 0 || (of == kind::device_fences && step.growth(kind::bulk_copies) > 0)) break;
  }
  return std::nullopt;
}

maybe_loss division(const kernel_change& step) {
  if (auto wide = named_if_it_grows(step, kind::divisions_64, "division", "64-bit division is a long routine"))
    return wide;
  for (const auto of : {kind::divisions_32, kind::exact_divisions}) {
    const bool came_into_loops =
        step.was(kind::loop_size) > 0 && step.was(in_loops(of)) == 0 && step.is(in_loops(of)) > 0;
    if (came_into_loops && grows(step, of)) return shown_by(step, of, "division", false, "division in a loop");
  }
  return std::nullopt;
}

maybe_loss instruction_cache(const kernel_change& step) {
  const auto crosses = [&step](kind of, double bytes) {
    return step.is(of) > bytes && step.was(of) <= bytes && step.is(of) >= telling_growth * step.was(of);
  };
  const auto loss = [&step](kind of, bool fails, std::string_view what) {
    return kernel_loss{"instruction_cache", fails, of, kind::loop_size,
                       formatted("{} the instruction cache: {}", what, step.text(of))};
  };
  if (crosses(kind::loop_size, last_cache_bytes)) return loss(kind::loop_size, true, "a loop outgrew");
  if (crosses(kind::loop_size, 2 * first_cache_bytes))  // tuned kernels go a little beyond it
    return loss(kind::loop_size, false, "a loop outgrew the first level of");
  if (crosses(kind::code_size, last_cache_bytes)) return loss(kind::code_size, false, "its code outgrew");
  return std::nullopt;
}

maybe_loss occupancy(const kernel_change& step) {
  // Another block size is a choice, and registers that end a spill are a fair trade.
  const bool is_known = step.block_threads().has_value();
  if ((!is_known && step.growth(kind::launch_bound) != 0) || local_memory(step.undone())) return std::nullopt;
  const int threads = step.block_threads().value_or(usual_block_threads);
  const auto [before, now] = step.occupancy_at(threads).value_or(std::pair(0.0, 0.0));
  if (before == 0 || 2 * now > before + 0.1) return std::nullopt;  // they are rounded
  std::vector<std::string> grown;
  for (const auto of : {kind::registers, kind::shared_memory}) {
    if (step.growth(of) > 0) grown.push_back(step.text(of));
  }
  // A larger tile pays for its registers with more work for each thread.
  const auto does_more = [&step](kind of) {
    return step.is(of) > 0 && step.weighs(of) >= telling_growth * step.weighed(of);
  };
  const bool is_tuning = step.growth(kind::registers) > 0 && step.was(kind::loop_size) > 0 &&
                         (does_more(kind::fp32) || does_more(kind::tensor));
  return kernel_loss{"occupancy", is_known && now <= low_occupancy_percent && !is_tuning, kind::occupancy,
                     kind::registers,
                     formatted("occupancy {} -> {}% {} {} threads, from {}", count_text(before), count_text(now),
                               is_known ? "in blocks of" : "if a block has", threads, join(grown, " and "))};
}

maybe_loss system_calls(const kernel_change& step) {
  if (step.was(kind::system_calls) > 0) return std::nullopt;
  return named_if_it_grows(step, kind::system_calls, "printf", "it calls printf, assert or malloc");
}

// Whether good ones turned bad. More bad ones alone may only mean that more addresses could be worked out.
bool turns_bad(const kernel_change& step, kind good, kind bad) { return step.growth(good) < 0 && grows(step, bad); }

maybe_loss uncoalesced_access(const kernel_change& step) {
  // The parts of a vector always lie apart.
  if (!turns_bad(step, kind::coalesced, kind::scattered) || narrowed_access(step)) return std::nullopt;
  return shown_by(step, kind::scattered, "uncoalesced_access", false, "its accesses look uncoalesced");
}

maybe_loss bank_conflicts(const kernel_change& step) {
  if (!turns_bad(step, kind::conflict_free, kind::conflicting)) return std::nullopt;
  return shown_by(step, kind::conflicting, "bank_conflicts", false, "it seems to have bank conflicts");
}

maybe_loss divergence(const kernel_change& step) {
  if (step.is(kind::code_size) > clear_growth * step.was(kind::code_size))
    return std::nullopt;  // new code, as for a tail
  return named_if_it_grows(step, kind::divergent, "divergence", "its warps seem to diverge");
}

}  // namespace

// Unrolling, or a loop around all of the kernel, multiplies its accesses too.
bool grows(const kernel_change& step, kind of) {
  if (step.was(of) == 0) return step.is(of) > 0;
  const auto growth = [](double before, double now) { return std::max(now, 1.0) / std::max(before, 1.0); };
  double bytes_before = 0, bytes_now = 0;
  for (const auto* all : {&global_widths(), &shared_widths()}) {
    for (const auto& one : *all) {
      bytes_before += one.bytes * step.weighed(one.of);
      bytes_now += one.bytes * step.weighs(one.of);
    }
  }
  const double of_accesses = growth(bytes_before, bytes_now);
  return growth(step.weighed(of), step.weighs(of)) >= telling_growth * std::max(of_accesses, 1.0);
}

const std::vector<std::string>& kernel_rule_names() {
  static const std::vector<std::string> names = {"spills",
                                                 "local_memory",
                                                 "double_precision",
                                                 "tensor_cores",
                                                 "serialised_multiplies",
                                                 "narrowed_access",
                                                 "narrowed_shared_access",
                                                 "retry_loop",
                                                 "generic_access",
                                                 "read_only_loads",
                                                 "pipeline",
                                                 "fences",
                                                 "division",
                                                 "instruction_cache",
                                                 "occupancy",
                                                 "printf",
                                                 "uncoalesced_access",
                                                 "bank_conflicts",
                                                 "divergence"};
  return names;
}

std::vector<kernel_loss> losses_in(const kernel_change& step) {
  std::vector<kernel_loss> found;
  for (const auto rule :
       {double_precision, local_memory, tensor_cores, serialised_multiplies, retry_loop, generic_access,
        narrowed_access, instruction_cache, occupancy, read_only_loads, pipeline, fences, division,
        narrowed_shared_access, uncoalesced_access, bank_conflicts, divergence, system_calls}) {
    if (auto broken = rule(step)) found.push_back(std::move(*broken));
  }
  std::stable_partition(found.begin(), found.end(), [](const kernel_loss& it) { return it.fails; });
  return found;
}

std::vector<kernel_loss> flaws_of(const kernel_values& kernel) {
  const auto amount = [&kernel](const quantity& of) { return value_in(kernel, of).value_or(0); };
  const auto text = [&amount](kind of) {
    return formatted("{} {}, {} in loops", title_of(of), count_text(amount(of)), count_text(amount(in_loops(of))));
  };
  std::vector<kernel_loss> found;
  if (amount(kind::fp64) > 0)
    found.push_back(
        {"double_precision", false, kind::fp64, kind::fp64, "it uses double precision: " + text(kind::fp64)});
  if (amount(kind::local) > 0) {
    const bool spills = amount(kind::spills) > 0;
    found.push_back({spills ? "spills" : "local_memory", false, kind::stack, kind::local,
                     formatted("{} local memory: stack {} B, {}", spills ? "registers spill to" : "it uses",
                               count_text(amount(kind::stack)), text(kind::local))});
  }
  return found;
}

}  // namespace cugate::core

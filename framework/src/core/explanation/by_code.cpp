#include "core/explanation/by_code.hpp"

#include "core/explanation/argument_changes.hpp"
#include "core/machine_code/kernel_losses.hpp"
#include "support/text.hpp"

namespace cugate::core::by_code {
namespace {

using kind = quantity_kind;

// The most that one instruction outside all loops can add to a full wave of threads. Generous choices: a trip to DRAM
// takes under 1 us, and a division some hundred cycles.
constexpr double wave_threads = 65536;
constexpr double arithmetic_us = 0.5;
constexpr double access_us = 5;
constexpr double system_call_us = 1e6;

std::optional<kernel_change> change_in(const compared_kernels& k) {
  if (k.same_code() || k.before.classes.empty() || k.now.classes.empty()) return std::nullopt;
  const auto asked = more_asked_of(k.before, k.now);
  const double launches = quotient(static_cast<double>(k.now.launches), static_cast<double>(k.before.launches));
  if (k.accounts_for(launches * (asked ? asked->factor : 1), 0.8)) return std::nullopt;
  return kernel_change(k.before.classes, k.now.classes);
}

bool can_cost_the_time(const compared_kernels& k, const kernel_change& step, kind of, double each_us) {
  if (!is_instruction_class(of) || step.growth(in_loops(of)) != 0) return true;
  const double waves = std::max(static_cast<double>(k.now.threads) / wave_threads, static_cast<double>(k.now.launches));
  return std::abs(step.growth(of)) * each_us * waves >= 0.5 * (k.now.time_us - k.before.time_us);
}

maybe_finding loss(const compared_kernels& k, std::string_view rule, double each_us) {
  const auto step = change_in(k);
  for (const auto& found : step ? losses_in(*step) : std::vector<kernel_loss>()) {
    const auto of = is_instruction_class(found.found_at) ? found.found_at : found.of;
    if (found.rule == rule && (found.of == kind::copy_barriers || can_cost_the_time(k, *step, of, each_us)))
      return finding(found.text, found.found_at);
  }
  return {};
}

// Where both sides are counted, the counts decide.
maybe_finding uncounted_loss(const compared_kernels& k, std::string_view rule, double each_us) {
  return k.counted() ? maybe_finding() : loss(k, rule, each_us);
}

// The addresses in the code are a guess, which patched accesses overrule.
bool was_seen_ideal(const kernel_profile& kernel, count needed, count excess) {
  return kernel.accesses &&
         value_in(*kernel.accesses, excess).value_or(0) <= 0.1 * value_in(*kernel.accesses, needed).value_or(0);
}

maybe_finding if_it_grows(const compared_kernels& k, kind of, double each_us, std::string_view what) {
  const auto step = change_in(k);
  if (!step || !grows(*step, of) || !can_cost_the_time(k, *step, of, each_us)) return {};
  return finding(formatted("{}: {}", what, step->text(of)), of);
}

double bytes_moved_in_loops(const kernel_values& code) {
  constexpr std::array<std::pair<kind, double>, 10> widths = {{{kind::global_256, 32},
                                                               {kind::global_128, 16},
                                                               {kind::global_64, 8},
                                                               {kind::global_32, 4},
                                                               {kind::global_16, 2},
                                                               {kind::global_8, 1},
                                                               {kind::shared_128, 16},
                                                               {kind::shared_64, 8},
                                                               {kind::shared_32, 4},
                                                               {kind::shared_16, 2}}};
  double bytes = 0;
  for (const auto& [of, width] : widths) bytes += width * value_in(code, in_loops(of)).value_or(0);
  return bytes;
}

}  // namespace

maybe_finding tensor_cores(const compared_kernels& k) {
  auto found = uncounted_loss(k, "tensor_cores", system_call_us);
  if (found && found->line_at == kind::registers) found->line_at = k.plain_multiplies().value_or(kind::registers);
  return found;
}

maybe_finding double_precision(const compared_kernels& k) {
  return uncounted_loss(k, "double_precision", arithmetic_us);
}

maybe_finding spills(const compared_kernels& k) {
  if (k.counted()) return {};
  if (!k.before.classes.empty() && !k.now.classes.empty()) {
    const auto spilt = loss(k, "spills", access_us);
    return spilt ? spilt : loss(k, "local_memory", access_us);
  }
  if (k.now.local_bytes <= k.before.local_bytes) return {};
  return finding("register spills or a local array: " + k.frames(), kind::local);
}

maybe_finding serialised_multiplies(const compared_kernels& k) { return loss(k, "serialised_multiplies", access_us); }
maybe_finding retry_loop(const compared_kernels& k) { return loss(k, "retry_loop", access_us); }
maybe_finding generic_access(const compared_kernels& k) { return loss(k, "generic_access", access_us); }
maybe_finding narrowed_access(const compared_kernels& k) { return uncounted_loss(k, "narrowed_access", access_us); }
maybe_finding narrowed_shared_access(const compared_kernels& k) { return loss(k, "narrowed_shared_access", access_us); }
maybe_finding instruction_cache(const compared_kernels& k) { return loss(k, "instruction_cache", access_us); }
maybe_finding read_only_loads(const compared_kernels& k) { return loss(k, "read_only_loads", access_us); }
maybe_finding pipeline(const compared_kernels& k) { return loss(k, "pipeline", access_us); }
maybe_finding fences(const compared_kernels& k) { return loss(k, "fences", system_call_us); }
maybe_finding division(const compared_kernels& k) { return loss(k, "division", arithmetic_us); }
maybe_finding system_calls(const compared_kernels& k) { return loss(k, "printf", system_call_us); }
maybe_finding uncoalesced(const compared_kernels& k) {
  if (was_seen_ideal(k.now, count::global_sectors, count::excess_sectors)) return {};
  return uncounted_loss(k, "uncoalesced_access", system_call_us);
}
maybe_finding bank_conflicts(const compared_kernels& k) {
  if (was_seen_ideal(k.now, count::shared_wavefronts, count::excess_wavefronts)) return {};
  return uncounted_loss(k, "bank_conflicts", access_us);
}
maybe_finding divergence(const compared_kernels& k) { return uncounted_loss(k, "divergence", system_call_us); }

maybe_finding slower_functions(const compared_kernels& k) {
  constexpr const char* what = "slower instructions";
  for (const auto of : {kind::range_reductions, kind::exact_divisions, kind::divisions_32}) {
    if (auto found = if_it_grows(k, of, arithmetic_us, what)) return found;
  }
  return {};
}

maybe_finding barriers(const compared_kernels& k) {
  return k.counted() ? maybe_finding() : if_it_grows(k, kind::barriers, arithmetic_us, "more waiting at barriers");
}

maybe_finding calls(const compared_kernels& k) {
  return if_it_grows(k, kind::calls, arithmetic_us, "it calls a function that is not inlined");
}

maybe_finding loads_in_loops(const compared_kernels& k) {
  const auto step = change_in(k);
  constexpr auto loads = kind::ordinary_loads;
  if (!step || step->was(kind::loop_size) == 0 || step->is(in_loops(loads)) == 0 ||
      bytes_moved_in_loops(k.before.classes) > 0) {
    return {};
  }
  return finding("a loop now loads from global memory in each iteration: " + step->text(loads), loads);
}

maybe_finding unrolling(const compared_kernels& k) {
  const auto step = change_in(k);
  if (!step || step->is(kind::loop_size) == 0) return {};
  const auto of = step->was(kind::loop_size) > 0 ? kind::loop_size : kind::code_size;
  const auto shrinks = [](double before, double now) { return before > 0 && now > 0 && 3 * now <= before; };
  const bool has_less_work = shrinks(step->was(kind::fp32), step->is(kind::fp32)) ||
                             shrinks(step->was(kind::read_only_loads) + step->was(kind::ordinary_loads),
                                     step->is(kind::read_only_loads) + step->is(kind::ordinary_loads));
  const auto comes_or_goes = [&step](kind it) {
    return is_instruction_class(it) && is_worth_showing(it) && (step->was(it) == 0) != (step->is(it) == 0);
  };
  if (std::any_of(kernel_quantities.begin(), kernel_quantities.end(), comes_or_goes)) return {};
  if (!has_less_work || 2 * step->is(of) > step->was(of)) return {};
  return finding("a loop is unrolled less, so fewer of its instructions overlap: " + step->text(of), kind::loop_size);
}

// How often a loop runs is not known, so its size counts only against the bytes that it moves.
maybe_finding more_instructions(const compared_kernels& k) {
  const auto step = change_in(k);
  if (!step || k.counted() || k.before.threads != k.now.threads) return {};
  const bool has_loops = step->was(kind::loop_size) + step->is(kind::loop_size) > 0;
  const auto of = has_loops ? kind::loop_size : kind::code_size;
  const double before = has_loops ? bytes_moved_in_loops(k.before.classes) : 1;
  const double now = has_loops ? bytes_moved_in_loops(k.now.classes) : 1;
  if (before == 0 || now == 0 || step->growth(of) <= 0 ||
      !k.accounts_for(quotient(step->is(of) / now, step->was(of) / before) / 1.1, 0.8)) {
    return {};
  }
  return finding("more instructions for the same data: " + step->text(of), kind::loop_size);
}

bool is_alike(const compared_kernels& k) {
  if (k.same_code()) return true;
  if (k.before.classes.empty() || k.now.classes.empty()) return k.before.registers == k.now.registers;
  const kernel_change step(k.before.classes, k.now.classes);
  return losses_in(step).empty() && std::abs(step.growth(kind::loop_size)) <= 0.25 * step.was(kind::loop_size) &&
         std::abs(step.growth(kind::code_size)) <= 0.25 * step.was(kind::code_size);
}

}  // namespace cugate::core::by_code

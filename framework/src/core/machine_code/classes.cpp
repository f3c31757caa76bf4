#include "core/machine_code/classes.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <set>
#include <unordered_map>

#include "core/machine_code/control_flow.hpp"
#include "core/machine_code/lanes.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

using kind = quantity_kind;

constexpr double instruction_bytes = 16;

// Each list is of words. An opcode belongs to every row that it fits.
struct opcode_row {
  kind of;
  std::string_view bases;      // *MMA stands for all that end so
  std::string_view with{};     // it has one of these modifiers
  std::string_view without{};  // and none of these
};

// LD and ST go through a pointer that may be global, as in a function that is not inlined.
constexpr std::string_view global_opcodes = "LDG STG LDGSTS LD ST";

// Conversions are not double-precision arithmetic: printf makes them.
constexpr opcode_row opcode_table[] = {  // NOLINT(*-avoid-c-arrays): so that a row is all that a class needs
    {kind::fp32, "FADD FMUL FFMA FADD2 FMUL2 FFMA2"},
    {kind::fp64, "DADD DMUL DFMA DSETP DSET DMNMX"},
    {kind::tensor, "*MMA"},
    {kind::warpgroup_multiplies, "*GMMA"},
    {kind::warpgroup_waits, "WARPGROUP", "DEPBAR"},
    {kind::local, "LDL STL"},
    {kind::global_256, global_opcodes, "256"},
    {kind::global_128, global_opcodes, "128"},
    {kind::global_64, global_opcodes, "64"},
    {kind::global_32, global_opcodes, "", "256 128 64 U16 S16 U8 S8"},
    {kind::global_16, global_opcodes, "U16 S16"},
    {kind::global_8, global_opcodes, "U8 S8"},
    {kind::read_only_loads, "LDG", "CONSTANT"},
    {kind::ordinary_loads, "LDG", "", "CONSTANT EF LU"},  // a hint such as that of __ldcs is a choice
    {kind::generic, "LD ST"},
    {kind::async_copies, "LDGSTS"},
    {kind::bulk_copies, "UBLKCP UBLKRED UTMALDG UTMASTG UTMAREDG"},
    {kind::copy_barriers, "SYNCS", "EXCH"},
    {kind::shared_128, "LDS STS", "128"},
    {kind::shared_128, "LDSM STSM", "4"},
    {kind::shared_64, "LDS STS", "64"},
    {kind::shared_64, "LDSM STSM", "2"},
    {kind::shared_32, "LDS STS", "", "128 64 U16 S16 U8 S8"},
    {kind::shared_32, "LDSM STSM", "", "4 2"},
    {kind::shared_16, "LDS STS", "U16 S16 U8 S8"},
    {kind::atomics, "ATOM ATOMG ATOMS RED REDG"},
    {kind::global_swaps, "ATOM ATOMG", "CAS"},
    {kind::shared_swaps, "ATOMS", "CAS CAST"},
    {kind::shared_swaps, "ATOM", "CAST"},
    {kind::barriers, "BAR"},
    {kind::block_fences, "MEMBAR", "CTA"},
    {kind::device_fences, "MEMBAR", "", "CTA SYS"},
    {kind::system_fences, "MEMBAR", "SYS"},
    {kind::divisions_32, "I2F UI2F", "RP", "U64 F64"},  // the reciprocal that each starts from
    {kind::calls, "CALL CAL JCAL"}};

// A call also belongs to the class of the first row that has a part of its routine's name.
constexpr std::pair<kind, std::string_view> routine_table[] = {  // NOLINT(*-avoid-c-arrays)
    {kind::divisions_64, "_sm20_div_u64 _sm20_div_s64 _sm20_rem_u64 _sm20_rem_s64"},
    {kind::exact_divisions, "_f32_slowpath"},
    {kind::range_reductions, "__internal_trig_reduction"},
    {kind::system_calls, "vprintf __assertfail"}};

template <class Predicate>
bool any_word(std::string_view words, Predicate fits) {
  while (!words.empty()) {
    if (fits(take_word(words, ' '))) return true;
  }
  return false;
}

const std::vector<kind>& classes_by_opcode(const instruction& one) {
  thread_local std::unordered_map<std::string, std::vector<kind>> known;
  const auto [at, is_new] = known.try_emplace(std::string(one.opcode));
  if (!is_new) return at->second;
  const auto is_base = [base = one.base](std::string_view word) {
    if (word.front() != '*') return base == word;
    return base.size() >= word.size() && base.substr(base.size() - word.size() + 1) == word.substr(1);
  };
  const auto has = [&one](std::string_view modifier) { return one.has(modifier); };
  for (const auto& row : opcode_table) {
    if (any_word(row.bases, is_base) && (row.with.empty() || any_word(row.with, has)) && !any_word(row.without, has))
      at->second.push_back(row.of);
  }
  return at->second;
}

std::optional<kind> class_by_routine(const instruction& one) {
  if (one.base != "CALL") return std::nullopt;
  const auto target = one.target();
  // Linked code has the address of printf and its like in a register.
  if (target.empty() && one.has("ABS")) return kind::system_calls;
  for (const auto& [of, parts] : routine_table) {
    if (any_word(parts, [target](std::string_view part) { return contains(target, part); })) return of;
  }
  return std::nullopt;
}

// printf takes its arguments on the stack. They are stored just before the call, and nothing loads them again.
class printf_arguments {
 public:
  printf_arguments(const function_code& code, const control_flow& flow) {
    for (std::size_t i = 0; i < code.instructions.size(); ++i) {
      has_local_loads_ |= code.instructions[i].base == "LDL" && !flow.positions[i].is_rare;
      if (class_by_routine(code.instructions[i]) == kind::system_calls) blocks_.insert(flow.positions[i].block);
    }
  }

  bool include(const instruction& one, std::size_t block) const {
    return one.base == "STL" && !blocks_.empty() && (!has_local_loads_ || blocks_.count(block) != 0);
  }

 private:
  std::set<std::size_t> blocks_;
  bool has_local_loads_ = false;
};

// `visit` takes an instruction's index, a class, and for the two depths the number in flight.
template <class Visit>
void classify(const function_code& code, const control_flow& flow, Visit visit) {
  const auto& all = code.instructions;
  const printf_arguments arguments(code, flow);
  const bool commits_copies =
      std::any_of(all.begin(), all.end(), [](const auto& it) { return it.base == "LDGDEPBAR"; });
  for (std::size_t i = 0; i < all.size(); ++i) {
    const auto& one = all[i];
    if (flow.positions[i].is_rare || one.guard == "!PT" || arguments.include(one, flow.positions[i].block)) continue;
    for (const auto of : classes_by_opcode(one)) visit(i, of, 1);
    if (const auto of = class_by_routine(one)) visit(i, *of, 1);
    // DEPBAR.LE SB0, 0x5 waits until at most five groups are pending.
    const bool awaits_copies = commits_copies && one.base == "DEPBAR" && contains(one.operands, "SB0,");
    if (awaits_copies || (one.base == "WARPGROUP" && one.has("DEPBAR"))) {
      const std::string pending(one.operands.substr(one.operands.find(',') + 1));
      visit(i, awaits_copies ? kind::copy_depth : kind::multiply_depth, std::strtod(pending.c_str(), nullptr) + 1);
    }
  }
  for (const auto branch : flow.range_reductions) visit(branch, kind::range_reductions, 1);
  for (const auto& [i, of] : lane_patterns(code)) {
    if (!flow.positions[i].is_rare && all[i].guard != "!PT") visit(i, of, 1);
  }
}

// Of these a kernel has the largest, and of the others the sum.
bool is_maximum(kind of) { return of == kind::loop_size || of == kind::copy_depth || of == kind::multiply_depth; }

void add_amount(kernel_values& counts, const quantity& of, double amount) {
  auto& total = counts[of];
  total = is_maximum(of.kind) ? std::max(total, amount) : total + amount;
}

}  // namespace

function_classes classes_of(const function_code& code) {
  const auto flow = control_flow_of(code);
  function_classes found;
  classify(code, flow, [&](std::size_t i, kind of, double amount) {
    add_amount(found.counts, of, amount);
    if (flow.positions[i].loops > 0 && is_instruction_class(of)) add_amount(found.counts, in_loops(of), amount);
  });
  if (flow.largest_loop > 0) found.counts[kind::loop_size] = instruction_bytes * static_cast<double>(flow.largest_loop);
  for (std::size_t i = 0; i < code.instructions.size(); ++i) {
    const auto callee = code.instructions[i].base == "CALL" ? code.instructions[i].target() : "";
    if (callee.empty() || code.labels.count(callee) != 0) continue;
    found.calls.push_back({std::string(callee), flow.positions[i].loops > 0, is_rare_routine(callee)});
  }
  return found;
}

// Dividing by a constant has the same instruction, with an immediate.
bool finishes_division_in_loop(const function_code& code) {
  const auto flow = control_flow_of(code);
  for (std::size_t i = 0; i < code.instructions.size(); ++i) {
    const auto& one = code.instructions[i];
    if (flow.positions[i].loops > 0 && one.opcode == "IMAD.HI.U32" && !contains(one.operands, "0x")) return true;
  }
  return false;
}

void add_callee(kernel_values& caller, const kernel_values& callee, bool is_in_loop) {
  for (const auto& [of, amount] : callee) {
    const bool is_whole_count = is_instruction_class(of.kind) && of.name.empty();
    if (of.name.empty() || !is_in_loop) add_amount(caller, of, amount);
    if (is_whole_count && is_in_loop) add_amount(caller, in_loops(of.kind), amount);
  }
}

void for_each_weight(const function_code& code,
                     const std::function<void(const instruction&, quantity_kind, double)>& visit) {
  const auto flow = control_flow_of(code);
  const auto weigh = [&](std::size_t i, kind of, double amount) {
    if (contains(std::prev(code.routines.upper_bound(i))->second, "$__")) return;  // the compiler's own has no lines
    visit(code.instructions[i], of, amount * std::pow(loop_weight, flow.positions[i].loops));
  };
  weigh(0, kind::registers, 1);
  for (std::size_t i = 0; i < code.instructions.size(); ++i) weigh(i, kind::loop_size, 1);
  classify(code, flow, weigh);
}

}  // namespace cugate::core

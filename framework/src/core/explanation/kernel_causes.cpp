// To add a cause, write a function that gives its sentence when it finds its evidence, and add a row to `rules`. The
// functions are in a file by_*.cpp for each kind of evidence.
#include "core/explanation/kernel_causes.hpp"

#include <algorithm>

#include "core/explanation/argument_changes.hpp"
#include "core/explanation/by_accesses.hpp"
#include "core/explanation/by_code.hpp"
#include "core/explanation/by_counts.hpp"
#include "core/explanation/by_launch.hpp"
#include "core/explanation/by_stalls.hpp"
#include "core/explanation/kernel_match.hpp"
#include "core/explanation/work.hpp"
#include "core/model/description.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

enum class standing {
  arithmetic,  // holds even between different kernels
  root,
  fallback,  // what the others also bring about, so it is named only when nothing above it is
};

struct rule {
  const char* kind;
  maybe_finding (*find)(const compared_kernels&);
  standing rank;
  std::optional<count> line_by{};
};

// NOLINTNEXTLINE(*-avoid-c-arrays): so that a row is all that a rule needs
constexpr rule rules[] = {
    {"tensor_cores", by_counts::lost_tensor_cores, standing::arithmetic},
    {"tensor_cores", by_code::tensor_cores, standing::arithmetic},
    {"double_precision", by_counts::double_precision, standing::arithmetic, count::fp64_instructions},
    {"double_precision", by_code::double_precision, standing::arithmetic},
    {"spills", by_counts::spills, standing::root, count::local_accesses},
    {"spills", by_code::spills, standing::root, count::local_accesses},
    {"serialised_multiplies", by_code::serialised_multiplies, standing::root},
    {"retry_loop", by_code::retry_loop, standing::root},
    {"generic_access", by_code::generic_access, standing::root},
    {"instruction_cache", by_code::instruction_cache, standing::root},
    {"pipeline", by_code::pipeline, standing::root},
    {"fences", by_code::fences, standing::root},
    {"host_memory", by_launch::host_memory, standing::root},
    {"atomics", by_counts::global_atomics, standing::root, count::atomic_requests},
    {"atomics", by_counts::atomic_contention, standing::root, count::atomic_requests},
    {"atomics", by_counts::shared_atomics, standing::root, count::shared_atomics},
    {"bank_conflicts", by_counts::bank_conflicts, standing::root, count::shared_wavefronts},
    {"narrowed_access", by_counts::narrowed, standing::root, count::global_requests},
    {"uncoalesced_access", by_counts::uncoalesced, standing::root, count::global_sectors},
    {"misaligned_access", by_counts::misaligned, standing::root, count::global_sectors},
    {"divergence", by_counts::divergence, standing::root, count::thread_instructions},
    {"bank_conflicts", by_accesses::bank_conflicts, standing::root, count::shared_wavefronts},
    {"narrowed_access", by_accesses::narrowed, standing::root, count::global_requests},
    {"uncoalesced_access", by_accesses::uncoalesced, standing::root, count::global_sectors},
    {"misaligned_access", by_accesses::misaligned, standing::root, count::global_sectors},
    {"divergence", by_accesses::divergence, standing::root, count::thread_instructions},
    {"occupancy", by_launch::occupancy, standing::root},
    {"more_launches", by_launch::more_launches, standing::fallback},
    {"narrowed_access", by_code::narrowed_access, standing::fallback},
    {"misaligned_access", by_launch::misaligned, standing::fallback},
    {"launch_shape", by_launch::launch_shape, standing::fallback},
    {"attributes", by_launch::attributes, standing::fallback},
    {"uncoalesced_access", by_code::uncoalesced, standing::fallback},
    {"bank_conflicts", by_code::bank_conflicts, standing::fallback},
    {"atomics", by_accesses::global_atomics, standing::fallback, count::atomic_requests},
    {"atomics", by_accesses::shared_atomics, standing::fallback, count::shared_atomics},
    {"division", by_code::division, standing::fallback},
    {"printf", by_code::system_calls, standing::fallback},
    {"narrowed_shared_access", by_code::narrowed_shared_access, standing::fallback},
    {"imbalance", by_counts::imbalance, standing::fallback, count::instructions},
    {"slower_instructions", by_counts::slower_instructions, standing::fallback, count::special_instructions},
    {"slower_instructions", by_code::slower_functions, standing::fallback},
    {"barriers", by_counts::barriers, standing::fallback, count::barrier_cycles},
    {"barriers", by_code::barriers, standing::fallback},
    {"calls", by_code::calls, standing::fallback},
    {"read_only_loads", by_code::read_only_loads, standing::fallback},
    {"dram_traffic", by_counts::dram_traffic, standing::fallback},
    {"more_accesses", by_counts::more_accesses, standing::fallback, count::global_requests},
    {"more_work", by_counts::more_work, standing::fallback, count::instructions},
    {"more_work", by_launch::more_work, standing::fallback},
    {"more_accesses", by_accesses::more_global, standing::fallback, count::global_requests},
    {"more_accesses", by_accesses::more_shared, standing::fallback, count::instructions},
    {"more_accesses", by_code::loads_in_loops, standing::fallback},
    {"divergence", by_code::divergence, standing::fallback},
    {"unrolling", by_code::unrolling, standing::fallback},
    {"more_work", by_code::more_instructions, standing::fallback},
    {"bank_conflicts", by_accesses::far_from_conflict_free, standing::fallback, count::shared_wavefronts},
    {"uncoalesced_access", by_accesses::far_from_coalesced, standing::fallback, count::global_sectors},
    {"arguments", by_launch::arguments, standing::fallback},
};

// The compiler puts some of a loop's spills on its head, so among near equals the line that executes the most is best.
const hot_line* hottest_line(const kernel_profile& kernel, count of) {
  const auto first = [&kernel](auto holds) {
    const auto found = std::find_if(kernel.lines.begin(), kernel.lines.end(), holds);
    return found == kernel.lines.end() ? nullptr : &*found;
  };
  const auto* top = first([of](const hot_line& hot) { return hot.of == of; });
  const auto* busiest = first([](const hot_line& hot) { return hot.of == count::instructions; });
  if (top == nullptr || busiest == nullptr || top->ideal) return top;
  const auto* equal = first([&](const hot_line& hot) {
    return hot.of == of && hot.file == busiest->file && hot.line == busiest->line && hot.actual > 0.8 * top->actual;
  });
  return equal != nullptr ? equal : top;
}

void add_line(cause& found, const kernel_profile& kernel, std::optional<count> by, std::optional<quantity_kind> at) {
  const auto* hottest = by ? hottest_line(kernel, *by) : nullptr;
  const auto place = at ? value_in(kernel.source.lines, *at) : std::nullopt;
  const bool was_read = !kernel.code.empty() && !kernel.classes.empty();
  if (hottest != nullptr ? hottest->file.empty() : at && was_read && kernel.source.lines.empty()) {
    found.text += "; compile with -lineinfo to get the line";
    return;
  }
  if (place) std::tie(found.file, found.line) = std::tie(place->file, place->line);
  if (hottest == nullptr) return;
  found.file = hottest->file;
  found.line = hottest->line;
  if (hottest->ideal > 0 && hottest->actual > hottest->ideal) {
    found.text += formatted("; this line needs {} times the ideal", amount_text(hottest->actual / *hottest->ideal));
  }
}

std::vector<cause> apply_rules(const compared_kernels& compared, standing lowest) {
  std::vector<cause> causes;
  for (const auto& row : rules) {
    if (row.rank > lowest || (row.rank == standing::fallback && !causes.empty())) break;
    if (std::any_of(causes.begin(), causes.end(), [&row](const cause& it) { return it.kind == row.kind; })) continue;
    const auto found = row.find(compared);
    if (!found) continue;
    causes.push_back({row.kind, compared.now.name, found->text});
    add_line(causes.back(), compared.now, row.line_by, found->line_at);
  }
  return causes;
}

}  // namespace

std::vector<cause> kernel_causes(const kernel_profile& before, const kernel_profile& now) {
  auto causes = apply_rules({before, now}, standing::fallback);
  if (const auto stalls = by_stalls::longer_stalls({before, now})) causes.push_back({"stalls", now.name, stalls->text});
  return causes;
}

std::optional<cause> unexplained_change(const kernel_profile& before, const kernel_profile& now) {
  const compared_kernels k{before, now};
  std::vector<std::string> changed;
  if (k.other_code()) changed.emplace_back("machine code");
  if (!argument_changes(before, now).empty()) changed.emplace_back("arguments");
  if (!attribute_changes(before, now).empty()) changed.emplace_back("attributes");
  if (!is_launched_alike(before, now)) changed.emplace_back("launches");
  if (before.shared_bytes != now.shared_bytes) changed.emplace_back("shared memory");
  if (changed.empty() && k.counted() && compare_work(before, now) != work_change::same) changed.emplace_back("counts");
  if (changed.empty()) return std::nullopt;
  return cause{"not_found", now.name,
               formatted("cause not found; its {} changed{}", join(changed, " and "),
                         k.counted() ? "" : ", and there are no hardware counts to tell more")};
}

std::vector<cause> arithmetic_causes(const kernel_profile& before, const kernel_profile& now) {
  return apply_rules({before, now}, standing::arithmetic);
}

}  // namespace cugate::core

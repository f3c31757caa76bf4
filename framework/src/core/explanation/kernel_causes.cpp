// To add a cause, write a function that gives its sentence when it finds its evidence, and add a row to `rules`. The
// functions are in a file by_*.cpp for each kind of evidence.
#include "core/explanation/kernel_causes.hpp"

#include <algorithm>

#include "core/explanation/by_counts.hpp"
#include "core/explanation/by_launch.hpp"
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
  bool may_be_a_side_effect = false;  // of other code, which only counts can rule out
};

// NOLINTNEXTLINE(*-avoid-c-arrays): so that a row is all that a rule needs
constexpr rule rules[] = {
    {"tensor_cores", by_counts::lost_tensor_cores, standing::arithmetic},
    {"double_precision", by_counts::double_precision, standing::arithmetic, count::fp64_instructions},
    {"spills", by_counts::spills, standing::root, count::local_accesses},
    {"atomics", by_counts::global_atomics, standing::root, count::atomic_requests},
    {"atomics", by_counts::atomic_contention, standing::root, count::atomic_requests},
    {"atomics", by_counts::shared_atomics, standing::root, count::shared_atomics},
    {"bank_conflicts", by_counts::bank_conflicts, standing::root, count::shared_wavefronts},
    {"narrowed_access", by_counts::narrowed, standing::root, count::global_requests},
    {"uncoalesced_access", by_counts::uncoalesced, standing::root, count::global_sectors},
    {"misaligned_access", by_counts::misaligned, standing::root, count::global_sectors},
    {"divergence", by_counts::divergence, standing::root, count::thread_instructions},
    {"occupancy", by_launch::occupancy, standing::root, {}, true},
    {"more_launches", by_launch::more_launches, standing::fallback},
    {"launch_shape", by_launch::launch_shape, standing::fallback, {}, true},
    {"imbalance", by_counts::imbalance, standing::fallback, count::instructions},
    {"slower_instructions", by_counts::slower_instructions, standing::fallback, count::special_instructions},
    {"barriers", by_counts::barriers, standing::fallback, count::barrier_cycles},
    {"dram_traffic", by_counts::dram_traffic, standing::fallback},
    {"more_accesses", by_counts::more_accesses, standing::fallback, count::global_requests},
    {"more_work", by_counts::more_work, standing::fallback, count::instructions},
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

void add_line(cause& found, const kernel_profile& kernel, count of) {
  const auto* hottest = hottest_line(kernel, of);
  if (hottest == nullptr) return;
  if (hottest->file.empty()) {
    found.text += "; compile with -lineinfo to get the line";
    return;
  }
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
    const auto text = row.find(compared);
    if (!text) continue;
    if (row.may_be_a_side_effect && !compared.counted() && compared.now.registers != compared.before.registers) {
      if (causes.empty())
        causes.push_back({"not_found", compared.now.name,
                          "cause not found without hardware counts; the code has changed, and brings " + text->text});
      break;
    }
    causes.push_back({row.kind, compared.now.name, text->text});
    if (row.line_by) add_line(causes.back(), compared.now, *row.line_by);
  }
  return causes;
}

}  // namespace

std::vector<cause> kernel_causes(const kernel_profile& before, const kernel_profile& now) {
  return apply_rules({before, now}, standing::fallback);
}

std::vector<cause> arithmetic_causes(const kernel_profile& before, const kernel_profile& now) {
  return apply_rules({before, now}, standing::arithmetic);
}

}  // namespace cugate::core

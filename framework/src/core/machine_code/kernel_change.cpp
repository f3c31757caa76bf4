#include "core/machine_code/kernel_change.hpp"

#include <algorithm>

#include "core/machine_code/occupancy.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

using kind = quantity_kind;

// What a kernel without a symbol holds.
constexpr std::array first_quantities = {kind::registers,    kind::stack,      kind::spills,    kind::shared_memory,
                                         kind::launch_bound, kind::code_size,  kind::fp64,      kind::tensor,
                                         kind::local,        kind::global_128, kind::global_64, kind::global_32,
                                         kind::global_16,    kind::atomics,    kind::barriers,  kind::calls};

kernel_values in_first_quantities(kernel_values values) {
  values[kind::global_128] += values[kind::global_256];
  values[kind::global_16] += values[kind::global_8];
  kernel_values kept;
  for (const auto of : first_quantities) kept[of] = values[of];
  return kept;
}

std::string amount_text(const kernel_values& values, kind of, bool with_unit) {
  const auto text = count_text(value_in(values, of).value_or(0));
  if (const auto looped = value_in(values, in_loops(of)))
    return formatted("{} ({} in loops)", text, count_text(*looped));
  const auto unit = with_unit ? quantity(of).unit() : "";
  return text + (unit == "B" ? " B" : unit == "%" ? "%" : "");
}

}  // namespace

kernel_values values_of(const baseline_entry& kernel) {
  kernel_values values;
  for (const auto& [of, recorded] : kernel.cards.front().values)
    values.emplace_hint(values.end(), of, recorded.front());
  return values;
}

kernel_change::kernel_change(const baseline_entry& before, const description& now, kernel_values values,
                             const std::string& device)
    : before_(values_of(before)),
      now_(std::move(values)),
      capability_(capability_of(device)),
      knows_every_class_(!kernel_detail(before, symbol_key).empty() && !kernel_detail(now, symbol_key).empty()),
      lends_its_stack_(is(kind::system_calls) + is(kind::range_reductions) > 0) {
  if (!knows_every_class_)
    keep_to_common_classes(kernel_detail(before, machine_code_key) == kernel_detail(now, machine_code_key));
  if (before.by_hand.block_threads > 0) {
    block_threads_ = before.by_hand.block_threads;
  } else if (is(kind::launch_bound) > 0 && growth(kind::launch_bound) == 0) {
    block_threads_ = static_cast<int>(is(kind::launch_bound));
  }
  before_.erase(kind::occupancy);
  now_.erase(kind::occupancy);
  if (const auto both = block_threads_ ? occupancy_at(*block_threads_) : std::nullopt)
    std::tie(before_[kind::occupancy], now_[kind::occupancy]) = *both;
}

kernel_change::kernel_change(kernel_values before, kernel_values now)
    : before_(std::move(before)),
      now_(std::move(now)),
      capability_(0),
      knows_every_class_(true),
      lends_its_stack_(is(kind::system_calls) + is(kind::range_reductions) > 0) {}

void kernel_change::keep_to_common_classes(bool is_same_code) {
  before_ = in_first_quantities(std::move(before_));
  now_ = in_first_quantities(std::move(now_));
  // Where the linker gave no size for the stack, it stands there as zero.
  if (was(kind::stack) == 0 && was(kind::local) > 0) now_[kind::stack] = 0;
  // Its counts include the paths that classes_of() leaves out.
  for (const auto of : first_quantities) {
    if (is_same_code && is_instruction_class(of)) now_[of] = was(of);
  }
}

kernel_change kernel_change::undone() const {
  auto reversed = *this;
  std::swap(reversed.before_, reversed.now_);
  reversed.lends_its_stack_ = was(kind::system_calls) + was(kind::range_reductions) > 0;
  return reversed;
}

std::optional<std::pair<double, double>> kernel_change::occupancy_at(int threads) const {
  const auto of = [&](const kernel_values& side) {
    // A file that was edited by hand may hold any number.
    const auto whole = [&side](kind what) { return static_cast<int>(std::min(value_in(side, what).value_or(0), 1e6)); };
    return occupancy_percent(capability_, threads, whole(kind::registers), whole(kind::shared_memory));
  };
  const auto before = of(before_);
  return before ? std::optional(std::pair(*before, of(now_).value_or(0))) : std::nullopt;
}

std::string kernel_change::text_before(kind of) const { return amount_text(before_, of, true); }

std::string kernel_change::text_now(kind of) const { return amount_text(now_, of, true); }

std::string kernel_change::text(kind of) const {
  return formatted("{} {} -> {}", title_of(of), amount_text(before_, of, false), text_now(of));
}

}  // namespace cugate::core

// The values of a compiled kernel before and after a change, in terms that hold for both sides.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/model/baseline.hpp"
#include "core/model/kernel.hpp"

namespace cugate::core {

kernel_values values_of(const baseline_entry& kernel);

class kernel_change {
 public:
  kernel_change(const baseline_entry& before, const description& now, kernel_values values, const std::string& device);
  /// Of a kernel that was launched, which has an occupancy of its own.
  kernel_change(kernel_values before, kernel_values now);

  kernel_change undone() const;

  double was(const quantity& of) const { return value_in(before_, of).value_or(0); }
  double is(const quantity& of) const { return value_in(now_, of).value_or(0); }
  double growth(const quantity& of) const { return is(of) - was(of); }
  /// Counts in which an instruction in a loop weighs more.
  double weighed(quantity_kind of) const { return was(of) + (loop_weight - 1) * was(in_loops(of)); }
  double weighs(quantity_kind of) const { return is(of) + (loop_weight - 1) * is(in_loops(of)); }

  /// If not, the classes that one side lacks are zero on both, and so are all counts in loops.
  bool knows_every_class() const { return knows_every_class_; }
  /// Whether the kernel now has a stack for the sake of printf or the maths library.
  bool lends_its_stack() const { return lends_its_stack_; }
  /// The size of a block, if it is stated or both sides have one launch bound. The sides then have an occupancy.
  std::optional<int> block_threads() const { return block_threads_; }
  /// Before and now, if cugate knows the architecture.
  std::optional<std::pair<double, double>> occupancy_at(int threads) const;

  bool differs_in(quantity_kind of) const { return growth(of) != 0 || growth(in_loops(of)) != 0; }
  /// "96 B" or "5 (4 in loops)"
  std::string text_before(quantity_kind of) const;
  std::string text_now(quantity_kind of) const;
  /// "stack 0 -> 96 B"
  std::string text(quantity_kind of) const;

 private:
  void keep_to_common_classes(bool is_same_code);

  kernel_values before_;
  kernel_values now_;
  int capability_;
  bool knows_every_class_;
  bool lends_its_stack_;
  std::optional<int> block_threads_;
};

}  // namespace cugate::core

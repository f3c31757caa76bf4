// The changes of machine code that cost time. Most changes say nothing about speed, so in place of a tolerance there is
// a table of rules. A rule fails a kernel where the change is nearly always a loss, and otherwise only names it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/machine_code/kernel_change.hpp"

namespace cugate::core {

struct kernel_loss {
  const char* rule;
  bool fails;
  quantity_kind of;        // the quantity that shows it
  quantity_kind found_at;  // the instructions whose line to give; registers stand for the kernel's first
  std::string text;
};

/// Those that fail come first.
std::vector<kernel_loss> losses_in(const kernel_change& step);

/// Whether a class appears, or clearly grows both by itself and against the accesses to memory.
bool grows(const kernel_change& step, quantity_kind of);

/// What a kernel with no predecessor has, and an ideal one would not. None of it fails.
std::vector<kernel_loss> flaws_of(const kernel_values& kernel);

const std::vector<std::string>& kernel_rule_names();

}  // namespace cugate::core

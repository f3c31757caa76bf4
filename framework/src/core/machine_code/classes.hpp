// The one reading of machine code: which classes of instruction a function has, and how many of each sit in loops.
// core/model/quantity.hpp names the classes, and the table in classes.cpp says which opcodes belong to each.
#pragma once

#include <string>

#include "core/machine_code/sass.hpp"
#include "core/model/kernel.hpp"

namespace cugate::core {

struct function_call {
  std::string symbol;
  bool is_in_loop = false;
  bool is_rare = false;  // only extreme arguments of a maths function lead to it
};

struct function_classes {
  kernel_values counts;              // of instructions in the code, and not of those executed
  std::vector<function_call> calls;  // by name
};

/// Leaves out the stores of a printf's arguments, and the paths of the maths library that only extreme arguments take.
function_classes classes_of(const function_code& code);

/// Whether a loop seems to divide by a number whose reciprocal is worked out before it.
bool finishes_division_in_loop(const function_code& code);

/// Adds what a function holds to the counts of its caller.
void add_callee(kernel_values& caller, const kernel_values& callee, bool is_in_loop);

/// Calls `visit` for each class of each instruction, with a weight that grows with each loop that it sits in. Every
/// instruction counts for `loop_size`, and the first for `registers`.
void for_each_weight(const function_code& code,
                     const std::function<void(const instruction&, quantity_kind, double)>& visit);

}  // namespace cugate::core

// The text that nvdisasm prints. Every view is into that text.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <set>
#include <string_view>
#include <vector>

namespace cugate::core {

struct instruction {
  std::size_t offset = 0;
  std::string_view text;      // @!P0 LDG.E.128 R8, [R2]
  std::string_view guard;     // !P0
  std::string_view opcode;    // LDG.E.128
  std::string_view base;      // LDG
  std::string_view operands;  // R8, [R2]

  /// Whether the opcode has this modifier, such as 128.
  bool has(std::string_view modifier) const;
  /// The label or symbol that a branch or call names, if it names one.
  std::string_view target() const;
};

/// One section of code. Without separable compilation, a kernel's section also holds the routines that it calls.
struct function_code {
  std::string_view symbol;
  std::vector<instruction> instructions;
  std::map<std::string_view, std::size_t> labels;    // the instruction that each stands before
  std::map<std::size_t, std::string_view> routines;  // by their first instruction; the function itself is one
};

void for_each_function(std::string_view disassembly, const std::function<void(const function_code&)>& visit);

/// The offsets of the whole words that it reads from constant bank 0, where a kernel's parameters are.
std::set<std::size_t> constant_words_of(const function_code& code);

/// Takes what comes before the first `separator` off `text`, without the blanks around it.
std::string_view take_word(std::string_view& text, char separator);

}  // namespace cugate::core

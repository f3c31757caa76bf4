#include "core/machine_code/sass.hpp"

#include <algorithm>
#include <charconv>

#include "support/text.hpp"

namespace cugate::core {
namespace {

std::string_view trimmed(std::string_view text) {
  std::size_t at = 0;
  while (at < text.size() && (text[at] == ' ' || text[at] == '\t' || text[at] == '{')) ++at;
  return text.substr(at);
}

// What follows the first `opening`, up to `closing`.
std::string_view between(std::string_view text, std::string_view opening, char closing) {
  const auto at = text.find(opening);
  if (at == std::string_view::npos) return {};
  text.remove_prefix(at + opening.size());
  return text.substr(0, text.find(closing));
}

// /*0a10*/  @!P0 LDG.E R8, [R2] ;
instruction parse_instruction(std::string_view line) {
  instruction one;
  std::from_chars(line.data() + 2, line.data() + line.size(), one.offset, 16);
  one.operands = one.text = trimmed(between(line, "*/", ';'));
  if (starts_with(one.text, "@")) one.guard = take_word(one.operands, ' ').substr(1);
  one.opcode = take_word(one.operands, ' ');
  one.base = one.opcode.substr(0, one.opcode.find('.'));
  return one;
}

}  // namespace

std::string_view take_word(std::string_view& text, char separator) {
  text = trimmed(text);
  auto word = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(word.size() + 1, text.size()));
  while (!word.empty() && word.back() == ' ') word.remove_suffix(1);
  return word;
}

bool instruction::has(std::string_view modifier) const {
  for (auto rest = opcode.substr(base.size()); !rest.empty();) {
    if (take_word(rest, '.') == modifier) return true;
  }
  return false;
}

std::string_view instruction::target() const { return between(operands, "`(", ')'); }

std::set<std::size_t> constant_words_of(const function_code& code) {
  std::set<std::size_t> words;
  for (const auto& one : code.instructions) {
    const auto digits = between(one.operands, "c[0x0][0x", ']');
    if (digits.empty() || one.has("U8") || one.has("S8") || one.has("U16") || one.has("S16")) continue;
    std::size_t offset = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), offset, 16);
    const std::size_t bytes = one.has("128") ? 16 : one.has("64") || starts_with(one.base, "D") ? 8 : 4;
    for (std::size_t at = 0; at < bytes; at += 4) words.insert(offset + at);
  }
  return words;
}

void for_each_function(std::string_view disassembly, const std::function<void(const function_code&)>& visit) {
  function_code code;
  const auto finish = [&] {
    if (!code.instructions.empty()) visit(code);
    code = {};
  };
  while (!disassembly.empty()) {
    const auto line = take_word(disassembly, '\n');
    if (starts_with(line, "/*")) {
      if (!code.symbol.empty()) code.instructions.push_back(parse_instruction(line));
    } else if (starts_with(line, ".section") && contains(line, ".text.")) {
      finish();
      code.symbol = code.routines[0] = between(line, ".text.", ',');
    } else if (!line.empty() && line.back() == ':') {
      const auto label = line.substr(0, line.size() - 1);
      code.labels[label] = code.instructions.size();
      if (starts_with(label, "$")) code.routines[code.instructions.size()] = label;
    }
  }
  finish();
}

}  // namespace cugate::core

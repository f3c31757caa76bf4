// DWARF's line program, versions 2 to 4, with NVIDIA's opcode for inlined calls.
#include "io/binaries/line_table.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>
#include <vector>

#include "support/text.hpp"

namespace cugate::core {
namespace {

enum opcode {
  extended = 0,
  copy = 1,
  advance_pc = 2,
  advance_line = 3,
  set_file = 4,
  const_add_pc = 8,
  fixed_advance_pc = 9
};
enum extended_opcode { end_sequence = 1, set_address = 2, inlined_call = 0x90 };

// Reads zeros past the end, which end every list.
struct reader {
  std::string_view bytes;
  std::size_t at = 0;

  std::uint64_t fixed(int size) {
    std::uint64_t value = 0;
    for (int i = 0; i < size; ++i, ++at) {
      if (at < bytes.size()) value |= std::uint64_t{static_cast<unsigned char>(bytes[at])} << (8 * i);
    }
    return value;
  }

  std::uint64_t leb128(bool is_signed = false) {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 63; shift += 7) {
      const auto byte = fixed(1);
      value |= (byte & 0x7f) << shift;
      if ((byte & 0x80) == 0) return is_signed && (byte & 0x40) != 0 ? value | ~std::uint64_t{0} << (shift + 7) : value;
    }
    return value;
  }

  std::string text() {
    std::string found;
    while (const auto byte = fixed(1)) found += static_cast<char>(byte);
    return found;
  }
};

struct unit {
  std::size_t end = 0;
  std::uint64_t step = 1;
  std::int64_t line_base = 0;
  std::uint64_t line_range = 1;
  std::vector<std::uint64_t> operands{0};  // for each standard opcode
  std::vector<std::string> files{""};      // numbered from 1
};

struct row {
  std::uint64_t address = 0;
  std::uint64_t file = 1;
  std::int64_t line = 1;
  std::uint64_t inlined_at = 0;  // a row of the same sequence, numbered from 1
  std::uint64_t function = 0;    // that was inlined there
};

unit read_header(reader& in) {
  unit header;
  const auto length = in.fixed(4);
  header.end = std::min(in.at + length, in.bytes.size());
  const auto version = in.fixed(2);
  const auto header_length = in.fixed(4);
  const auto program = in.at + header_length;
  if (version < 2 || version > 4) {
    in.at = header.end;
    return header;
  }
  header.step = in.fixed(1);
  in.fixed(version == 4 ? 2 : 1);
  header.line_base = static_cast<std::int8_t>(in.fixed(1));
  header.line_range = std::max<std::uint64_t>(in.fixed(1), 1);
  for (const auto opcodes = in.fixed(1); header.operands.size() < opcodes;) header.operands.push_back(in.fixed(1));
  std::vector<std::filesystem::path> folders{""};
  for (auto folder = in.text(); !folder.empty(); folder = in.text()) folders.emplace_back(folder);
  for (auto file = in.text(); !file.empty(); file = in.text()) {
    const auto folder = in.leb128();
    in.leb128();  // its time
    in.leb128();  // and size
    header.files.push_back((folders[folder < folders.size() ? folder : 0] / file).lexically_normal());
  }
  in.at = program;
  return header;
}

// One function's rows, and the offset of the address that says which function it is.
std::pair<std::vector<row>, std::uint64_t> read_sequence(reader& in, const unit& header) {
  std::vector<row> rows;
  std::uint64_t address_at = 0;
  const auto first_special = header.operands.size();
  for (row state; in.at < header.end;) {
    const auto code = in.fixed(1);
    if (code >= first_special) {
      state.address += (code - first_special) / header.line_range * header.step;
      state.line += header.line_base + static_cast<std::int64_t>((code - first_special) % header.line_range);
      rows.push_back(state);
      continue;
    }
    switch (code) {
      case extended: {
        const auto length = in.leb128();
        const auto next = in.at + length;
        const auto which = in.fixed(1);
        if (which == set_address) address_at = in.at;
        if (which == inlined_call) {
          state.inlined_at = in.leb128();
          state.function = in.leb128();
        }
        in.at = next;
        if (which == end_sequence) return {rows, address_at};
        break;
      }
      case copy:
        rows.push_back(state);
        break;
      case advance_pc:
        state.address += in.leb128() * header.step;
        break;
      case advance_line:
        state.line += static_cast<std::int64_t>(in.leb128(true));
        break;
      case set_file:
        state.file = in.leb128();
        break;
      case const_add_pc:
        state.address += (255 - first_special) / header.line_range * header.step;
        break;
      case fixed_advance_pc:
        state.address += in.fixed(2);
        break;
      default:
        for (std::uint64_t i = 0; i < header.operands[code]; ++i) in.leb128();
    }
  }
  return {rows, address_at};
}

// A kernel that is all a library's keeps its innermost line.
source_line users_line(const std::vector<row>& rows, std::size_t innermost, const unit& header,
                       const std::function<bool(const std::string&)>& is_own) {
  const auto line_at = [&](std::size_t at) {
    return source_line{header.files[rows[at].file < header.files.size() ? rows[at].file : 0], rows[at].line};
  };
  std::optional<source_line> outside_libraries;
  for (auto at = innermost;; at = rows[at].inlined_at - 1) {
    auto line = line_at(at);
    if (is_own && is_own(line.file)) return line;
    if (!outside_libraries && !is_library_file(line.file)) outside_libraries = std::move(line);
    if (rows[at].inlined_at == 0 || rows[at].inlined_at > at) return outside_libraries.value_or(line_at(innermost));
  }
}

std::pair<std::vector<row>, unit> rows_of(const cubin& module, const std::string& symbol) {
  const auto functions = module.relocations_of(".debug_line");
  for (reader in{module.section(".debug_line")}; in.at < in.bytes.size();) {
    const auto header = read_header(in);
    while (in.at < header.end) {
      const auto [rows, address_at] = read_sequence(in, header);
      if (functions.count(address_at) != 0 && functions.at(address_at) == symbol) return {rows, header};
    }
  }
  return {};
}

}  // namespace

bool is_library_file(const std::string& path) {
  constexpr std::array marks = {"/usr/include/", "/usr/local/cuda",  "/include/c++/", "-linux/include/",
                                "/include/crt/", "/cccl/",           "/thrust/",      "/cub/",
                                "/include/cuda", "/include/cugate/", "/nvidia/cu",    "/triton/language/"};
  return std::any_of(marks.begin(), marks.end(), [&path](const char* mark) { return contains(path, mark); });
}

std::map<std::uint64_t, source_line> lines_of(const cubin& module, const std::string& symbol,
                                              const std::function<bool(const std::string&)>& is_own) {
  const auto [rows, header] = rows_of(module, symbol);
  std::map<std::uint64_t, source_line> lines;
  for (std::size_t i = 0; i < rows.size(); ++i) lines[rows[i].address] = users_line(rows, i, header, is_own);
  return lines;
}

std::vector<source_range> source_ranges_of(const cubin& module, const std::string& symbol) {
  const auto [rows, header] = rows_of(module, symbol);
  std::map<std::pair<std::uint64_t, std::optional<std::uint64_t>>, source_range> by_function;
  for (const auto& one : rows) {
    if (one.line <= 0 || one.file >= header.files.size() || is_library_file(header.files[one.file])) continue;
    const auto function = one.inlined_at != 0 ? std::optional(one.function) : std::nullopt;
    const source_range alone{header.files[one.file], one.line, one.line};
    auto& lines = by_function.try_emplace({one.file, function}, alone).first->second;
    lines.first = std::min(lines.first, one.line);
    lines.last = std::max(lines.last, one.line);
  }
  std::vector<source_range> ranges;
  ranges.reserve(by_function.size());
  for (auto& item : by_function) ranges.push_back(std::move(item.second));
  return ranges;
}

}  // namespace cugate::core

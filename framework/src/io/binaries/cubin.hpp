#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace cugate::core {

constexpr std::uintmax_t largest_cubin_bytes = std::uintmax_t{2} << 30;

enum class elf_kind { damaged, cubin, object, linked };

/// For bytes that start as an ELF file does. It is damaged if they end before its headers say.
elf_kind elf_kind_of(std::string_view bytes);

/// A module's machine code, which is an ELF file. Whatever cannot be read is empty.
class cubin {
 public:
  explicit cubin(std::string image);
  cubin(const cubin&) = delete;
  cubin& operator=(const cubin&) = delete;

  std::string_view bytes() const { return image_; }
  std::string_view section(const std::string& name) const;
  std::string_view code_of(const std::string& symbol) const { return section(".text." + symbol); }
  /// The function whose address belongs at each offset of a section.
  std::map<std::uint64_t, std::string_view> relocations_of(const std::string& name) const;

  struct function_symbol {
    std::string_view name;
    std::size_t index;
    unsigned flags;
  };
  std::vector<function_symbol> functions() const;
  bool is_relocatable() const;
  /// 128 for CUDA 12.8. Newer cubins have a note in its place, and then it is 1.
  unsigned toolkit_version() const;

 private:
  std::string image_;
  std::map<std::string_view, std::string_view> sections_;  // into image_
};

}  // namespace cugate::core

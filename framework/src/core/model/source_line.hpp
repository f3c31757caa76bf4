#pragma once

#include <cstdint>
#include <string>
#include <tuple>

namespace cugate::core {

struct source_line {
  std::string file;
  std::int64_t line = 0;

  bool operator<(const source_line& other) const { return std::tie(file, line) < std::tie(other.file, other.line); }
};

struct source_range {
  std::string file;
  std::int64_t first = 0;
  std::int64_t last = 0;
};

}  // namespace cugate::core

#include "core/model/account.hpp"

#include "support/text.hpp"

namespace cugate::core {

std::string path_of(const std::string& range, const std::string& name) {
  return range.empty() || name.empty() ? range + name : range + std::string(range_separator) + name;
}

bool is_within(const std::string& range, const std::string& outer) {
  if (outer.empty() || range == outer) return true;
  return starts_with(range, outer) && starts_with(std::string_view(range).substr(outer.size()), range_separator);
}

std::string parent_of(const std::string& range) {
  const auto end = range.rfind(range_separator);
  return end == std::string::npos ? "" : range.substr(0, end);
}

std::string common_range(std::string a, const std::string& b) {
  while (!is_within(b, a)) a = parent_of(a);
  return a;
}

}  // namespace cugate::core

#include "gtest/test_identity.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "formats/inventory_file.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

// Removes the part after the last slash from `name`, and returns it.
std::string take_suffix(std::string& name) {
  const auto slash = name.rfind('/');
  if (slash == std::string::npos) return "";
  auto suffix = name.substr(slash + 1);
  name.erase(slash);
  return suffix;
}

axis_value printed_value(std::string printed) {
  const auto number = parse_number(printed);
  if (number && std::abs(*number) < 9e15) {
    return *number == std::floor(*number) ? axis_value(static_cast<std::int64_t>(*number)) : axis_value(*number);
  }
  constexpr std::string_view c_string = " pointing to ";
  if (const auto at = printed.find(c_string); at != std::string::npos && starts_with(printed, "0x")) {
    printed.erase(0, at + c_string.size());
  }
  const bool quoted = printed.size() >= 2 && printed.front() == '"' && printed.back() == '"';
  return quoted ? printed.substr(1, printed.size() - 2) : printed;
}

// Not the 0x61 of a character, nor the middle of 1920x1080.
bool holds_address(const std::string& printed) {
  constexpr std::size_t fewest_digits = 5;
  for (auto at = printed.find("0x"); at != std::string::npos; at = printed.find("0x", at + 1)) {
    const auto end = std::min(printed.find_first_not_of("0123456789abcdef", at + 2), printed.size());
    const bool starts_word = at == 0 || std::isalnum(static_cast<unsigned char>(printed[at - 1])) == 0;
    if (starts_word && end - at - 2 >= fewest_digits) return true;
  }
  return false;
}

}  // namespace

test_case identify(const std::string& target, const detail::test_info& test) {
  test_case found{formatted("{}.{}", test.suite, test.name), {target, "", {}, "", ""}};
  auto suite = test.suite;
  auto name = test.name;
  if (test.type_param) {
    take_suffix(suite);
    found.id.axes["type"] = *test.type_param;
  }
  if (test.value_param) {
    const auto suffix = take_suffix(name);
    if (auto axes = parse_point(*test.value_param)) {
      found.id.axes = std::move(*axes);
    } else if (suffix.find_first_not_of("0123456789") == std::string::npos) {
      found.id.axes["value"] = printed_value(*test.value_param);
    } else {
      found.id.axes["case"] = suffix;
    }
  }
  found.id.test = formatted("{}.{}", suite, name);
  return found;
}

std::string why_unstable(const test_case& test) {
  const auto found = test.id.axes.find("value");
  const auto* printed = found == test.id.axes.end() ? nullptr : std::get_if<std::string>(&found->second);
  if (printed == nullptr || !(contains(*printed, "-byte object <") || holds_address(*printed))) return "";
  return "its parameter prints as an address or as raw bytes, which cannot name a baseline; give "
         "INSTANTIATE_TEST_SUITE_P a name generator, or use INSTANTIATE_SWEEP";
}

bool is_disabled(const detail::test_info& test) {
  return contains('/' + test.suite, "/DISABLED_") || contains('/' + test.name, "/DISABLED_");
}

}  // namespace cugate::core

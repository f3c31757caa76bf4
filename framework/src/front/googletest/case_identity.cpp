#include "front/googletest/case_identity.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <set>

#include "io/formats/googletest.hpp"
#include "io/formats/point_text.hpp"
#include "io/settings/axis_request.hpp"
#include "io/settings/settings.hpp"
#include "support/process.hpp"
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

bool prints_unstably(const identity& id) {
  const auto found = id.axes.find("value");
  const auto* printed = found == id.axes.end() ? nullptr : std::get_if<std::string>(&found->second);
  return printed != nullptr && (contains(*printed, "-byte object <") || holds_address(*printed));
}

}  // namespace

std::string full_name(const detail::test_info& test) { return test.suite + '.' + test.name; }

test_case identify(const std::string& target, const detail::test_info& test) {
  test_case found{full_name(test), {target, "", {}, "", ""}};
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
  respell_type_axis(found.id);
  return found;
}

std::vector<chosen_test> chosen_among(const std::string& target, const std::vector<detail::test_info>& tests) {
  // Identifying is the costly part, so it is saved for the few cases that can share a selected one's identity.
  const auto parameter_of = [](const detail::test_info& test) {
    return test.value_param.value_or(test.type_param.value_or(""));
  };
  std::set<std::string> parameters;
  for (const auto& test : tests) {
    if (test.selected) parameters.insert(parameter_of(test));
  }
  std::map<identity, std::vector<std::string>> names;
  for (const auto& test : tests) {
    if (parameters.count(parameter_of(test)) != 0) names[identify(target, test).id].push_back(full_name(test));
  }
  std::map<std::string, std::string> unfit;
  for (const auto& [id, sharing] : names) {
    for (const auto& name : sharing) {
      if (sharing.size() > 1) {
        unfit[name] = "another case of this test has the same parameter, and would share its baseline";
      } else if (prints_unstably(id)) {
        unfit[name] =
            "its parameter prints as an address or as raw bytes, which cannot name a baseline; give "
            "INSTANTIATE_TEST_SUITE_P a name generator, or use INSTANTIATE_SWEEP";
      }
    }
  }
  const auto program = own_executable();
  std::vector<chosen_test> chosen;
  for (const auto& test : tests) {
    if (!test.selected) continue;
    const auto name = full_name(test);
    chosen.push_back({identify(target, test),
                      {test.file, test.line},
                      command_for_case(program, name, orders_of_this_process().axes),
                      value_in(unfit, name)});
  }
  return chosen;
}

bool is_disabled(const detail::test_info& test) {
  return contains('/' + test.suite, "/DISABLED_") || contains('/' + test.name, "/DISABLED_");
}

std::vector<detail::test_info> with_axes_selected(std::vector<detail::test_info> tests) {
  const auto requests = parse_axis_requests(orders_of_this_process().axes);
  if (requests.empty()) return tests;
  std::vector<test_case> all, selected;
  for (const auto& test : tests) {
    all.push_back(identify("", test));
    if (test.selected) selected.push_back(all.back());
  }
  std::set<std::string> chosen;
  for (const auto& test : choose_by_axes(selected, all, requests)) chosen.insert(test.name);
  for (auto& test : tests) test.selected = chosen.count(full_name(test)) != 0;
  return tests;
}

}  // namespace cugate::core

#include "formats/inventory_file.hpp"

#include "formats/model_json.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

constexpr int format_version = 1;
constexpr std::string_view point_prefix = "point ";

json axes_json(const std::map<std::string, axis_value>& axes) {
  auto object = json::object();
  for (const auto& [axis, value] : axes) object[axis] = json_of(value);
  return object;
}

std::string cmake_literal(const std::string& text) {
  std::string fence = "=";
  while (contains(text + ']', formatted("]{}]", fence))) fence += '=';
  return formatted("[{}[{}]{}]", fence, text, fence);
}

}  // namespace

std::string inventory_text(const inventory& listed) {
  auto tests = json::array();
  for (const auto& test : listed.tests) {
    tests.push_back({{"name", test.name}, {"test", test.id.test}, {"axes", axes_json(test.id.axes)}});
  }
  return compact_json({{"version", format_version},
                       {"executable", listed.executable},
                       {"target", listed.target},
                       {"baselines", listed.baselines},

                       {"needs_gpu", listed.needs_gpu},
                       {"tests", tests}});
}

inventory parse_inventory(const std::string& text, const std::string& source) {
  const auto document = parse_json(text, source);
  const field root(document, source);
  root.require_version(format_version);
  inventory listed{root.at("executable").text(),
                   root.at("target").text(),
                   root.at("baselines").text(),

                   root.at("needs_gpu").flag(),
                   {}};
  for (const auto& test : root.at("tests").items()) {
    identity id{listed.target, test.at("test").text(), read_axes(test.at("axes")), "", ""};
    respell_type_axis(id);  // the base of `cugate ab` may be built with an older cugate
    listed.tests.push_back({test.at("name").text(), std::move(id)});
  }
  return listed;
}

std::string googletest_pattern(std::string name) {
  std::replace_if(
      name.begin(), name.end(), [](char c) { return c == '-' || c == ':' || c == '*'; }, '?');
  return name;
}

std::string ctest_calls(const inventory& listed) {
  std::string script;
  for (const auto& test : listed.tests) {
    script +=
        formatted("_cugate_add_test({} {})\n", cmake_literal(test.name), cmake_literal(googletest_pattern(test.name)));
  }
  return script;
}

std::string point_text(const std::map<std::string, axis_value>& axes) {
  return formatted("{}{}", point_prefix, compact_json(axes_json(axes)));
}

std::optional<std::map<std::string, axis_value>> parse_point(const std::string& printed) {
  if (!starts_with(printed, formatted("{}{{", point_prefix))) return std::nullopt;
  const auto axes = parse_json(printed.substr(point_prefix.size()), printed);
  return read_axes(field(axes, printed));
}

}  // namespace cugate::core

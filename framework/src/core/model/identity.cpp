#include "core/model/identity.hpp"

#include <algorithm>
#include <cctype>

#include "support/text.hpp"

namespace cugate::core {

std::string axis_text(const std::string& axis, const axis_value& value) {
  if (const auto* integer = std::get_if<std::int64_t>(&value)) {
    return contains(axis, "bytes") || contains(axis, "Bytes") ? bytes_text(*integer) : formatted("{}", *integer);
  }
  if (const auto* real = std::get_if<double>(&value)) return shortest(*real);
  return std::get<std::string>(value);
}

std::string measurement_name(const std::string& test_case, const identity& id) {
  return formatted("{}{}{}{}{}", test_case, id.label.empty() ? "" : "/", id.label, id.series.empty() ? "" : "/",
                   id.series);
}

std::string name_in_test(const identity& id) { return measurement_name("", id).substr(1); }

void respell_type_axis(identity& id) {
  const auto axis = id.axes.find("type");
  auto* type = axis == id.axes.end() || id.target.empty() ? nullptr : std::get_if<std::string>(&axis->second);
  if (type == nullptr || !contains(*type, "<")) return;
  *type = replace_all(replace_all(*type, ", ", ","), ",", ", ");
  while (contains(*type, ">>")) *type = replace_all(*type, ">>", "> >");
}

std::string suite_of(const identity& id) {
  if (id.is_kernel()) return id.target;
  if (const auto end = id.test.find(".py::"); end != std::string::npos && !id.target.empty())
    return replace_all(id.test.substr(0, end), "/", ".");
  // GoogleTest puts an instantiation's name before its suite's. Any other name is known by its first part.
  const auto before_dot = id.test.substr(0, id.test.find('.'));
  const auto is_odd = [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; };
  const bool is_instantiated = !id.target.empty() && before_dot != id.test &&
                               std::count_if(before_dot.begin(), before_dot.end(), is_odd) == 1 &&
                               contains(before_dot, "/");
  return is_instantiated ? before_dot.substr(before_dot.find('/') + 1) : before_dot.substr(0, before_dot.find('/'));
}

}  // namespace cugate::core

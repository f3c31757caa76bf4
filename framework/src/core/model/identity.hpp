#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <variant>

namespace cugate::core {

using axis_value = std::variant<std::int64_t, double, std::string>;

/// The test of a compiled kernel, which no test of GoogleTest can be called.
constexpr const char* kernel_test = ".kernels";

/// What joins a result to its baseline. No part of it is a position in a list.
struct identity {
  std::string target;  // the executable; empty for results of other tools
  std::string test;    // without the parameter or type, which are axes
  std::map<std::string, axis_value> axes;
  std::string label;
  std::string series;  // a phase, percentile, limit or counter; empty for the measurement as a whole

  auto fields() const { return std::tie(test, axes, label, series, target); }
  bool operator<(const identity& other) const { return fields() < other.fields(); }
  bool operator==(const identity& other) const { return fields() == other.fields(); }
  /// Whether it is of a compiled kernel, or of its check as a whole; see core/model/kernel.hpp.
  bool is_kernel() const { return test == kernel_test && !target.empty(); }
  /// Without the label and the series.
  identity test_case() const { return {target, test, axes, "", ""}; }
  bool same_test_case(const identity& other) const {
    return std::tie(target, test, axes) == std::tie(other.target, other.test, other.axes);
  }
};

/// Integers on an axis with "bytes" in its name read as sizes: 16MiB.
std::string axis_text(const std::string& axis, const axis_value& value);

/// `test_case`, the label and the series, joined by slashes.
std::string measurement_name(const std::string& test_case, const identity& id);

/// What tells a measurement from the others of its test: cold/kernel.
std::string name_in_test(const identity& id);

/// GoogleTest's versions spell a type differently. This gives them one spelling: std::pair<int, float>.
void respell_type_axis(identity& id);

/// Names the baseline file: Sort for Sort.Keys, Sizes/Sort.Keys and Sort/keys, and test_sort for
/// test_sort.py::test_keys.
std::string suite_of(const identity& id);

}  // namespace cugate::core

// The axes of a sweep, and one combination of their values.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <typeinfo>
#include <utility>
#include <variant>
#include <vector>

#include <cugate/error.hpp>

namespace cugate {
namespace detail {

using axis_value = std::variant<std::int64_t, double, std::string>;

std::string name_of(const std::type_info& type);
/// In the characters that GoogleTest allows, and different for different types.
std::string case_name_of(const std::type_info& type);

}  // namespace detail

/// An integer axis with "bytes" in its name reads as sizes: bytes_16MiB.
struct axis {
  std::string name;
  std::vector<detail::axis_value> values;
};

axis integers(const std::string& name, const std::vector<std::int64_t>& values);
axis reals(const std::string& name, const std::vector<double>& values);
axis strings(const std::string& name, const std::vector<std::string>& values);
/// `minimum`, then each `multiplier` times the last, up to `maximum`.
axis range(const std::string& name, std::int64_t minimum, std::int64_t maximum, std::int64_t multiplier = 2);
/// Two to the power of each exponent from `first` to `last`.
axis powers_of_two(const std::string& name, int first, int last, int step = 1);

class point {
 public:
  /// Each throws if the sweep has no such axis, or one of another kind.
  std::int64_t integer(const std::string& axis) const;
  double real(const std::string& axis) const;
  const std::string& string(const std::string& axis) const;

  /// bytes_16MiB_memory_pinned
  std::string name() const;

 private:
  friend std::vector<point> sweep(const std::vector<axis>& axes);
  friend void PrintTo(const point& shown, std::ostream* out);

  template <class Value>
  const Value& value_of(const std::string& axis, const char* kind) const;

  std::vector<std::pair<std::string, detail::axis_value>> values_;
  std::string suffix_;
};

/// Every combination of the axes' values. Throws if an axis is empty, or has a value twice.
std::vector<point> sweep(const std::vector<axis>& axes);

/// An axis of types, which unlike a TYPED_TEST can be combined with other axes:
///
///     using keys = cugate::types<int, float>;
///     INSTANTIATE_SWEEP(Sort, keys::axis("key"), cugate::powers_of_two("elements", 16, 24, 4));
///     keys::visit(GetParam(), "key", [&](auto tag) { using Key = typename decltype(tag)::type; ... });
template <class... Types>
struct types {
  template <class T>
  struct tag {
    using type = T;
  };

  static cugate::axis axis(const std::string& name) { return strings(name, {detail::name_of(typeid(Types))...}); }

  template <class Visitor>
  static void visit(const point& at, const std::string& name, Visitor&& visitor) {
    const auto& chosen = at.string(name);
    if (!((chosen == detail::name_of(typeid(Types)) && (visitor(tag<Types>{}), true)) || ...)) {
      throw error("the axis '" + name + "' is at " + chosen + ", which is not among the types visited");
    }
  }
};

}  // namespace cugate

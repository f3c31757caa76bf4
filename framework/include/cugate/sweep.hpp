// Sweeps are GoogleTest's parameterised tests, with names and baselines that follow the values and not their order:
//
//     class Copy : public cugate::sweep_test {};
//     TEST_P(Copy, Bandwidth) { const auto bytes = GetParam().integer("bytes"); ... }
//     INSTANTIATE_SWEEP(Copy, cugate::range("bytes", 1 << 20, 1 << 28, 4), cugate::strings("memory", {"device",
//     "pinned"}));
#pragma once

#include <gtest/gtest.h>

#include <cugate/point.hpp>

namespace cugate {

/// The base of a sweep's fixture.
using sweep_test = ::testing::TestWithParam<point>;

/// Names the cases of a typed test: TYPED_TEST_SUITE(Sort, KeyTypes, cugate::type_name) gives Sort/unsigned_int.Keys.
struct type_name {
  template <class T>
  static std::string GetName(int /*index*/) {
    return detail::case_name_of(typeid(T));
  }
};

namespace detail {

/// Calls `body` with a tag for the type that `at` has on each of the type axes among `Axes`.
template <class... Tags>
struct types_so_far {
  template <class Body>
  static void visit(const point& at, const Body& body) {
    body(at, Tags{}...);
  }
  template <class Body, class... Axes>
  static void visit(const point& at, const Body& body, const axis& /*of_values*/, const Axes&... rest) {
    visit(at, body, rest...);
  }
  template <class Body, class List, class... Axes>
  static void visit(const point& at, const Body& body, const type_axis<List>& next, const Axes&... rest) {
    List::visit(at, next.name, [&](auto tag) { types_so_far<Tags..., decltype(tag)>::visit(at, body, rest...); });
  }
};

}  // namespace detail
}  // namespace cugate

/// One case of `suite` for each combination of the axes' values.
#define INSTANTIATE_SWEEP(suite, ...)                                                    \
  INSTANTIATE_TEST_SUITE_P(, suite, ::testing::ValuesIn(::cugate::sweep({__VA_ARGS__})), \
                           [](const auto& made) { return made.param.name(); })

/// A whole sweep, in a suite of its own, whose body is a function template. That takes a type for each axis that
/// named() made, in their order, and unlike a generic lambda it may hold __device__ lambdas:
///
///     template <class In, class Out>
///     void convert(const cugate::point& at) { ... }
///     TYPED_SWEEP(Convert, Copy, convert, numbers::named("in"), numbers::named("out"), cugate::range("n", 1, 64));
#define TYPED_SWEEP(suite, name, function, ...)                                             \
  class suite : public ::cugate::sweep_test {};                                             \
  TEST_P(suite, name) {                                                                     \
    const auto cugate_body = [](const ::cugate::point& cugate_point, auto... cugate_tags) { \
      function<typename decltype(cugate_tags)::type...>(cugate_point);                      \
    };                                                                                      \
    ::cugate::detail::types_so_far<>::visit(GetParam(), cugate_body, __VA_ARGS__);          \
  }                                                                                         \
  INSTANTIATE_SWEEP(suite, __VA_ARGS__)

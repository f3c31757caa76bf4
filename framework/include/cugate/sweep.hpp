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

}  // namespace cugate

/// One case of `suite` for each combination of the axes' values.
#define INSTANTIATE_SWEEP(suite, ...)                                                    \
  INSTANTIATE_TEST_SUITE_P(, suite, ::testing::ValuesIn(::cugate::sweep({__VA_ARGS__})), \
                           [](const auto& made) { return made.param.name(); })

#include <cugate/cugate.hpp>

#include "scripted.hpp"

namespace {

template <class Key>
class Typed : public testing::Test {};

using keys = testing::Types<KEY_TYPES>;
TYPED_TEST_SUITE(Typed, keys, );

TYPED_TEST(Typed, Test) {
  EXPECT_NO_REGRESSION(cugate::host::hot(taking(100 * sizeof(TypeParam) * std::stod(setting("SCALE", "1")))));
}

}  // namespace

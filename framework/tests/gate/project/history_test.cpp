// The test of ../history_project, which links this one object into every build.
#include <gtest/gtest.h>

#include "scripted.hpp"

extern const double sort_us;  // 0 where the commit has no such test

namespace {

struct sort_test : testing::Test {
  void TestBody() override { EXPECT_NO_REGRESSION(cugate::host::hot(taking(sort_us))); }
};

const auto* const registered = testing::RegisterTest("Sort", sort_us > 0 ? "Keys" : "Pairs", nullptr, nullptr, __FILE__,
                                                     __LINE__, []() -> testing::Test* { return new sort_test; });

}  // namespace

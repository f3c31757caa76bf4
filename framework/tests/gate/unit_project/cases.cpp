#include <gtest/gtest.h>

#include "../project/scripted.hpp"

TEST(Unit, Adds) { EXPECT_EQ(1 + 1, 2); }

TEST(Unit, Dies) { EXPECT_DEATH(std::abort(), ""); }

TEST(Speed, Sum) { EXPECT_NO_REGRESSION(cugate::host::hot(taking(std::stod(setting("SUM_US", "100"))))); }

TEST(Speed, Forgotten) {
  if (!setting("FORGET").empty()) EXPECT_NO_REGRESSION(cugate::host::hot(taking(100)));
}

#include "scripted.hpp"

void expect_no_regression_unoptimised(const cugate::measurement& taken) { EXPECT_NO_REGRESSION(taken); }

// All that a perf test of CPU code needs:
//
//     TEST(Parse, Config) {
//       EXPECT_NO_REGRESSION(cugate::host::hot([&] { cugate::do_not_optimise(parse(text)); }));
//     }
#pragma once

#include <gtest/gtest.h>

#include <cugate/assertions.hpp>
#include <cugate/error.hpp>
#include <cugate/host.hpp>
#include <cugate/sweep.hpp>

// An assertion registers a measurement. Its verdict comes once the test has ended and freed its buffers, so that
// confirming runs have the device to themselves, and it appears as a failure at the assertion's line. That is why there
// is no ASSERT_ form.
#pragma once

#include <cugate/measurement.hpp>

namespace cugate {

struct elements_per_second {
  constexpr explicit elements_per_second(double rate) : value(rate) {}
  double value;
};

struct bytes_per_second {
  constexpr explicit bytes_per_second(double rate) : value(rate) {}
  double value;
};

struct flops_per_second {
  constexpr explicit flops_per_second(double rate) : value(rate) {}
  double value;
};

/// All that a main() of your own has to call: `return cugate::run_all_tests(argc, argv);`. It initialises GoogleTest.
int run_all_tests(int argc, char** argv);

namespace detail {

struct site {
  const char* file;
  int line;
  const char* compiler;
  bool optimised;
};

void expect_no_regression(const site& where, const measurement& taken);
void expect_no_regression(const site& where, const cold_and_hot& taken);
void expect_faster_than(const site& where, const measurement& taken, duration limit);
void expect_throughput(const site& where, const measurement& taken, elements_per_second least);
void expect_throughput(const site& where, const measurement& taken, bytes_per_second least);
void expect_throughput(const site& where, const measurement& taken, flops_per_second least);
void expect_throughput(const site& where, const measurement& taken, percent of_peak_bandwidth);
void expect_speedup(const site& where, const contest& taken, double factor);

}  // namespace detail
}  // namespace cugate

#define CUGATE_DETAIL_QUOTE(text) #text
#define CUGATE_DETAIL_VERSION(a, b, c) CUGATE_DETAIL_QUOTE(a) "." CUGATE_DETAIL_QUOTE(b) "." CUGATE_DETAIL_QUOTE(c)

#if defined(__clang__)
#define CUGATE_DETAIL_HOST_COMPILER \
  "clang " CUGATE_DETAIL_VERSION(__clang_major__, __clang_minor__, __clang_patchlevel__)
#else
#define CUGATE_DETAIL_HOST_COMPILER "gcc " CUGATE_DETAIL_VERSION(__GNUC__, __GNUC_MINOR__, __GNUC_PATCHLEVEL__)
#endif

#if defined(__NVCC__)
#define CUGATE_DETAIL_COMPILER                                              \
  "nvcc " CUGATE_DETAIL_VERSION(__CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__, \
                                __CUDACC_VER_BUILD__) ", " CUGATE_DETAIL_HOST_COMPILER
#else
#define CUGATE_DETAIL_COMPILER CUGATE_DETAIL_HOST_COMPILER
#endif

#if defined(__OPTIMIZE__) && !defined(__CUDACC_DEBUG__)
#define CUGATE_DETAIL_SITE (::cugate::detail::site{__FILE__, __LINE__, CUGATE_DETAIL_COMPILER, true})
#else
#define CUGATE_DETAIL_SITE (::cugate::detail::site{__FILE__, __LINE__, CUGATE_DETAIL_COMPILER, false})
#endif

/// EXPECT_NO_REGRESSION(cugate::cold(sort));
#define EXPECT_NO_REGRESSION(...) ::cugate::detail::expect_no_regression(CUGATE_DETAIL_SITE, __VA_ARGS__)

/// EXPECT_FASTER_THAN(cugate::cold(sort), 200us);
#define EXPECT_FASTER_THAN(...) ::cugate::detail::expect_faster_than(CUGATE_DETAIL_SITE, __VA_ARGS__)

/// EXPECT_THROUGHPUT(cugate::cold(copy), cugate::bytes_per_second(2e12));
/// EXPECT_THROUGHPUT(cugate::cold(copy), cugate::percent(80));  // of the device's peak bandwidth
#define EXPECT_THROUGHPUT(...) ::cugate::detail::expect_throughput(CUGATE_DETAIL_SITE, __VA_ARGS__)

/// EXPECT_SPEEDUP(cugate::cold(tiled, naive), 1.5);
#define EXPECT_SPEEDUP(...) ::cugate::detail::expect_speedup(CUGATE_DETAIL_SITE, __VA_ARGS__)

/// TEST, with a body that may hold __device__ lambdas. nvcc refuses them in TEST's own, which is a private member.
#define PERF_TEST(suite, name)                               \
  void cugate_perf_test_##suite##_##name();                  \
  TEST(suite, name) { cugate_perf_test_##suite##_##name(); } \
  void cugate_perf_test_##suite##_##name()

// GoogleTest's kinds of test. Variables give the parameters, and a case takes a time that follows from its own.
#include <cugate/cugate.hpp>
#include <iterator>
#include <sstream>
#include <vector>

#include "scripted.hpp"

namespace {

using cugate::host::hot;

template <class Value>
std::vector<Value> listed(const std::string& variable, const std::string& otherwise) {
  std::istringstream words(setting(variable, otherwise));
  return {std::istream_iterator<Value>(words), {}};
}

auto scaled(double us) { return taking(us * std::stod(setting("SCALE", "1"))); }

TEST(Plain, Test) { EXPECT_NO_REGRESSION(hot(scaled(100))); }

PERF_TEST(Plain, PerfTest) { EXPECT_NO_REGRESSION(hot(scaled(100))); }

TEST(Plain, DISABLED_Test) { FAIL(); }

class Fixture : public testing::Test {
 protected:
  static void SetUpTestSuite() { EXPECT_NE(setting("FIXTURE"), "suite_setup_fails"); }
  static void TearDownTestSuite() { EXPECT_NE(setting("FIXTURE"), "suite_teardown_fails"); }
  void SetUp() override { us_ = 200; }
  void TearDown() override { EXPECT_NE(setting("FIXTURE"), "teardown_fails"); }
  double us() const { return us_; }

 private:
  double us_ = 0;
};

TEST_F(Fixture, Test) { EXPECT_NO_REGRESSION(hot(scaled(us()))); }

class Values : public testing::TestWithParam<int> {};
TEST_P(Values, Test) { EXPECT_NO_REGRESSION(hot(scaled(GetParam()))); }
INSTANTIATE_TEST_SUITE_P(Sizes, Values, testing::ValuesIn(listed<int>("VALUES", "100 200")));

class Frames : public testing::TestWithParam<const char*> {};
TEST_P(Frames, Test) { EXPECT_NO_REGRESSION(hot(scaled(100))); }
INSTANTIATE_TEST_SUITE_P(, Frames, testing::Values("1920x108000"));

struct unprintable {
  int rows;
};

class Opaque : public testing::TestWithParam<unprintable> {};
TEST_P(Opaque, Test) { EXPECT_NO_REGRESSION(hot(scaled(GetParam().rows))); }
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Opaque);
INSTANTIATE_TEST_SUITE_P(, Opaque,
                         testing::ValuesIn(std::vector<unprintable>(std::stoul(setting("OPAQUE", "0")), {100})));

class Named : public testing::TestWithParam<unprintable> {};
TEST_P(Named, Test) { EXPECT_NO_REGRESSION(hot(scaled(GetParam().rows))); }
INSTANTIATE_TEST_SUITE_P(, Named, testing::Values(unprintable{100}), [](const auto& /*info*/) { return "tall"; });

class Sweep : public cugate::sweep_test {};
TEST_P(Sweep, Test) {
  const auto rows = GetParam().integer("rows");
  if (rows > 1000) GTEST_SKIP() << "too many rows";
  EXPECT_NO_REGRESSION(hot(scaled(static_cast<double>(rows))));
}
INSTANTIATE_SWEEP(Sweep, cugate::integers("rows", listed<std::int64_t>("ROWS", "100 200")),
                  cugate::strings("memory", {"pinned"}));

template <class In, class Out>
void convert(const cugate::point& at) {
  const auto bytes = static_cast<std::size_t>(at.integer("bytes"));
  EXPECT_NO_REGRESSION(hot(scaled(100 * sizeof(In) * sizeof(Out)).bytes_read(bytes)));
}
using inputs = cugate::types<signed char, unsigned>;
TYPED_SWEEP(Convert, Test, convert, inputs::named("in"), cugate::integers("bytes", {1024}),
            cugate::types<short>::named("out", {"half"}));

}  // namespace

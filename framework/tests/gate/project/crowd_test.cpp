// A sweep of POINTS cases, and with FAULT set, a suite that goes wrong outside its test.
#include <unistd.h>

#include <cugate/cugate.hpp>

#include "scripted.hpp"

bool ask_for_counters();  // in pretend_gpu.cpp

namespace {

using cugate::host::hot;

void go_wrong(const std::string& when) {
  const auto fault = setting("FAULT");
  EXPECT_NE(fault, when + " fails");
  if (fault == when + " crashes") std::abort();
  if (fault == when + " vanishes") _exit(0);
  if (fault == when + " skips") std::exit(77);
  if (fault == when + " hangs") pause();
  if (fault == when + " spoils the exit") std::atexit([] { _exit(3); });
}

class Faulty : public testing::Test {
 public:
  static void SetUpTestSuite() { go_wrong("set-up"); }
  static void TearDownTestSuite() { go_wrong("tear-down"); }

 private:
  void TestBody() override { EXPECT_NO_REGRESSION(hot(taking(100))); }
};

// GoogleTest runs it before the sweep, which is thus still waiting when it goes wrong.
const bool registered = !setting("FAULT").empty() && testing::RegisterTest("Faulty", "Test", nullptr, nullptr, __FILE__,
                                                                           __LINE__, [] { return new Faulty; });

// The TWINS cases have one value, so they cannot have a baseline each.
class Twins : public testing::TestWithParam<int> {};
TEST_P(Twins, Test) { EXPECT_NO_REGRESSION(hot(taking(100))); }
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Twins);
INSTANTIATE_TEST_SUITE_P(, Twins, testing::ValuesIn(std::vector<int>(std::stoul(setting("TWINS", "0")), 7)));

class Crowd : public testing::TestWithParam<int> {};

// SLOW lists the points that are slower, between spaces, or is "even".
TEST_P(Crowd, Point) {
  note_process();
  const auto slow = setting("SLOW");
  const bool is_slow =
      slow == "even" ? GetParam() % 2 == 0 : slow.find(' ' + std::to_string(GetParam()) + ' ') != std::string::npos;
  EXPECT_NO_REGRESSION(hot(taking((100 + GetParam()) * (is_slow ? 1.04 : 1))));
  if (!setting("COUNTERS").empty() && ask_for_counters())
    std::ofstream(setting("PROCESS_LOG"), std::ios::app) << GetParam() << '\n';
}

GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Crowd);
INSTANTIATE_TEST_SUITE_P(, Crowd, testing::Range(0, std::stoi(setting("POINTS", "0"))));

}  // namespace

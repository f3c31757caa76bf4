// A main() of the user's own. The variable MAIN makes it misbehave.
#include <cugate/cugate.hpp>
#include <iostream>

#include "../scripted.hpp"

namespace {

class environment : public testing::Environment {
  void SetUp() override {
    if (setting("MAIN") == "environment_skips") GTEST_SKIP() << "no licence";
    EXPECT_NE(setting("MAIN"), "environment_fails");
    ASSERT_NE(setting("MAIN"), "environment_aborts");
  }

  void TearDown() override { EXPECT_NE(setting("MAIN"), "teardown_fails"); }
};

}  // namespace

int main(int argc, char** argv) {
  const auto fault = setting("MAIN");
  if (fault == "crashes") std::abort();
  testing::InitGoogleTest(&argc, argv);
  if (fault == "needs_argument" && (argc != 2 || std::string(argv[1]) != "two words")) return 3;
  testing::AddGlobalTestEnvironment(new environment);
  if (fault == "forgets") return RUN_ALL_TESTS();
  const int status = cugate::run_all_tests(argc, argv);
  std::cout << "back in main\n";
  return fault == "drops_status" ? 0 : status;
}

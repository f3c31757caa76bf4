// It knows nothing of cugate, and even drops GoogleTest's status.
#include <gtest/gtest.h>

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const int status = RUN_ALL_TESTS();
  std::cout << "GoogleTest said " << status << '\n';
}

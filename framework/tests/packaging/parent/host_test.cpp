#include <cugate/cugate.hpp>
#include <iostream>
#include <nlohmann/json.hpp>

#include "../../gate/project/scripted.hpp"

TEST(Parse, Config) {
  const auto us = nlohmann::json::parse(setting("TIME_US", "100")).get<double>();
  EXPECT_NO_REGRESSION(cugate::host::hot(taking(us)));
}

int main(int argc, char** argv) {
  std::cout << "the parent's main, in C++" << __cplusplus / 100 % 100 << '\n';
  return cugate::run_all_tests(argc, argv);
}

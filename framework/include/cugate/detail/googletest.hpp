// Compiled once into each test executable, against the GoogleTest that it links.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <exception>
#include <iostream>

#include <cugate/detail/runner.hpp>

namespace cugate::detail {

inline test_info info_of(const ::testing::TestInfo& test) {
  const auto text = [](const char* value) {
    return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
  };
  return {test.test_suite_name(),   test.name(), text(test.type_param()),
          text(test.value_param()), test.file(), test.line(),
          test.should_run()};
}

inline std::vector<test_info> all_tests() {
  const auto& unit = *::testing::UnitTest::GetInstance();
  std::vector<test_info> tests;
  for (int i = 0; i < unit.total_test_suite_count(); ++i) {
    const auto& suite = *unit.GetTestSuite(i);
    for (int j = 0; j < suite.total_test_count(); ++j) tests.push_back(info_of(*suite.GetTestInfo(j)));
  }
  return tests;
}

class listener : public ::testing::EmptyTestEventListener {
 public:
  explicit listener(runner& gate) : gate_(gate) {}

  // The first moment at which the filter has been applied, and the last before a fixture can touch a missing GPU.
  void OnTestProgramStart(const ::testing::UnitTest& /*unit*/) override {
    if (const auto status = gate_.begin(all_tests())) std::exit(*status);
  }

  void OnTestStart(const ::testing::TestInfo& test) override { gate_.begin_test(info_of(test)); }

  // The fixture is destroyed by now, and the printer has not yet heard: end events go to the newest listener first.
  void OnTestEnd(const ::testing::TestInfo& test) override {
    test_ending ending;
    const auto& unit = *::testing::UnitTest::GetInstance();
    for (const auto* result :
         {&unit.ad_hoc_test_result(), &unit.current_test_suite()->ad_hoc_test_result(), test.result()}) {
      for (int i = 0; i < result->total_part_count(); ++i) {
        const auto& part = result->GetTestPartResult(i);
        if (part.failed() && !ending.failure) ending.failure = part.summary();
        if (part.skipped() && !ending.skip) ending.skip = part.message();
      }
    }
    for (const auto& found : gate_.end_test(ending)) {
      if (found.fails) {
        ADD_FAILURE_AT(found.file.c_str(), found.line) << found.message;
      } else {
        [&] { GTEST_SKIP() << found.message; }();
      }
    }
  }

 private:
  runner& gate_;
};

inline int run_with_googletest(const target_info& target, int argc, char** argv) try {
  ::testing::InitGoogleTest(&argc, argv);
  runner gate(target, {argv, argv + argc});
  if (gate.is_listing()) {
    gate.list(all_tests());
    return 0;
  }
  auto& listeners = ::testing::UnitTest::GetInstance()->listeners();
  auto* const heard = new listener(gate);
  listeners.Append(heard);
  const int status = RUN_ALL_TESTS();
  delete listeners.Release(heard);
  return gate.end(status);
} catch (const std::exception& failure) {
  std::cerr << "cugate: " << failure.what() << '\n';
  return 2;
}

}  // namespace cugate::detail

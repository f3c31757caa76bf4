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

inline std::vector<test_info> perf_tests_of(const target_info& target) {
  std::vector<test_info> tests;
  for (auto& test : all_tests()) {
    if (is_perf_test(target, test)) tests.push_back(std::move(test));
  }
  return tests;
}

inline int report(const std::exception& failure) {
  std::cerr << "cugate: " << failure.what() << '\n';
  return 2;
}

class listener : public ::testing::EmptyTestEventListener {
 public:
  explicit listener(runner& gate) : gate_(gate) {}

  // The first moment at which the filter has been applied, and the last before a fixture can touch a missing GPU.
  void OnTestProgramStart(const ::testing::UnitTest& /*unit*/) override { begin(all_tests()); }

  void begin(const std::vector<test_info>& tests) {
    if (const auto status = gate_.begin(tests)) std::exit(*status);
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

/// Lets the gate into an executable whose main() knows nothing of it. What the gate decides becomes the exit status.
class attachment : public ::testing::EmptyTestEventListener {
 public:
  explicit attachment(target_info target) : target_(std::move(target)) {}

  void list() const { runner(target_, own_command_line()).list(perf_tests_of(target_)); }

  void OnTestProgramStart(const ::testing::UnitTest& /*unit*/) override {
    or_exit([&] {
      if (!is_under_the_gate(target_, all_tests())) return;
      heard_.emplace(gate_.emplace(target_, own_command_line())).begin(perf_tests_of(target_));
    });
  }

  void OnTestStart(const ::testing::TestInfo& test) override {
    if (!is_perf_test(target_, info_of(test))) return;
    if (heard_) return or_exit([&] { heard_->OnTestStart(test); });
    GTEST_SKIP() << "cugate: this is a perf test, and nothing judges it here. Run ctest -L perf, or select only perf "
                 << "tests, as with --gtest_filter='" << target_.filter << "'";
  }

  void OnTestEnd(const ::testing::TestInfo& test) override {
    if (heard_ && is_perf_test(target_, info_of(test))) or_exit([&] { heard_->OnTestEnd(test); });
  }

  void OnTestProgramEnd(const ::testing::UnitTest& unit) override {
    if (gate_) or_exit([&] { gate_->end(unit.Passed() ? 0 : 1); });
  }

  template <class Action>
  static void or_exit(Action action) try {
    action();
  } catch (const std::exception& failure) {
    std::cout.flush();
    std::_Exit(report(failure));
  }

 private:
  target_info target_;
  std::optional<runner> gate_;
  std::optional<listener> heard_;
};

inline bool attach_if_discovered(const target_info& target) {
  if (target.filter.empty()) return false;
  static auto* const attached = new attachment(target);
  ::testing::UnitTest::GetInstance()->listeners().Append(attached);
  // No listener hears of --gtest_list_tests. At exit the tests are made, and GoogleTest is not yet destroyed.
  if (is_listing()) std::atexit([] { attachment::or_exit([] { attached->list(); }); });
  return true;
}

inline int run_with_googletest(const target_info& target, int argc, char** argv) try {
  ::testing::InitGoogleTest(&argc, argv);
  if (!target.filter.empty()) return RUN_ALL_TESTS();  // it is attached already
  const bool lists = is_listing();
  runner gate(target, {argv, argv + argc});
  if (lists) {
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
  return report(failure);
}

}  // namespace cugate::detail

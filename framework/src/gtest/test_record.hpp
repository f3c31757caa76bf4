#pragma once

#include <cugate/detail/runner.hpp>
#include <optional>
#include <string>
#include <vector>

#include "model/inventory.hpp"
#include "model/result.hpp"
#include "support/git.hpp"

namespace cugate::core {

/// What is known about one test apart from its measurements: where it is, how to run it again, and how it ended.
class test_record {
 public:
  /// `ctest_name` differs from GoogleTest's name where two targets have a test of that name.
  test_record(const detail::target_info& target, const detail::test_info& test, const revision& measured,
              const std::optional<std::string>& ctest_name);

  const test_case& test() const { return test_; }
  /// Stands for the test itself, with its error or the reason for its skip.
  const result& whole() const { return whole_; }

  /// The full path of a result's file.
  std::string path_of(const std::string& file) const { return (checkout_ / file).string(); }

  void note_ending(const detail::test_ending& ending);
  /// Keeps the first one.
  void note_error(const std::string& why);
  /// A skip that the test did not ask for, which fails a strict run.
  void note_absence(const std::string& why);

  /// Names the measurements after the test, and voids them if it has an error.
  void adopt(std::vector<result>& measurements) const;

 private:
  std::string located(const fs::path& file) const;

  fs::path build_;
  fs::path checkout_;
  test_case test_;
  result whole_;
};

}  // namespace cugate::core

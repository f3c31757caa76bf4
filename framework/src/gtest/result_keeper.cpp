#include "gtest/result_keeper.hpp"

#include <utility>

#include "comparison/judge.hpp"
#include "formats/result_file.hpp"
#include "support/text.hpp"
#include "workers/results_folder.hpp"

namespace cugate::core {
namespace {

constexpr const char* failure_marker = ".failed";

}  // namespace

void result_keeper::clear() const { fs::remove_all(results_ / path_part(target_)); }

bool result_keeper::holds_failure_of(const std::string& test) const {
  return fs::exists(test_case_folder(results_, target_, test) / failure_marker);
}

void result_keeper::start(result whole) {
  started_ = std::chrono::steady_clock::now();
  const auto test = whole.test_case;
  whole.error = unfinished_error;
  replace(test, {judge_against(std::move(whole), {}, {})});
}

void result_keeper::store(const std::string& test, std::vector<judged> items) {
  const auto now = std::chrono::steady_clock::now();
  const std::chrono::duration<double> cost = now - std::exchange(started_, now);
  stored_ = true;
  for (auto& item : items) {
    item.result.seconds = cost.count();
    failed_ |= item.verdict.fails;
    compared_ |= item.verdict.comparison.has_value();
  }
  replace(test, items);
}

void result_keeper::replace(const std::string& test, const std::vector<judged>& items) const {
  const auto folder = test_case_folder(results_, target_, test);
  fs::remove_all(folder);
  for (const auto& item : items) {
    if (item.verdict.fails) write_file(folder / failure_marker, "");
    write_result(results_, item);
  }
}

}  // namespace cugate::core

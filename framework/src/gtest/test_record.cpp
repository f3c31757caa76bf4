#include "gtest/test_record.hpp"

#include "api/mode.hpp"
#include "gtest/test_identity.hpp"
#include "support/text.hpp"
#include "workers/build_judge.hpp"
#include "workers/worker.hpp"

namespace cugate::core {
namespace {

std::string brief(const std::string& message) { return join(split(one_line(message.substr(0, 500)), ' '), " "); }

}  // namespace

test_record::test_record(const detail::target_info& target, const detail::test_info& test, const revision& measured,
                         const std::optional<std::string>& ctest_name)
    : build_(target.build),
      checkout_(checkout_of(target.source)),
      test_(identify(target.name, test)),
      whole_(result_for_test(test_)) {
  whole_.file = located(test.file);
  whole_.line = test.line;
  whole_.commit = measured.commit;
  whole_.dirty = measured.dirty;
  whole_.rerun = formatted("ctest --test-dir {}{} --output-on-failure{}", shell_word(display_path(target.build)),
                           config_option(target.config), only_test_option(ctest_name.value_or(test_.name)));
}

// From the top of the checkout, where annotations start, and which means the same on another machine.
std::string test_record::located(const fs::path& file) const {
  // A compiler cache can make __FILE__ relative to the build tree.
  return seen_from(checkout_, fs::exists(build_ / file) ? (build_ / file).lexically_normal() : file).string();
}

void test_record::note_ending(const detail::test_ending& ending) {
  if (ending.skip) whole_.skipped = ending.skip->empty() ? "the test skipped itself" : brief(*ending.skip);
  if (ending.failure) note_error("the test failed: " + brief(*ending.failure));
}

void test_record::note_error(const std::string& why) {
  if (whole_.error.empty()) whole_.error = why;
  if (!whole_.error.empty()) whole_.skipped.clear();
}

void test_record::note_absence(const std::string& why) {
  whole_.skipped = why;
  whole_.required = true;
}

void test_record::adopt(std::vector<result>& measurements) const {
  for (auto& series : measurements) {
    series.id = {test_.id.target, test_.id.test, test_.id.axes, series.id.label, series.id.series};
    series.name = measurement_name(test_.name, series.id);
    series.test_case = test_.name;
    series.file = located(series.file);
    series.commit = whole_.commit;
    series.dirty = whole_.dirty;
    series.rerun = whole_.rerun;
    series.error = whole_.error;
    if (tool_is_attached()) {
      series.skipped = "a profiler or sanitizer is attached, so times mean nothing";
      series.required = true;
    }
    if (!series.error.empty() || !series.skipped.empty()) series.runs.clear();
  }
}

}  // namespace cugate::core

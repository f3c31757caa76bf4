#include <algorithm>
#include <cstdlib>
#include <cugate/detail/runner.hpp>
#include <iostream>
#include <utility>

#include "api/mode.hpp"
#include "comparison/judge.hpp"
#include "formats/inventory_file.hpp"
#include "formats/result_file.hpp"
#include "gtest/gpu_services.hpp"
#include "gtest/gpu_slot.hpp"
#include "gtest/test_gate.hpp"
#include "gtest/test_identity.hpp"
#include "gtest/watchdog.hpp"
#include "presentation/message.hpp"
#include "support/text.hpp"
#include "support/variables.hpp"
#include "workers/results_folder.hpp"
#include "workers/worker.hpp"

namespace cugate::detail {
namespace {

namespace fs = std::filesystem;
using core::cat;
using core::mode;
using clock = std::chrono::steady_clock;

// In a test's results folder from its start until it ends without failing.
constexpr const char* failure_marker = ".failed";

std::vector<std::string> restartable(std::vector<std::string> program) {
  program.at(0) = fs::read_symlink("/proc/self/exe").string();
  return program;
}

std::string brief(const std::string& message) {
  return core::join(core::split(core::one_line(message.substr(0, 500)), ' '), " ");
}

}  // namespace

class runner::state {
 public:
  state(target_info target, std::vector<std::string> program)
      : target_(std::move(target)),
        output_(core::variable(core::output_variable).value_or("")),
        results_(is_worker() ? output_ : fs::path(target_.build) / "cugate-results"),
        gate_(target_, restartable(std::move(program)), results_) {
    // They are meant for this process, and not for one that a test starts.
    unsetenv(core::mode_variable);
    unsetenv(core::output_variable);
  }

  bool answer_listing(const std::vector<test_info>& tests) const {
    if (mode_ != mode::list && mode_ != mode::list_for_ctest) return false;
    core::inventory listed{fs::read_symlink("/proc/self/exe"),
                           target_.name,
                           target_.baselines,
                           results_,
                           target_.source,
                           target_.gpu != nullptr,
                           {}};
    for (const auto& test : tests) {
      if (!core::is_disabled(test)) listed.tests.push_back(core::identify(target_.name, test));
    }
    core::write_file(output_, mode_ == mode::list ? core::inventory_text(listed) : core::ctest_calls(listed));
    return true;
  }

  std::optional<int> begin(const std::vector<test_info>& tests) {
    begun_ = true;
    for (const auto& test : tests) {
      const auto known = core::identify(target_.name, test);
      ++uses_[known.id];
      if (test.selected) unheard_.emplace(known.name, test);
    }
    const auto in_ctest = mode_ == mode::ctest ? core::ctest_run_revision(results_) : std::nullopt;
    in_ctest_run_ = in_ctest.has_value();
    if (mode_ != mode::profile) revision_ = in_ctest ? *in_ctest : core::revision_at(target_.source);
    // Shards of one executable share the folder, and each clears its own tests.
    if (mode_ == mode::direct && !core::variable("GTEST_TOTAL_SHARDS"))
      fs::remove_all(results_ / core::path_part(target_.name));
    if (target_.gpu == nullptr || unheard_.empty()) return std::nullopt;

    core::use_assigned_gpu();
    if (const auto why = target_.gpu->unavailable()) {
      skip_unheard(*why);
      return end(0);
    }
    lock_ = core::lock_gpu(target_.gpu->uuid());
    return std::nullopt;
  }

  void begin_test(const test_info& test) {
    test_ = core::identify(target_.name, test);
    whole_ = whole_of(test);
    unheard_.erase(test_.name);
    started_ = clock::now();
    if (mode_ != mode::profile) {
      const auto folder = folder_of(test_.name);
      if (in_ctest_run_ && fs::exists(folder / failure_marker)) {
        std::cout << "cugate: " << test_.name
                  << " already failed in this CTest run, and a retry does not overrule that\n";
        std::exit(1);
      }
      fs::remove_all(folder);
      core::write_file(folder / failure_marker, "");
      auto unfinished = whole_;
      unfinished.error = "the test did not finish: it crashed, timed out or was killed";
      core::write_result(results_, core::judge_against(std::move(unfinished), {}, {}));
      watchdog_.emplace(test_.name, core::test_timeout());
    }
    core::open_registry();
    if (target_.gpu != nullptr) target_.gpu->begin_test(test_.name);
  }

  std::vector<finding> end_test(const test_ending& ending) {
    auto measured = core::close_registry();
    const auto cuda_error = target_.gpu != nullptr ? target_.gpu->end_test() : std::nullopt;
    watchdog_.reset();
    if (mode_ == mode::profile) {
      if (cuda_error) return {{true, whole_.file, whole_.line, *cuda_error}};
      return {};
    }

    if (ending.skip) whole_.skipped = ending.skip->empty() ? "the test skipped itself" : brief(*ending.skip);
    whole_.error = ending.failure ? "the test failed: " + brief(*ending.failure) : cuda_error.value_or("");
    if (whole_.error.empty() && !measured.results.empty()) {
      whole_.error = uses_[test_.id] > 1
                         ? "another case of this test has the same parameter, and would share its baseline"
                         : core::why_unstable(test_);
    }
    for (auto& series : measured.results) adopt(series);

    auto items =
        is_worker() ? evidence(std::move(measured.results)) : gate_.judge_test(test_, std::move(measured), whole_);
    store(test_.name, items);
    if (is_worker()) return {};
    const auto findings = report(items, ending);
    all_skipped_ &= ending.skip || !findings.empty();
    return findings;
  }

  int end(int status) {
    if (!begun_) return status;  // --gtest_list_tests or --help
    skip_unheard("the test did not run, as when a global Environment skips or fails");
    if (is_worker() || mode_ == mode::profile) return status;

    if (mode_ == mode::direct && gate_.rules().strict && !compared_) {
      std::cout << "cugate: nothing was compared, and a strict run does not pass without evidence\n";
      failed_ = true;
    }
    if (mode_ == mode::ctest && tests_ended_ == 0) {
      std::cout << "cugate: the test that CTest asked for is not in this executable\n";
      failed_ = true;
    }
    if (status != 0 || failed_) return 1;
    return mode_ == mode::ctest && all_skipped_ ? core::skip_exit_status : 0;
  }

 private:
  bool is_worker() const { return mode_ == mode::measure || mode_ == mode::diagnose; }
  fs::path folder_of(const std::string& test) const { return core::test_case_folder(results_, target_.name, test); }

  core::result whole_of(const test_info& test) const {
    auto whole = core::result_for_test(core::identify(target_.name, test));
    whole.file = test.file;
    whole.line = test.line;
    whole.commit = revision_.commit;
    whole.dirty = revision_.dirty;
    whole.rerun = cat("ctest --test-dir ", core::shell_word(core::display_path(target_.build)),
                      target_.config.empty() ? "" : " -C ", target_.config, " --output-on-failure -R ",
                      core::shell_word(cat('^', core::regex_literal(whole.name), '$')));
    return whole;
  }

  void adopt(core::result& series) const {
    series.id = {target_.name, test_.id.test, test_.id.axes, series.id.label, series.id.series};
    series.name = core::measurement_name(test_.name, series.id);
    series.test_case = test_.name;
    series.commit = whole_.commit;
    series.dirty = whole_.dirty;
    series.rerun = whole_.rerun;
    series.error = whole_.error;
    if (core::tool_is_attached()) {
      series.skipped = "a profiler or sanitizer is attached, so times mean nothing";
      series.required = true;
    }
    if (!series.error.empty() || !series.skipped.empty()) series.runs.clear();
  }

  // A worker leaves judging to its parent. A test that measures nothing still answers, so that it is not taken for
  // lost.
  std::vector<core::judged> evidence(std::vector<core::result> results) {
    if (mode_ == mode::measure) gate_.check_load(results);
    if (results.empty()) {
      results.push_back(whole_);
      if (whole_.skipped.empty()) results.back().skipped = cat(test_.name, " has no cugate assertion");
    }
    std::vector<core::judged> items;
    items.reserve(results.size());
    for (auto& series : results) items.push_back(core::judge_against(std::move(series), {}, {}));
    return items;
  }

  void store(const std::string& test, std::vector<core::judged>& items) {
    ++tests_ended_;
    const auto fails = [](const core::judged& item) { return item.verdict.fails; };
    const bool failed = std::any_of(items.begin(), items.end(), fails);
    failed_ |= failed;
    fs::remove_all(folder_of(test));
    if (failed) core::write_file(folder_of(test) / failure_marker, "");
    for (auto& item : items) {
      item.result.seconds = std::chrono::duration<double>(clock::now() - started_).count();
      compared_ |= item.verdict.comparison.has_value();
      core::write_result(results_, item);
    }
  }

  static std::vector<finding> report(const std::vector<core::judged>& items, const test_ending& ending) {
    std::vector<finding> findings;
    for (const auto& item : items) {
      const auto kind = item.verdict.kind;
      const bool told = (ending.failure && kind == core::outcome::error) ||
                        (ending.skip && kind == core::outcome::skipped && !item.verdict.fails);
      const bool unproven = item.verdict.gating && kind != core::outcome::pass && kind != core::outcome::improved;
      if (told) continue;
      if (item.verdict.fails || unproven) {
        findings.push_back({item.verdict.fails, item.result.file, item.result.line, core::verdict_message(item)});
      } else {
        std::cout << (core::needs_attention(item) ? core::verdict_message(item) : core::verdict_line(item)) << '\n';
      }
    }
    std::cout.flush();
    return findings;
  }

  void skip_unheard(const std::string& why) {
    for (const auto& [name, test] : std::exchange(unheard_, {})) {
      auto whole = whole_of(test);
      whole.skipped = why;
      whole.required = true;
      std::vector items = {core::judge_against(std::move(whole), {}, gate_.rules())};
      std::cout << name << (items.front().verdict.fails ? " fails a strict run: " : " is skipped: ") << why << '\n';
      started_ = clock::now();
      if (mode_ != mode::profile) store(name, items);
    }
  }

  target_info target_;
  mode mode_ = core::current_mode();
  fs::path output_;
  fs::path results_;
  core::test_gate gate_;
  core::revision revision_;
  std::unique_ptr<core::file_lock> lock_;
  std::map<core::identity, int> uses_;
  std::map<std::string, test_info> unheard_;  // selected, and not yet started
  std::size_t tests_ended_ = 0;
  bool begun_ = false;
  bool in_ctest_run_ = false;
  bool compared_ = false;
  bool failed_ = false;
  bool all_skipped_ = true;

  core::test_case test_;
  core::result whole_;
  clock::time_point started_;
  std::optional<core::watchdog> watchdog_;
};

runner::runner(target_info target, std::vector<std::string> program)
    : state_(std::make_unique<state>(std::move(target), std::move(program))) {}

runner::~runner() = default;

bool runner::answer_listing(const std::vector<test_info>& tests) { return state_->answer_listing(tests); }
std::optional<int> runner::begin(const std::vector<test_info>& tests) { return state_->begin(tests); }
void runner::begin_test(const test_info& test) { state_->begin_test(test); }
std::vector<finding> runner::end_test(const test_ending& ending) { return state_->end_test(ending); }
int runner::end(int status) { return state_->end(status); }

}  // namespace cugate::detail

#include <cstdlib>
#include <cugate/detail/runner.hpp>
#include <iostream>
#include <utility>

#include "api/mode.hpp"
#include "comparison/judge.hpp"
#include "formats/inventory_file.hpp"
#include "gtest/exit_guard.hpp"
#include "gtest/findings.hpp"
#include "gtest/gpu_services.hpp"
#include "gtest/gpu_slot.hpp"
#include "gtest/listing.hpp"
#include "gtest/result_keeper.hpp"
#include "gtest/test_gate.hpp"
#include "gtest/test_identity.hpp"
#include "gtest/test_record.hpp"
#include "gtest/watchdog.hpp"
#include "support/variables.hpp"
#include "workers/results_folder.hpp"
#include "workers/worker.hpp"

namespace cugate::detail {
namespace {

using core::mode;

constexpr const char* ctest_name_variable = "CUGATE_INTERNAL_TEST";

std::vector<std::string> restartable(std::vector<std::string> program) {
  program.at(0) = core::own_executable();
  return program;
}

}  // namespace

class runner::state {
 public:
  state(target_info target, std::vector<std::string> program)
      : target_(std::move(target)),
        gate_(target_, restartable(std::move(program))),
        keeper_(is_worker() ? output_ : core::results_in(target_.build), target_.name) {
    // They are meant for this process, and not for one that a test starts.
    for (const char* name : {core::mode_variable, core::output_variable, ctest_name_variable}) unsetenv(name);
  }

  bool answer_listing(const std::vector<test_info>& tests) const {
    if (mode_ != mode::list && mode_ != mode::list_for_ctest) return false;
    const auto listed = core::own_inventory(target_, tests);
    core::write_file(output_, mode_ == mode::list ? core::inventory_text(listed) : core::ctest_calls(listed));
    return true;
  }

  std::optional<int> begin(const std::vector<test_info>& tests) {
    begun_ = true;
    core::owe_exit_status(1);
    timeout_ = core::test_timeout();
    for (const auto& test : tests) {
      const auto known = core::identify(target_.name, test);
      ++uses_[known.id];
      if (test.selected) unheard_.emplace(known.name, test);
    }
    const auto in_ctest =
        mode_ == mode::ctest ? core::ctest_run_revision(core::results_in(target_.build)) : std::nullopt;
    in_ctest_run_ = in_ctest.has_value();
    if (mode_ != mode::profile) revision_ = in_ctest ? *in_ctest : core::revision_at(target_.source);
    // Shards of one executable share the folder, and each clears its own tests.
    if (mode_ == mode::direct && !core::variable("GTEST_TOTAL_SHARDS")) keeper_.clear();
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
    const auto& name = record_.emplace(target_, test, revision_, ctest_name_).test().name;
    unheard_.erase(name);
    if (mode_ != mode::profile) {
      if (in_ctest_run_ && keeper_.holds_failure_of(name)) {
        std::cout << "cugate: " << name << " already failed in this CTest run, and a retry does not overrule that\n";
        std::exit(1);
      }
      keeper_.start(record_->whole());
      watchdog_.emplace(name, timeout_);
    }
    core::open_registry();
    if (target_.gpu != nullptr) target_.gpu->begin_test(name);
  }

  std::vector<finding> end_test(const test_ending& ending) {
    auto measured = core::close_registry();
    const auto cuda_error = target_.gpu != nullptr ? target_.gpu->end_test() : std::nullopt;
    watchdog_.reset();
    auto& record = record_.value();
    if (mode_ == mode::profile) {
      if (cuda_error) return {{true, record.path_of(record.whole().file), record.whole().line, *cuda_error}};
      return {};
    }

    record.note_ending(ending);
    if (cuda_error) record.note_error(*cuda_error);
    if (!measured.results.empty()) record.note_error(why_no_baseline_fits(record.test()));
    record.adopt(measured.results);
    if (is_worker()) {
      if (mode_ == mode::measure) gate_.check_load(measured.results);
      keeper_.store(record.test().name, core::unjudged(std::move(measured.results), record.whole()));
      return {};
    }
    const auto items = gate_.judge_test(record.test(), std::move(measured), record.whole());
    keeper_.store(record.test().name, items);
    auto findings = core::report_verdicts(items, ending);
    for (auto& found : findings) found.file = record.path_of(found.file);
    all_skipped_ &= ending.skip || !findings.empty();
    return findings;
  }

  int end(int status) {
    if (!begun_ && mode_ != mode::ctest) return status;  // --gtest_list_tests or --help
    skip_unheard("the test did not run, as when a global Environment skips or fails");
    if (status != 0) note_failure_after_tests();
    const int settled = is_worker() || mode_ == mode::profile ? status : exit_status(status);
    core::owe_exit_status(settled);
    return settled;
  }

 private:
  bool is_worker() const { return mode_ == mode::measure || mode_ == mode::diagnose; }

  std::string why_no_baseline_fits(const core::test_case& test) const {
    return uses_.at(test.id) > 1 ? "another case of this test has the same parameter, and would share its baseline"
                                 : core::why_unstable(test);
  }

  void skip_unheard(const std::string& why) {
    for (const auto& [name, test] : std::exchange(unheard_, {})) {
      core::test_record record(target_, test, revision_, ctest_name_);
      record.note_absence(why);
      const auto item = core::judge_against(record.whole(), {}, gate_.rules());
      std::cout << name << (item.verdict.fails ? " fails a strict run: " : " is skipped: ") << why << '\n';
      if (mode_ != mode::profile) keeper_.store(name, {item});
    }
  }

  // No listener hears of it in time, and the results must not say that all went well.
  void note_failure_after_tests() {
    if (!record_ || keeper_.any_failed() || mode_ == mode::profile) return;
    record_->note_error("its executable failed after the test, as in TearDownTestSuite or a global Environment");
    keeper_.store(record_->test().name, {core::judge_against(record_->whole(), {}, {})});
  }

  int exit_status(int of_googletest) const {
    if (mode_ == mode::direct && gate_.rules().strict && !keeper_.any_compared()) {
      std::cout << "cugate: nothing was compared, and a strict run does not pass without evidence\n";
      return 1;
    }
    if (of_googletest != 0 || keeper_.any_failed()) return 1;
    if (mode_ != mode::ctest) return 0;
    if (!keeper_.any_stored()) {
      std::cout << "cugate: the executable did not run the test that CTest asked for\n";
      return 1;
    }
    return all_skipped_ ? core::skip_exit_status : 0;
  }

  target_info target_;
  mode mode_ = core::current_mode();
  core::fs::path output_ = core::variable(core::output_variable).value_or("");
  std::optional<std::string> ctest_name_ = core::variable(ctest_name_variable);
  core::test_gate gate_;
  core::result_keeper keeper_;
  core::revision revision_;
  std::chrono::seconds timeout_{};
  std::unique_ptr<core::file_lock> lock_;
  std::map<core::identity, int> uses_;
  std::map<std::string, test_info> unheard_;  // selected, and not yet started
  bool begun_ = false;
  bool in_ctest_run_ = false;
  bool all_skipped_ = true;

  std::optional<core::test_record> record_;  // of the latest test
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

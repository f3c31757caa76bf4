// The life of a test executable's process: how it starts, which role it plays, and with which status it ends.
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cugate/detail/runner.hpp>

#include "front/api/registry.hpp"
#include "front/googletest/arguments.hpp"
#include "front/googletest/case_identity.hpp"
#include "front/googletest/direct_role.hpp"
#include "front/googletest/process_guards.hpp"
#include "io/formats/googletest.hpp"
#include "io/formats/manifest.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace cugate::detail {
namespace {

// Only a worker has one. It is never destroyed, since a list may be made at exit.
const core::worker_channel* open_channel() {
  const char* folder = std::getenv(core::channel_variable);
  if (folder == nullptr) return nullptr;
  const auto* opened = new core::worker_channel(folder);
  unsetenv(core::channel_variable);  // it is meant for this process, and not for one that a test starts
  core::orders_of_this_process() = opened->request().orders();
  return opened;
}

const core::worker_channel* channel() {
  static const auto* const only = open_channel();
  return only;
}

std::optional<std::string> error_outside(const std::optional<std::string>& failure, const char* where) {
  return failure ? std::optional(core::formatted("{} failed: {}", where, core::brief(*failure))) : std::nullopt;
}

core::build_location location_of(const target_info& target) {
  const auto build_from_executable =
      core::fs::path(target.build).lexically_relative(core::fs::path(target.executable).parent_path());
  const auto around = core::own_executable().parent_path() / build_from_executable;
  // An executable that was copied out of its tree still belongs to it.
  const bool is_in_a_tree = !target.executable.empty() && core::fs::exists(core::private_folder(around));
  return {target.build, target.source, is_in_a_tree ? around : core::fs::path(target.build)};
}

std::unique_ptr<core::role> role_for(core::session& session, const target_info& target, const program_info& program,
                                     std::vector<test_info> tests) {
  if (is_worker()) {
    // GoogleTest's filter may have matched a sibling too.
    for (auto& test : tests) test.selected &= channel()->request().cases.count(core::full_name(test)) != 0;
    session.select(core::chosen_among(target.name, tests));
    return core::worker_role(session, *channel());
  }
  if (session.given.purpose != core::purpose::profile)
    return core::direct_role(session, target, program, std::move(tests));
  session.select(core::chosen_among(target.name, core::with_axes_selected(std::move(tests))));
  return core::profile_role(session);
}

}  // namespace

void start_up() noexcept try {
  if (channel() == nullptr) core::use_axis_flags({"--axis"});
  // A threadsafe death test runs its test again in a new process, in which no listener is told of anything.
  const auto words = core::command_line_of(getpid());
  const auto is_death_test = [](auto& word) { return core::starts_with(word, "--gtest_internal_run_death_test"); };
  if (std::any_of(words.begin(), words.end(), is_death_test)) core::open_registry();
} catch (const std::exception& failure) {
  std::fprintf(stderr, "cugate: %s\n", failure.what());
  std::_Exit(2);
}

bool is_worker() { return channel() != nullptr; }
bool is_listing() { return is_worker() && channel()->request().purpose == core::purpose::list; }

void list_tests(const std::vector<test_info>& tests) {
  std::vector<core::test_case> cases;
  for (const auto& test : tests) {
    if (!core::is_disabled(test)) cases.push_back(core::identify("listed", test));
  }
  channel()->list(cases);
}

struct runner::state {
  core::session tests;
  target_info target;
  program_info program;
  std::unique_ptr<core::role> role{};  // from begin() on
};

runner::runner(target_info target, const program_info& program) {
  channel();  // before the settings, which it changes
  core::refuse_misspelt_flags(program.words);
  state_.reset(new state{{target.gpu, location_of(target), core::process_settings()}, std::move(target), program});
}

runner::~runner() = default;

std::optional<int> runner::begin(const std::vector<test_info>& tests) {
  state_->role = role_for(state_->tests, state_->target, state_->program, tests);
  // A worker's supervisor sees how it ends. Run by hand, we have only our status to say it with.
  if (!is_worker()) {
    core::guard_exit_status([this, alive = std::weak_ptr(state_)](int status) {
      // That is the usual way to skip, and between tests it is taken as one.
      if (status == core::skip_exit_status && !alive.expired() && !state_->tests.running()) return end(0, std::nullopt);
      return status == 0 || status == core::skip_exit_status ? 1 : status;
    });
  }
  const auto status = state_->role->begin();
  return status ? std::optional(settle(*status)) : std::nullopt;
}

void runner::begin_suite(const std::string& name) { state_->role->begin_suite(name); }

bool runner::begin_test(const test_info& test) {
  const auto name = core::full_name(test);
  if (state_->tests.is_selected(name)) state_->role->begin_test(name);
  return state_->tests.is_selected(name);
}

std::vector<test_message> runner::end_test(const test_ending& ending) {
  return state_->tests.running() ? state_->role->end_test(ending) : std::vector<test_message>{};
}

void runner::end_suite(const std::string& name, const std::optional<std::string>& failure) {
  state_->role->end_suite(name, error_outside(failure, "its suite's set-up or tear-down"));
}

int runner::end(int status, const std::optional<std::string>& failure) {
  if (!state_->role) return status;  // --gtest_list_tests or --help
  return settle(state_->role->end(status, error_outside(failure, "a global Environment")));
}

int runner::settle(int status) {
  if (is_worker()) return status;
  core::stop_watchdog();  // what main() does next is its own affair
  core::guard_exit_status(
      [status](int asked) { return asked == 0 || (status != 0 && asked == core::skip_exit_status) ? status : asked; });
  return status;
}

}  // namespace cugate::detail

#include "front/roles/session.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "drive/supervisor/gpu_access.hpp"
#include "front/api/registry.hpp"
#include "measure/backend/gpu_services.hpp"
#include "support/git.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

bool ran_on_gpu(const result& one) { return one.is_on_gpu() && !one.runs().empty(); }

}  // namespace

std::string brief(const std::string& message) { return join(split(one_line(message.substr(0, 500)), ' '), " "); }

void session::select(std::vector<chosen_test> tests) {
  for (auto& chosen : tests) {
    const auto name = chosen.test.name;
    waiting_.insert(name);
    selected_[name] = std::move(chosen);
  }
}

case_result session::blank_of(const std::string& name) const {
  const auto& chosen = selected_.at(name);
  case_result blank{chosen.test};
  blank.source = {located(chosen.source.file), chosen.source.line};
  return blank;
}

std::optional<std::string> session::why_no_gpu() const {
  if (gpu == nullptr || waiting_.empty()) return std::nullopt;
  // A test of the project's own may start us under a resource spec. CUDA reads the variable at its first call.
  if (const auto id = assigned_gpu(given)) setenv("CUDA_VISIBLE_DEVICES", only_visible(*id, given).c_str(), 1);
  return gpu->unavailable();
}

std::string session::take_gpu() {
  if (gpu == nullptr || waiting_.empty()) return "";
  if (given.is_diagnosing() && !given.tool_is_attached) gpu->watch_machine_code();
  const auto card = gpu->uuid();
  gpu_lock_ = wait_for_gpu(card, given);
  setenv(lock_variable, card.c_str(), 1);  // for each process that we or a test start
  return gpu_ = given.device_class(gpu->model());
}

void session::start(const std::string& name) {
  waiting_.erase(name);
  running_ = name;
  started_ = std::chrono::steady_clock::now();
  open_registry();
  if (gpu != nullptr) gpu->begin_test(name);
}

case_result session::finish(const detail::test_ending& ending) {
  auto ended = blank_of(running_.value());
  auto [measurements, wants_counters] = close_registry();
  ended.measurements = std::move(measurements);
  ended.wants_counters = wants_counters;
  ended.gpu = gpu_;
  name_measurements(ended);

  const auto cuda_error = gpu != nullptr ? gpu->end_test() : std::nullopt;
  is_spoiled_ |= cuda_error || ending.spoils_process;
  if (ending.skip)
    ended.skip = skipped{ending.skip->empty() ? "the test skipped itself" : brief(*ending.skip), ending.lacks_gpu};
  if (ending.failure) ended.fail({"the test failed: " + brief(*ending.failure)});
  if (cuda_error) ended.fail({*cuda_error});
  if (const auto& why = selected_.at(ended.test.name).unfit; why && !ended.measurements.empty()) ended.fail({*why});

  auto& taken = ended.measurements;
  if (given.times_are_the_purpose() && gpu != nullptr && std::any_of(taken.begin(), taken.end(), ran_on_gpu) &&
      gpu->is_busy()) {
    for (auto& one : taken) {
      if (ran_on_gpu(one)) one.runs_to_change().front().busy = true;
    }
  }
  running_.reset();
  ended.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - started_).count();
  return ended;
}

void session::name_measurements(case_result& ended) const {
  const auto& test = ended.test;
  for (auto& one : ended.measurements) {
    one.id = {test.id.target, test.id.test, test.id.axes, one.id.label, one.id.series};
    one.name = measurement_name(test.name, one.id);
    one.test_case = test.name;
    one.file = located(one.file);
    if (one.profile) {
      one.program = selected_.at(test.name).alone;
      locate_sources(*one.profile, [this](const std::string& file) { return located(file); });
    }
    if (given.tool_is_attached) one.state = skipped{under_a_profiler, true};
  }
}

std::vector<case_result> session::take_waiting() {
  std::vector<case_result> blanks;
  for (const auto& name : std::exchange(waiting_, {})) blanks.push_back(blank_of(name));
  return blanks;
}

std::string session::path_of(const std::string& file) const { return (checkout_of(tree.source()) / file).string(); }

// From the top of the checkout, where annotations start, and which means the same on another machine.
std::string session::located(const fs::path& file) const {
  if (file.empty()) return "";
  // A compiler cache can make __FILE__ relative to the build tree.
  const auto path = tree.build() / tree.of(file);
  return seen_from(checkout_of(tree.source()), fs::exists(path) ? path.lexically_normal() : file).string();
}

}  // namespace cugate::core

// A pytest command, as a worker. Its other end is python/cugate/_worker.py. The command is never changed, so it may be
// any that starts pytest.
#include "drive/sources/pytest.hpp"

#include <mutex>

#include "drive/sources/worker.hpp"
#include "io/formats/baseline_store.hpp"
#include "io/formats/protocol.hpp"
#include "support/fork_server.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

class pytest final : public source {
 public:
  explicit pytest(target declared) : declared_(std::move(declared)) {
    if (!declared_.axes.empty()) throw input_error("pytest's parameters take no --axis");
  }

  void start_ahead(const variable_changes& variables) { idle_.push_back(new_server(variables)); }

  listing list(process_starter& start) override {
    supervisor_channel channel(start.folder(), {purpose::list, {}, {}});
    const auto ended = in_a_copy([&](command call) {
      call.variables[channel_variable] = start.folder().string();
      return start.run(std::move(call));
    });
    auto report = channel.report(declared_.command.front());
    if (report.listed && ended.succeeded()) return {std::move(*report.listed)};
    if (report.error) throw program_failed({*report.error});
    auto fault = start.fault_of(ended, declared_.command.front() + " did not list its tests: it");
    if (report.reached == worker_report::stage::silent && ended.err.empty() && ended.exit_status)
      fault.why += "; it must start pytest, in an environment that has the package cugate";
    throw program_failed(fault);
  }

  attempt run(const request& asked, process_starter& start) const override {
    auto seen = in_a_copy([&](command call) { return run_worker(std::move(call), asked, {}, start); });
    // A suite has tests of both kinds, and those for a GPU usually skip themselves where there is none.
    for (const auto& test : asked.cases) {
      const auto found = seen.finished.find(test.name);
      if (found != seen.finished.end() && found->second.skip && found->second.gpu.empty())
        found->second.skip->required |= on_gpu().count(test.id) != 0;
    }
    return seen;
  }

 private:
  std::unique_ptr<fork_server> new_server(variable_changes variables) const {
    variables.insert(declared_.variables.begin(), declared_.variables.end());
    command program{declared_.command, std::move(variables)};
    program.folder = declared_.folder;
    return std::make_unique<fork_server>(std::move(program));
  }

  template <class Run>
  std::invoke_result_t<Run, command> in_a_copy(Run run) const {
    std::unique_ptr<fork_server> server;
    for (const std::lock_guard lock(guard_); !idle_.empty() && !server; idle_.pop_back()) {
      if (idle_.back()->is_ready()) server = std::move(idle_.back());
    }
    if (!server) server = new_server({});
    command call{declared_.command, {}};
    call.server = server.get();
    auto done = run(std::move(call));
    const std::lock_guard lock(guard_);
    idle_.push_back(std::move(server));
    return done;
  }

  // The cases that have a baseline on some GPU.
  const std::set<identity>& on_gpu() const {
    const std::lock_guard lock(guard_);
    if (on_gpu_) return *on_gpu_;
    on_gpu_.emplace();
    if (declared_.baselines.empty()) return *on_gpu_;
    baseline_store store(declared_.baselines);
    for (const auto* suite : store.all()) {
      for (const auto& [id, entry] : suite->entries) {
        if (entry.is_on_gpu()) on_gpu_->insert(id.test_case());
      }
    }
    return *on_gpu_;
  }

  target declared_;
  mutable std::mutex guard_;
  mutable std::vector<std::unique_ptr<fork_server>> idle_;
  mutable std::optional<std::set<identity>> on_gpu_;
};

}  // namespace

std::shared_ptr<source> pytest_source(const target& declared) { return std::make_shared<pytest>(declared); }

std::shared_ptr<source> started_pytest_source(const target& declared, const variable_changes& variables) {
  auto made = std::make_shared<pytest>(declared);
  made->start_ahead(variables);
  return made;
}

}  // namespace cugate::core

// The library that CUDA_INJECTION64_PATH loads into another harness's program. The driver starts it from within cuInit,
// so it must not call CUDA. It only writes down what happens; core/explanation/benchmark_calls.hpp makes sense of that.
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <utility>

#include "io/binaries/cubin.hpp"
#include "io/formats/trace_file.hpp"
#include "measure/cuda/profiling/activity_record.hpp"
#include "measure/cuda/profiling/attachment.hpp"
#include "measure/cuda/profiling/collectors.hpp"
#include "measure/cuda/profiling/driver_calls.hpp"
#include "measure/cuda/profiling/host_log.hpp"
#include "measure/cuda/profiling/launch_log.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

constexpr std::size_t most_bytes = std::size_t{128} << 20;

// Never destroyed, since the driver is called until the process is gone.
struct collector_state {
  std::FILE* file = nullptr;
  fs::path folder;
  pid_t owner = getpid();
  std::atomic<std::size_t> bytes = 0;
  std::atomic<bool> has_ended = false;
  // For the listener alone, whose calls come one at a time.
  std::map<CUevent, std::int64_t> recorded_at;
  std::map<std::string, CUfunction> last_launched;
  std::map<std::pair<std::string, CUfunction>, std::string> code_lines;
  std::map<const cubin*, std::string> saved;
  launch_reader launches;
  trace_writer writer;
  std::optional<host_log> host;  // from the first launch on, whose thread is taken for the body's
};
collector_state* state = nullptr;

// CUPTI's own thread writes too, and one call of stdio is atomic.
void write_line(const std::string& line) {
  const auto before = state->bytes.fetch_add(line.size());
  if (before > most_bytes) return;
  const bool fits = before + line.size() <= most_bytes;
  std::fputs(fits ? line.c_str() : fault_line("the program does too much to be traced; shorten its run").c_str(),
             state->file);
}

// No exception may reach the driver, and none is a reason to end the program.
template <class Action>
void reporting_faults(Action action) noexcept {
  try {
    action();
  } catch (const std::exception& failure) {
    write_line(fault_line(failure.what()));
    std::fflush(state->file);
  }
}

void CUPTIAPI take_buffer(CUcontext context, std::uint32_t stream, std::uint8_t* buffer, std::size_t /*bytes*/,
                          std::size_t used) {
  reporting_faults([&] {
    for (const auto& record : take_activities(buffer, used)) write_line(activity_line(record));
    if (const auto dropped = take_dropped_count(context, stream)) write_line(fault_line(dropped_text(dropped)));
  });
}

void flush(std::uint32_t how) {
  if (state->has_ended || state->owner != getpid()) return;
  reporting_faults([how] { CUGATE_CUPTI_CALL(cuptiActivityFlushAll, how); });
  std::fflush(state->file);
}

void note(const CUpti_CallbackData& call) {
  const std::int64_t step = call.correlationId;
  auto& recorded_at = state->recorded_at;
  record_page_faults();
  if (auto* const event = recorded_by(call)) recorded_at[event] = step;
  if (const auto [start, stop] = timed_by(call); recorded_at.count(start) != 0 && recorded_at.count(stop) != 0) {
    write_line(timed_line(recorded_at.at(start), recorded_at.at(stop)));
    flush(0);  // that work has ended, and is safe from here on however the process leaves
  }
  if (const auto given = state->launches.launch_in(call))
    write_line(state->writer.lines_of(step, *given, pointer_kind_of));
  // Several functions can have one symbol, and the one that ran last counts, as after autotuning.
  auto* const function = launched_by(call);
  if (function == nullptr || std::exchange(state->last_launched[call.symbolName], function) == function) return;
  auto& line = state->code_lines[{call.symbolName, function}];
  if (const auto* module = line.empty() ? module_of(call.symbolName) : nullptr) {
    const auto [file, is_new] =
        state->saved.try_emplace(module, formatted("{}-{}.cubin", getpid(), state->saved.size()));
    if (is_new) std::ofstream(state->folder / file->second, std::ios::binary) << module->bytes();
    line = code_line(call.symbolName, code_hash(call.symbolName), file->second);
  }
  if (!line.empty()) write_line(line);
}

void begin_call(const CUpti_CallbackData& call) {
  // A context takes with it the records that were not yet handed over. nvbench resets the device before it exits.
  if (ends_a_context(call)) flush(0);
  const auto name = name_of(call);
  const bool queues_work = contains(name, "Launch") || starts_with(name, "cuMemcpy") || starts_with(name, "cuMemset") ||
                           recorded_by(call) != nullptr;
  if (!state->host && queues_work) state->host.emplace().sample(true);
  if (!state->host || state->has_ended) return;
  state->host->begin(call, true);
  write_line(state->writer.lines_of(state->host->take()));  // within this call, so that it is not taken for host code
}

void end_call(const CUpti_CallbackData& call, bool succeeded) {
  if (succeeded) note(call);
  if (state->host) state->host->end(call, succeeded);
}

void attach() {
  watch_machine_code();
  [[maybe_unused]] static const auto* const for_good =
      new driver_listener([](const CUpti_CallbackData& call) { reporting_faults([&call] { end_call(call, true); }); },
                          [](const CUpti_CallbackData& call) { reporting_faults([&call] { begin_call(call); }); },
                          [](const CUpti_CallbackData& call) { reporting_faults([&call] { end_call(call, false); }); });
  CUGATE_CUPTI_CALL(cuptiActivityRegisterCallbacks, lend_activity_buffer, take_buffer);
  for (const auto kind : activity_kinds) CUGATE_CUPTI_CALL(cuptiActivityEnable, kind);
  // After CUPTI has registered its own handler, so that this one runs first.
  std::atexit([] {
    flush(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    state->has_ended = true;
  });
}

}  // namespace
}  // namespace cugate::core

extern "C" [[gnu::visibility("default")]] int InitializeInjection() {
  using namespace cugate::core;
  const char* folder = std::getenv(trace_variable);
  if (folder == nullptr || state != nullptr) return 1;
  const auto path = formatted("{}/{}.trace", folder, getpid());
  auto* const file = std::fopen(path.c_str(), "we");
  if (file == nullptr) {
    std::perror(("cugate's collector cannot write " + path).c_str());
    return 1;
  }
  state = new collector_state;
  state->file = file;
  state->folder = folder;
  reporting_faults(attach);
  return 1;
}

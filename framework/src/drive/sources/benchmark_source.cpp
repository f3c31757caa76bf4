#include "drive/sources/benchmark_source.hpp"

#include <algorithm>
#include <fstream>
#include <random>

#include "drive/sources/collector_trace.hpp"
#include "drive/sources/debug_info.hpp"
#include "drive/supervisor/gpu_load.hpp"
#include "support/cpu.hpp"
#include "support/git.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

// Counts a mark in a file that grows, and reads only what is new.
class mark_counter {
 public:
  mark_counter(fs::path path, std::string mark) : path_(std::move(path)), mark_(std::move(mark)) {}

  std::size_t operator()() {
    std::ifstream in(path_, std::ios::binary);
    in.seekg(seen_up_to_);
    for (std::string line; std::getline(in, line) && !in.eof();) {
      seen_up_to_ += static_cast<std::streamoff>(line.size()) + 1;
      count_ += contains(line, mark_) ? 1 : 0;
    }
    return count_;
  }

 private:
  fs::path path_;
  std::string mark_;
  std::streamoff seen_up_to_ = 0;
  std::size_t count_ = 0;
};

process_result run_planned(const planned_call& planned, std::size_t cases, process_starter& start) {
  if (planned.mark.empty()) return start.run(planned.call);
  mark_counter marks(planned.progress_file.empty() ? start.output() : planned.progress_file, planned.mark);
  return start.run(planned.call, [&] {
    const auto steps = std::min(marks(), planned.most_marks);
    return progress_mark{steps, std::min(steps / planned.marks_for_a_case, cases)};
  });
}

// Google Benchmark's host clock may be timing the GPU's work. With the others, it says that there is none.
void place(result& one, const gpu_identity* gpu, const settings& given) {
  static const auto machine = machine_id();
  auto& taken = one.setup;
  const bool on_gpu = gpu != nullptr && (one.is_on_gpu() || taken.harness == harness::google_benchmark);
  if (!on_gpu && one.is_on_gpu()) {
    taken.method_name = value_in(words_of(taken), "method").value_or("samples");
    taken.method = timing::own_timer;
  }
  taken.processor = on_gpu ? processor::gpu : processor::cpu;
  taken.multiprocessors = on_gpu ? std::optional(gpu->multiprocessors) : std::nullopt;
  one.device = given.device_class(on_gpu ? gpu->model : cpu_model());
  one.runs_to_change().front().card = on_gpu ? gpu->card : machine;
}

}  // namespace

benchmark_source::benchmark_source(const target& declared)
    : program_(display_path(declared.command.at(0))),
      needs_gpu_(declared.needs_gpu),
      debug_build_(is_unoptimised(declared.folder / declared.command.at(0))),
      checkout_(checkout_of(declared.baselines.empty() ? declared.folder : fs::absolute(declared.baselines))) {}

const gpu_identity* benchmark_source::take_gpu(process_starter& start) const {
  return needs_gpu_ ? &start.take_gpu(chosen_gpu()) : nullptr;
}

process_result benchmark_source::run_to_list(command call, process_starter& start) const {
  auto ended = start.run(std::move(call));
  if (ended.how == process_end::not_started) throw input_error(start.fault_of(ended, program_).why);
  if (!ended.succeeded()) throw program_failed(start.fault_of(ended, program_));
  return ended;
}

std::string benchmark_source::printed(const process_starter& start) {
  return read_end_of(start.output(), largest_document_bytes);
}

listing benchmark_source::list(process_starter& start) {
  take_gpu(start);
  const auto began = std::chrono::steady_clock::now();
  std::vector<result> measured;
  listing found{list_cases(start, measured)};
  const std::chrono::duration<double> cost = std::chrono::steady_clock::now() - began;
  if (found.cases.empty()) throw program_failed({formatted("{} has no benchmarks", program_)});
  if (!measured.empty() && !start.given().tool_is_attached)
    found.first_run = as_attempt(std::move(measured), cost.count(), start);
  return found;
}

std::size_t benchmark_source::most_at_once(const request& asked) const {
  return !is_diagnosis(asked.purpose) || (traces_in_order() && !asked.was_put_off) ? most_to_measure(asked) : 1;
}

attempt benchmark_source::run(const request& asked, process_starter& start) const {
  take_gpu(start);
  if (start.given().tool_is_attached) throw no_gpu(under_a_profiler);
  return is_diagnosis(asked.purpose) ? trace(asked, start) : measure(asked, start);
}

attempt benchmark_source::measure(const request& asked, process_starter& start) const {
  const auto planned = measuring(asked, start.folder());
  const auto ended = run_planned(planned, asked.cases.size(), start);
  if (!ended.succeeded() && drops_refused_flag(ended)) return measure(asked, start);

  harness_output left;
  try {
    left = read(asked, planned, ended, start);
  } catch (const input_error& failure) {
    return {{}, {}, failed{formatted("{}, but {}", start.fault_of(ended, program_).why, failure.what())}};
  }
  auto seen = as_attempt(std::move(left.results), ended.seconds, start);
  for (const auto& name : left.put_off) seen.finished.erase(name);
  seen.put_off = std::move(left.put_off);
  if (!ended.succeeded() || left.running) {
    constexpr std::size_t most_log_bytes = 4096;
    seen.fault = start.fault_of(ended, program_);
    if (ended.succeeded()) seen.fault->why += " before it had finished";
    seen.log = ended.err.substr(ended.err.size() - std::min(ended.err.size(), most_log_bytes));
    if (left.running && names_of(asked.cases).count(*left.running) != 0) seen.suspects = {*left.running};
    return seen;
  }
  const auto* gpu = take_gpu(start);
  for (const auto& test : asked.cases) {
    if (seen.put_off.count(test.name) != 0 || seen.finished.count(test.name) != 0) continue;
    auto& missing = seen.finished[test.name] = skipped_case(test, "the program no longer reports it", false);
    if (gpu != nullptr) missing.gpu = start.given().device_class(gpu->model);
  }
  return seen;
}

attempt benchmark_source::as_attempt(std::vector<result> results, double seconds, process_starter& start) const {
  const auto* gpu = take_gpu(start);
  const bool is_busy = gpu != nullptr && !results.empty() && is_used_by_others(*gpu);
  const auto run_id = formatted("{:08x}", std::random_device()());
  attempt seen;
  for (auto& one : results) {
    auto& ended = seen.finished[one.test_case];
    if (gpu != nullptr) ended.gpu = start.given().device_class(gpu->model);
    if (one.skip() != nullptr) ended.skip = *one.skip();
    if (one.failure() != nullptr) ended.error = *one.failure();
    if (one.runs().empty()) continue;
    // Only nvbench takes several measurements of a case. The others have their label in the case's name.
    one.id.label = one.name == one.test_case ? "" : one.id.label;
    one.software.program.reset();  // the target tells programs apart
    one.setup.debug_build = debug_build_;
    place(one, gpu, start.given());
    one.runs_to_change().front().id = run_id;
    one.runs_to_change().front().busy = is_busy && one.is_on_gpu();
    ended.measurements.push_back(std::move(one));
  }
  for (auto& [name, ended] : seen.finished) {
    ended.seconds = seconds / static_cast<double>(seen.finished.size());
    if (ended.skip || ended.error) ended.measurements.clear();
  }
  return seen;
}

attempt benchmark_source::trace(const request& asked, process_starter& start) const try {
  auto planned = tracing(asked, start.folder());
  load_collector(planned.call, start.folder());
  const auto ended = run_planned(planned, asked.cases.size(), start);
  if (!ended.succeeded()) throw input_error(start.fault_of(ended, "with the collector loaded, " + program_).why);
  require_only_those_asked(start);
  return {traced_cases(asked.cases, traces_in_order() ? planned.order : std::vector<std::string>{}, start.folder(),
                       checkout_)};
} catch (const input_error& failure) {
  // One of several may have spoiled it for all, and alone each says why.
  return asked.cases.size() > 1 ? attempt{{}, names_of(asked.cases)} : attempt{{}, {}, failed{failure.what()}};
}

}  // namespace cugate::core

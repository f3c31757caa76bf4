#include "drive/sources/collector_trace.hpp"

#include <algorithm>

#include "core/explanation/benchmark_calls.hpp"
#include "io/binaries/loaded_code.hpp"
#include "io/formats/trace_file.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

// Beside the tool in cugate's own build tree, and among the libraries once it is installed.
fs::path collector_library() {
  const auto tool = own_executable().parent_path();
  for (const auto& folder : {tool, tool / CUGATE_COLLECTOR_FOLDER}) {
    if (const auto path = folder / "libcugate_collector.so"; fs::exists(path)) return path.lexically_normal();
  }
  throw input_error("this cugate has no libcugate_collector.so, as when it is built without CUDA");
}

// A wrapper, or a helper that the program starts, may use CUDA too.
process_trace busiest_trace_in(const fs::path& folder) {
  const auto files = files_below(folder, {".trace"});
  if (files.empty())
    throw input_error(formatted("the program did not start CUDA, or could not load {}", collector_library().string()));
  const auto is_smaller = [](auto& a, auto& b) { return fs::file_size(a) < fs::file_size(b); };
  auto trace = parse_trace(read_file(*std::max_element(files.begin(), files.end(), is_smaller)));
  if (!trace.fault.empty()) throw input_error(trace.fault);
  return trace;
}

}  // namespace

void load_collector(command& call, const fs::path& folder) {
  call.variables["CUDA_INJECTION64_PATH"] = call.variables["NVTX_INJECTION64_PATH"] = collector_library().string();
  call.variables[trace_variable] = folder.string();
}

std::map<std::string, case_result> traced_cases(const std::vector<test_case>& cases,
                                                const std::vector<std::string>& order, const fs::path& folder,
                                                const fs::path& checkout) {
  const auto trace = busiest_trace_in(folder);
  auto calls = timed_calls(trace);
  std::map<std::string, std::vector<traced_call>> by_case;
  if (order.empty()) {
    by_case[cases.front().name] = calls.empty() ? repeated_calls(trace) : std::move(calls);
  } else if (calls.size() == order.size()) {
    for (std::size_t i = 0; i < order.size(); ++i) by_case[order[i]].push_back(std::move(calls[i]));
  } else if (name_set(order.begin(), order.end()).size() == 1) {  // the benchmark times events of its own too
    by_case[order.front()] = std::move(calls);
  } else {
    throw input_error(
        formatted("the program timed {} for {}", counted(calls.size(), "call"), counted(order.size(), "state")));
  }

  std::map<std::string, cubin> modules;
  const auto module_of = [&](const std::string& symbol) -> const cubin* {
    const auto file = value_in(trace.modules, symbol);
    if (!file || !fs::exists(folder / *file)) return nullptr;
    if (modules.count(*file) == 0) modules.emplace(*file, read_file(folder / *file, largest_cubin_bytes));
    return &modules.at(*file);
  };
  loaded_code code(own_executable());
  std::map<std::string, case_result> found;
  for (const auto& test : cases) {
    auto& traced = found[test.name];
    if (auto seen = benchmark_profile(std::move(by_case[test.name]), trace)) {
      auto& measured = traced.measurements.emplace_back();
      measured.missing_evidence = code.describe(*seen, module_of);
      locate_sources(*seen, [&checkout](const std::string& file) { return seen_from(checkout, file).string(); });
      measured.profile = std::move(seen);
    } else {
      traced.fail({formatted("no call of the benchmark was found among {} on the device and {} of timed events",
                             counted(trace.activities.size(), "operation"), counted(trace.timed.size(), "pair"))});
    }
  }
  return found;
}

}  // namespace cugate::core

#include "workers/worker.hpp"

#include <algorithm>
#include <set>

#include "formats/inputs.hpp"
#include "formats/inventory_file.hpp"
#include "support/errors.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "support/variables.hpp"
#include "workers/results_folder.hpp"

namespace cugate::core {
namespace {

constexpr const char* not_run = "the test did not run";

command steered(std::vector<std::string> words, const char* mode, const fs::path& output) {
  command call{std::move(words), {{mode_variable, mode}, {output_variable, output.string()}}};
  // Each of these would change which tests run, or overwrite the parent's report.
  for (const char* name :
       {"GTEST_FILTER", "GTEST_OUTPUT", "XML_OUTPUT_FILE", "GTEST_REPEAT", "GTEST_SHARD_INDEX", "GTEST_TOTAL_SHARDS",
        "GTEST_SHARD_STATUS_FILE", "GTEST_FAIL_FAST", "GTEST_SHUFFLE", "TEST_PREMATURE_EXIT_FILE", "CUGATE_PROFILE"}) {
    call.variables[name] = std::nullopt;
  }
  return call;
}

// A child's log may hold anything, so only the last line of its errors is passed on.
std::string how_it_ended(const process_result& ended) {
  const auto lines = split(ended.err, '\n');
  return lines.empty() ? ended.ending : formatted("{} ({})", ended.ending, one_line(lines.back().substr(0, 400)));
}

}  // namespace

fs::path own_executable() { return fs::read_symlink("/proc/self/exe"); }

inventory inventory_of(const fs::path& executable) {
  if (!fs::exists(executable)) throw input_error(formatted("{} is not built", executable.string()));
  const scratch_folder scratch;
  const auto answer = scratch.path() / "inventory.json";
  const auto ended = run_process(steered({executable.string(), "--gtest_list_tests"}, "list", answer));
  if (!ended.succeeded())
    throw input_error(formatted("{} cannot list its tests: it {}", executable.string(), how_it_ended(ended)));
  if (!fs::exists(answer)) {
    throw input_error(
        formatted("{}: its main() must end with: return cugate::run_all_tests(argc, argv);", executable.string()));
  }
  return parse_inventory(read_file(answer), executable.string());
}

std::vector<result> run_worker(const worker_job& job) {
  const scratch_folder scratch;
  const auto results_folder = scratch.path() / "results";
  fs::create_directory(results_folder);
  std::vector<std::string> names;
  names.reserve(job.tests.size());
  for (const auto& test : job.tests) names.push_back(test.name);
  // In a file, since the names of a large suite exceed the longest argument.
  write_file(scratch.path() / "flags",
             formatted("--gtest_filter={}\n--gtest_also_run_disabled_tests\n", join(names, ":")));

  auto call = steered(job.program, job.task == worker_task::measure ? "measure" : "diagnose", results_folder);
  call.words.push_back("--gtest_flagfile=" + (scratch.path() / "flags").string());
  if (job.shuffle_seed) {
    call.words.insert(call.words.end(), {"--gtest_shuffle", formatted("--gtest_random_seed={}", *job.shuffle_seed)});
  }
  call.folder = job.folder;
  // The worker's own watchdog and its limit on waiting for the GPU come first; this is for when they cannot.
  call.timeout = std::chrono::hours(1) + test_timeout() * static_cast<long>(job.tests.size() + 1);
  const auto ended = run_process(call);

  auto results = read_results({results_folder});
  std::set<std::string> heard;
  for (auto& measured : results) {
    heard.insert(measured.test_case);
    if (measured.error == unfinished_error) {
      measured.error = formatted("its process {}", how_it_ended(ended));
    }
  }
  for (const auto& test : job.tests) {
    if (heard.count(test.name) != 0) continue;
    results.push_back(result_for_test(test));
    results.back().error = formatted("{}: its process {}", not_run, how_it_ended(ended));
  }
  return results;
}

std::vector<result> run_in_company(const worker_job& job) {
  auto results = run_worker(job);
  if (job.tests.size() == 1) return results;
  for (const auto& test : job.tests) {
    const auto is_its = [&test](const result& item) { return item.test_case == test.name; };
    const auto broken = std::find_if(results.begin(), results.end(),
                                     [&](const result& item) { return is_its(item) && !item.error.empty(); });
    if (broken == results.end()) continue;
    const auto error = broken->error;
    results.erase(std::remove_if(results.begin(), results.end(), is_its), results.end());
    auto alone = job;
    alone.tests = {test};
    for (auto& again : run_worker(alone)) {
      if (again.error.empty() && !starts_with(error, not_run)) {
        again.warnings.push_back("it passed alone, but not in one process with other tests: " + error);
      }
      results.push_back(std::move(again));
    }
  }
  return results;
}

void attach_diagnoses(std::vector<result>& results, const std::vector<result>& diagnoses) {
  std::map<identity, const result*> by_identity;
  for (const auto& diagnosis : diagnoses) by_identity[diagnosis.id] = &diagnosis;
  for (auto& measured : results) {
    const auto found = by_identity.find(measured.id);
    if (found == by_identity.end()) continue;
    const auto& diagnosis = *found->second;
    measured.profile = diagnosis.profile;
    measured.counters.insert(diagnosis.counters.begin(), diagnosis.counters.end());
    measured.warnings.insert(measured.warnings.end(), diagnosis.warnings.begin(), diagnosis.warnings.end());
  }
}

result result_for_test(const test_case& test) {
  result whole;
  whole.name = whole.test_case = test.name;
  whole.id = test.id;
  return whole;
}

}  // namespace cugate::core

#include "evidence/worker.hpp"

#include <algorithm>
#include <set>

#include "formats/inputs.hpp"
#include "formats/inventory_file.hpp"
#include "support/errors.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

constexpr const char* not_run = "the test did not run";

command steered(std::vector<std::string> words, mode purpose, const fs::path& output) {
  command call{std::move(words), {{mode_variable, name_of(purpose)}, {output_variable, output.string()}}};
  // Each of these would change which tests run, or overwrite the parent's report.
  for (const char* name :
       {"GTEST_FILTER", "GTEST_OUTPUT", "XML_OUTPUT_FILE", "GTEST_REPEAT", "GTEST_SHARD_INDEX", "GTEST_TOTAL_SHARDS",
        "GTEST_SHARD_STATUS_FILE", "GTEST_FAIL_FAST", "GTEST_SHUFFLE", "TEST_PREMATURE_EXIT_FILE", "CUGATE_PROFILE"}) {
    call.variables[name] = std::nullopt;
  }
  return call;
}

}  // namespace

inventory inventory_of(const fs::path& executable, const settings& given) {
  if (!fs::exists(executable)) throw input_error(formatted("{} is not built", executable.string()));
  const scratch_folder scratch;
  const auto answer = scratch.path() / "inventory.json";
  auto call = steered({executable.string(), "--gtest_list_tests"}, mode::list, answer);
  call.timeout = given.timeout + std::chrono::seconds(1);  // its own watchdog says more, and comes first
  const auto ended = run_process(call);
  if (!ended.succeeded()) {
    throw input_error(formatted("{} cannot list its tests: it {}", executable.string(), ended.ending_and_cause()));
  }
  if (!fs::exists(answer)) {
    throw input_error(
        formatted("{}: its main() must end with: return cugate::run_all_tests(argc, argv);", executable.string()));
  }
  return parse_inventory(read_file(answer), executable.string());
}

result result_for_test(const test_case& test) {
  result whole;
  whole.name = whole.test_case = test.name;
  whole.id = test.id;
  return whole;
}

worker_source::worker_source(settings given, std::vector<std::string> program, fs::path folder, bool shuffled)
    : given_(std::move(given)), program_(std::move(program)), folder_(std::move(folder)), shuffled_(shuffled) {}

std::vector<result> worker_source::run(const std::vector<test_case>& tests, mode purpose) {
  const scratch_folder scratch;
  const auto results_folder = scratch.path() / "results";
  fs::create_directory(results_folder);
  std::vector<std::string> patterns;
  patterns.reserve(tests.size());
  for (const auto& test : tests) patterns.push_back(googletest_pattern(test.name));
  // In a file, since the names of a large suite exceed the longest argument.
  write_file(scratch.path() / "flags",
             formatted("--gtest_filter={}\n--gtest_also_run_disabled_tests\n", join(patterns, ":")));

  auto call = steered(program_, purpose, results_folder);
  call.words.push_back("--gtest_flagfile=" + (scratch.path() / "flags").string());
  if (shuffled_)
    call.words.insert(call.words.end(),
                      {"--gtest_shuffle", formatted("--gtest_random_seed={}", ++processes_ % 99'999 + 1)});
  call.folder = folder_;
  // The worker's own watchdog and its limit on waiting for the GPU come first; this is for when they cannot.
  call.timeout = std::chrono::hours(1) + given_.timeout * static_cast<long>(tests.size() + 1);
  const auto ended = run_process(call);

  auto results = read_results({results_folder}, given_);
  std::set<std::string> answered;
  for (auto& one : results) {
    answered.insert(one.test_case);
    if (one.failure() != nullptr && one.failure()->why == unfinished_error) {
      one.state = failed{"its process " + ended.ending_and_cause()};
    }
  }
  for (const auto& test : tests) {
    if (answered.count(test.name) != 0) continue;
    results.emplace_back(result_for_test(test)).state =
        failed{formatted("{}: its process {}", not_run, ended.ending_and_cause())};
  }
  return results;
}

std::vector<result> worker_source::run_each(const std::vector<test_case>& tests, mode purpose) {
  auto results = run(tests, purpose);
  if (tests.size() == 1) return results;
  std::map<std::string, std::string> errors;
  for (const auto& one : results) {
    if (one.failure() != nullptr) errors.emplace(one.test_case, one.failure()->why);
  }
  const auto is_void = [&errors](const result& one) { return errors.count(one.test_case) != 0; };
  results.erase(std::remove_if(results.begin(), results.end(), is_void), results.end());
  for (const auto& test : tests) {
    const auto error = value_in(errors, test.name);
    if (!error) continue;
    for (auto& again : run({test}, purpose)) {
      if (purpose == mode::measure && again.failure() == nullptr && !starts_with(*error, not_run)) {
        again.warnings.push_back("it passed alone, but not in one process with other tests: " + *error);
      }
      results.push_back(std::move(again));
    }
  }
  return results;
}

}  // namespace cugate::core

// Running a test executable in a fresh process to get evidence. It measures and writes results, and judges nothing.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/inventory.hpp"
#include "model/result.hpp"
#include "support/files.hpp"

namespace cugate::core {

// An executable is steered by variables, which a user's own main() need not know and cannot reject.
constexpr const char* mode_variable = "CUGATE_INTERNAL_MODE";      // list, list_for_ctest, ctest, measure or diagnose
constexpr const char* output_variable = "CUGATE_INTERNAL_OUTPUT";  // the file to list to, or the folder for results
constexpr const char* lock_variable = "CUGATE_INTERNAL_LOCKED";    // the GPU whose lock an ancestor holds

fs::path own_executable();

/// Throws input_error if the executable is unbuilt or does not answer.
inventory inventory_of(const fs::path& executable);

enum class worker_task { measure, diagnose };

struct worker_job {
  std::vector<std::string> program;  // the executable and the user's own arguments
  std::vector<test_case> tests;
  worker_task task = worker_task::measure;
  std::string folder;  // to run in; by default ours
  std::optional<unsigned> shuffle_seed{};
};

/// Every test has at least one result: one that the process never finished has an error.
/// A diagnosing worker's results hold a profile and counters, and no runs.
std::vector<result> run_worker(const worker_job& job);

/// The same, for many tests in one process, since starting CUDA costs more than most of them. A crash or a spoiled CUDA
/// context takes the later ones with it, so a test that failed in company is run again alone before it is blamed.
std::vector<result> run_in_company(const worker_job& job);

/// Copies profiles, counters and warnings to the results of the same measurements.
void attach_diagnoses(std::vector<result>& results, const std::vector<result>& diagnoses);

/// Stands for a test as a whole, where it has no measurement to speak for it.
result result_for_test(const test_case& test);

}  // namespace cugate::core

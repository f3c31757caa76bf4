// Results from files and folders, in any format that cugate reads.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "model/result.hpp"
#include "support/files.hpp"

namespace cugate::core {

/// Gathers the runs of each measurement, from wherever they come.
class result_set {
 public:
  /// A run that is already here is not counted again. Results that cannot be pooled become one error.
  void add(result measured);
  /// A file, recognised by its content, or every .json and .jsonl file below a folder. Throws input_error.
  void read(const fs::path& path);

  /// Ordered by device and identity.
  std::vector<result> take();

 private:
  std::map<std::pair<std::string, identity>, result> results_;
};

std::vector<result> read_results(const std::vector<fs::path>& paths);

/// The results of one file, pooled only where they were measured at the same commit.
std::vector<result> read_results_by_commit(const fs::path& file);

}  // namespace cugate::core

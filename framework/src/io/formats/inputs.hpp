// Results from files and folders, in any format that cugate reads. The functions throw input_error.
#pragma once

#include <functional>
#include <vector>

#include "core/model/result.hpp"
#include "io/settings/settings.hpp"
#include "support/files.hpp"

namespace cugate::core {

/// The file itself, or every .json and .jsonl file below a folder.
std::vector<fs::path> result_files(const fs::path& path);

/// Of one file, which is recognised by its content. It may be a history too, whose results have no samples.
void read_each_result(const fs::path& file, const settings& given, const std::function<void(const result&)>& add);

/// With the runs of each measurement pooled. Verdicts that lie among results, and were made from other runs than
/// those, are left out.
std::vector<result> read_results(const std::vector<fs::path>& paths, const settings& given);

}  // namespace cugate::core

// baselines/<device>/<Suite>.json
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "model/baseline.hpp"
#include "support/files.hpp"

namespace cugate::core {

/// Throws an input_error that names `source` and the entry. Unknown keys are errors: a mistyped tolerance must not be
/// ignored, nor dropped by the next write.
baseline_suite parse_baseline(std::string_view text, const std::string& source);
std::string baseline_text(const baseline_suite& suite);

/// A folder of baselines, read a file at a time.
class baseline_store {
 public:
  explicit baseline_store(fs::path folder) : folder_(std::move(folder)) {}

  /// For changing the folder: makes it, and keeps other writers out until the store is destroyed.
  static baseline_store locked(const fs::path& folder);

  fs::path path_of(const std::string& device, const identity& id) const;
  bool knows(const std::string& device) const { return fs::is_directory(device_folder(device)); }
  /// The suite to which `id` belongs; empty if it has no file.
  baseline_suite& suite(const std::string& device, const identity& id);
  /// Every suite, by its file.
  std::map<fs::path, baseline_suite>& all();
  /// Every suite of one device.
  std::vector<const baseline_suite*> suites_of(const std::string& device);

  /// Writes one file atomically, or removes it if it would say nothing.
  void save(const fs::path& path) const;

 private:
  fs::path device_folder(const std::string& device) const;
  baseline_suite& load(const fs::path& path);

  fs::path folder_;
  std::map<fs::path, baseline_suite> suites_;
  std::unique_ptr<file_lock> lock_;
};

}  // namespace cugate::core

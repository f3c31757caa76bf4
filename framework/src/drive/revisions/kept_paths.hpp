// `--keep`: files and folders of the working tree that each revision gets in place of its own.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "drive/revisions/head_files.hpp"

namespace cugate::core {

class kept_paths {
 public:
  kept_paths() = default;
  /// Copies them to `store`, so that an edit during a bisection does not change the test. Of a folder, what git ignores
  /// is left out unless the folder is itself ignored. Throws input_error for a path that the working tree lacks.
  kept_paths(const std::vector<std::string>& named, const head_files& head, fs::path store);

  /// For a resolved path of the head's.
  bool holds(const fs::path& path) const;
  /// The user chose that very file, or an ignored folder that has it.
  bool is_asked_for(const fs::path& path) const;
  /// Differs whenever the files do.
  const std::string& state() const { return state_; }

  /// check_out(), with them. Says on stderr, once for each, that a commit lacks it.
  void check_out_with(const fs::path& original, const std::string& commit, const fs::path& checkout) const;
  void lay_over(const fs::path& checkout) const;

 private:
  void store(const fs::path& path, const std::set<fs::path>& left_out);

  fs::path top_;
  fs::path store_;
  std::set<fs::path> paths_;
  std::set<fs::path> ignored_;  // among them
  std::string state_;
  mutable std::set<fs::path> found_lacking_;
};

}  // namespace cugate::core

// Where to look, whatever the cause: the lines of a guilty kernel that changed since its baseline was recorded.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/model/verdict.hpp"
#include "support/files.hpp"

namespace cugate::core {

class edit_finder {
 public:
  /// For the checkout that holds `folder`, as its files are now.
  explicit edit_finder(const fs::path& folder);

  /// Fills in verdict::edited, or notes why it cannot. A kernel whose machine code is the same has no edit that
  /// matters.
  void add_to(judged& item);

 private:
  const std::optional<std::string>& changed_files(const std::string& commit);
  const std::vector<source_range>& edits_in(const std::string& file, const std::string& commit);

  fs::path checkout_;
  std::map<std::string, std::optional<std::string>> changed_files_;  // by commit; nothing if git lacks it
  std::map<std::pair<std::string, std::string>, std::vector<source_range>> edits_;
};

}  // namespace cugate::core

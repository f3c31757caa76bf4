// The user's checkout and build tree, and where another build has the same things.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace cugate::core {

/// A checkout and a build tree of it, without links in their paths.
struct tree_folders {
  fs::path checkout;
  fs::path build;
};

/// The folder of the head's build tree in which revisions are built.
constexpr const char* revisions_folder = "cugate-revisions";

/// `text` may be a path, a list of them, or flags. Where a space or a comma could end a path, the longest one that
/// exists is taken.
std::string with_paths_replaced(const std::string& text, const std::function<std::string(const fs::path&)>& replace);
std::vector<fs::path> paths_in(const std::string& text);

class head_files {
 public:
  /// `tracked` are the files that git knows.
  head_files(tree_folders folders, std::set<fs::path> tracked);
  /// Asks git for them. Outside a repository there are none.
  explicit head_files(const tree_folders& folders);

  const tree_folders& folders() const { return folders_; }
  /// The one spelling of a path, which the members below expect. A link of the head's to a file keeps its own name.
  fs::path resolved(const fs::path& path) const;

  bool holds(const fs::path& path) const;
  /// A file in git, or a folder with one.
  bool is_tracked(const fs::path& path) const;
  /// It is there, and comes neither from git nor from CMake itself. So it is either something that the build made, or
  /// something that was put there for the build, such as an installed package.
  bool is_loose(const fs::path& path) const;
  /// The same place in `other`, for a path that the head holds.
  fs::path twin(const fs::path& path, const tree_folders& other) const;

 private:
  tree_folders folders_;
  std::set<fs::path> tracked_;
};

/// Mends the links of another checkout: those with the whole path of the user's in them, and those that lead out of it
/// by a relative path.
void lead_links_home(const head_files& head, const tree_folders& tree);

}  // namespace cugate::core

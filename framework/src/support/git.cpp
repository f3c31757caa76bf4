#include "support/git.hpp"

#include "support/process.hpp"

namespace cugate::core {

std::optional<std::string> git(const fs::path& folder, const std::vector<std::string>& arguments) {
  command call{{"git", "--no-optional-locks", "-C", folder.string()}, {}};
  call.words.insert(call.words.end(), arguments.begin(), arguments.end());
  auto ended = run_process(call);
  if (!ended.succeeded()) return std::nullopt;
  return std::move(ended.out);
}

command apart_from_callers_repository(command call) {
  for (const char* name : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY",
                           "GIT_SHALLOW_FILE", "GIT_NAMESPACE", "GIT_PREFIX"}) {
    call.variables[name] = std::nullopt;
  }
  return call;
}

revision revision_at(const fs::path& folder) {
  const auto head = git(folder, {"rev-parse", "HEAD"});
  if (!head) return {};
  const auto changes =
      git(folder, {"status", "--porcelain", "--untracked-files=no", "--", ":/", ":(top,exclude)*.json"});
  return {head->substr(0, head->find('\n')), !changes || !changes->empty()};
}

fs::path checkout_of(const fs::path& folder) {
  std::error_code unreadable;
  for (auto at = folder; at.has_relative_path(); at = at.parent_path()) {
    if (fs::exists(at / ".git", unreadable)) return at;
  }
  return folder;
}

std::string short_commit(const std::string& commit) { return commit.substr(0, 7); }

}  // namespace cugate::core

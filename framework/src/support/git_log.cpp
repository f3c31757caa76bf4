#include "support/git_log.hpp"

#include "support/errors.hpp"
#include "support/git.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

// rev-list and not log, whose output the user's configuration changes.
std::optional<std::vector<commit_stamp>> list_commits(const fs::path& folder, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"rev-list", "--format=%H %cI %ct"});
  const auto text = git(folder, arguments);
  if (!text) return std::nullopt;
  std::vector<commit_stamp> commits;
  for (const auto& line : split(*text, '\n')) {
    const auto words = split(line, ' ');
    if (words.size() == 3) commits.push_back({words[0], words[1], std::stoll(words[2])});
  }
  return commits;
}

}  // namespace

std::optional<commit_stamp> find_commit(const fs::path& folder, const std::string& revision) {
  const auto found = list_commits(folder, {"--max-count=1", "--end-of-options", revision + "^{commit}", "--"});
  return found && !found->empty() ? std::optional(found->front()) : std::nullopt;
}

commit_stamp require_commit(const fs::path& folder, const std::string& revision) {
  if (auto found = find_commit(folder, revision)) return *found;
  if (!git(folder, {"rev-parse", "--git-dir"})) {
    throw input_error(formatted("{} is not in a repository that git can read", folder.string()));
  }
  throw input_error(formatted("git finds no revision '{}' from {}; fetch it first", revision, folder.string()));
}

std::vector<commit_stamp> commits_up_to_head(const fs::path& folder) {
  return list_commits(folder, {"--date-order", "--reverse", "HEAD", "--"}).value_or(std::vector<commit_stamp>{});
}

std::vector<commit_stamp> commits_changing(const fs::path& folder, const std::string& range,
                                           const std::set<std::string>& paths) {
  std::vector<std::string> words = {"--first-parent", "--reverse", range, "--"};
  for (const auto& path : paths) words.push_back(":(literal)" + path);
  const auto found = list_commits(folder, words);
  if (!found) throw input_error(formatted("git cannot list the commits of {}", folder.string()));
  return *found;
}

}  // namespace cugate::core

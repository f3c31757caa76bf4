#include "drive/revisions/head_files.hpp"

#include <algorithm>
#include <cctype>
#include <climits>
#include <utility>

#include "support/git.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

constexpr const char* path_ends = ";:,=\"' \t\n()<>\\";

// At the start of a word, or after an option such as -I.
bool starts_path(const std::string& text, std::size_t at) {
  if (text[at] != '/' || text.compare(at, 2, "//") == 0 || (at > 0 && text[at - 1] == '/')) return false;
  const auto before = at == 0 ? std::string::npos : text.find_last_of(path_ends, at - 1);
  const auto word = before == std::string::npos ? 0 : before + 1;
  const auto lead = std::string_view(text).substr(word, at - word);
  return lead.empty() || lead == "@" ||
         (lead.size() > 1 && lead[0] == '-' &&
          std::all_of(lead.begin() + 1, lead.end(), [](unsigned char c) { return std::isalpha(c) != 0; }));
}

std::size_t end_of_path(const std::string& text, std::size_t start) {
  static const std::string stops = std::string(path_ends) + '/';
  auto known = start;
  for (auto end = start; end < text.size() && end - known <= NAME_MAX;) {
    end = std::min(text.find_first_of(stops, end + 1), text.size());
    if (std::error_code unreadable; fs::exists(text.substr(start, end - start), unreadable)) {
      known = end;
    } else if (end < text.size() && text[end] == '/') {
      break;
    }
  }
  return std::min(text.find_first_of(path_ends, known), text.size());
}

std::set<fs::path> tracked_files(const fs::path& checkout) {
  const auto listed = run_process(
      apart_from_callers_repository({{"git", "-C", checkout, "ls-files", "-z", "--recurse-submodules"}, {}}));
  std::set<fs::path> files;
  for (const auto& name : split(listed.out, '\0')) files.insert(checkout / name);
  return files;
}

fs::path without_links(const fs::path& path) {
  std::error_code unreadable;
  auto real = fs::weakly_canonical(path, unreadable);
  if (unreadable) real = path.lexically_normal();
  return real.has_filename() ? real : real.parent_path();
}

}  // namespace

std::string with_paths_replaced(const std::string& text, const std::function<std::string(const fs::path&)>& replace) {
  std::string result;
  for (std::size_t at = 0; at < text.size();) {
    if (!starts_path(text, at)) {
      result += text[at++];
      continue;
    }
    const auto end = end_of_path(text, at);
    result += replace(text.substr(at, end - at));
    at = end;
  }
  return result;
}

std::vector<fs::path> paths_in(const std::string& text) {
  std::vector<fs::path> found;
  with_paths_replaced(text, [&found](const fs::path& path) { return found.emplace_back(path).string(); });
  return found;
}

head_files::head_files(tree_folders folders, std::set<fs::path> tracked)
    : folders_(std::move(folders)), tracked_(std::move(tracked)) {}

head_files::head_files(const tree_folders& folders) : head_files(folders, tracked_files(folders.checkout)) {}

fs::path head_files::resolved(const fs::path& path) const {
  if (std::error_code unreadable; fs::is_regular_file(path, unreadable)) {
    auto named = without_links(path.parent_path()) / path.filename();
    if (holds(named)) return named;
  }
  return without_links(path);
}

bool head_files::holds(const fs::path& path) const {
  return (is_below(folders_.checkout, path) || is_below(folders_.build, path)) &&
         !is_below(folders_.build / revisions_folder, path);
}

bool head_files::is_tracked(const fs::path& path) const {
  const auto next = tracked_.lower_bound(path);
  return holds(path) && next != tracked_.end() && is_below(path, *next);
}

bool head_files::is_loose(const fs::path& path) const {
  std::error_code unreadable;
  return holds(path) && path != folders_.checkout && !is_tracked(path) && fs::exists(path, unreadable) &&
         !fs::exists(path / "CMakeFiles", unreadable) && !is_below(folders_.build / "CMakeFiles", path);
}

fs::path head_files::twin(const fs::path& path, const tree_folders& other) const {
  // Either folder may lie in the other, and for a build in the source they are one.
  const bool is_source = folders_.build == folders_.checkout ? is_tracked(path)
                         : is_below(folders_.build, folders_.checkout)
                             ? is_below(folders_.checkout, path)
                             : !is_below(folders_.build, path) || tracked_.count(path) != 0;
  const auto relative = path.lexically_relative(is_source ? folders_.checkout : folders_.build);
  const auto& top = is_source ? other.checkout : other.build;
  return relative == "." ? top : top / relative;
}

void lead_links_home(const head_files& head, const tree_folders& tree) {
  std::vector<fs::path> links;
  for (const auto& item : fs::recursive_directory_iterator(tree.checkout)) {
    if (item.is_symlink()) links.push_back(item);
  }
  for (const auto& link : links) {
    const auto text = fs::read_symlink(link);
    const auto folder = link.parent_path().lexically_relative(tree.checkout);
    const bool leads_out = text.is_relative() && *(folder / text).lexically_normal().begin() == "..";
    const auto target = head.resolved(leads_out ? head.folders().checkout / folder / text : link);
    const auto twin = head.twin(target, tree);
    if (head.is_tracked(target) ? twin == link : !leads_out) continue;
    fs::remove(link);
    fs::create_symlink(head.is_tracked(target) ? twin : target, link);
  }
}

}  // namespace cugate::core

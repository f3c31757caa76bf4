#include "drive/revisions/kept_paths.hpp"

#include <algorithm>
#include <iostream>
#include <utility>

#include "drive/revisions/checkout.hpp"
#include "support/errors.hpp"
#include "support/git.hpp"
#include "support/printable.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

bool is_present(const fs::path& path) { return fs::exists(fs::symlink_status(path)); }

bool is_real_folder(const fs::path& path) { return fs::is_directory(fs::symlink_status(path)); }

bool is_in_any(const std::set<fs::path>& places, const fs::path& path) {
  return std::any_of(places.begin(), places.end(), [&path](const fs::path& place) { return is_below(place, path); });
}

process_result git_beside(const fs::path& folder, std::vector<std::string> words) {
  words.insert(words.begin(), {"git", "--no-optional-locks", "-C", folder});
  return run_process(apart_from_callers_repository({std::move(words), {}}));
}

void add_ignored_in(const fs::path& folder, std::set<fs::path>& ignored) {
  const auto listed =
      git_beside(folder, {"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"});
  for (const auto& name : split(listed.out, '\0'))
    ignored.insert(folder / (name.back() == '/' ? name.substr(0, name.size() - 1) : name));
}

// A link keeps its own name.
fs::path path_to_keep(const std::string& named, const head_files& head) {
  auto path = fs::absolute(named).lexically_normal();
  if (!path.has_filename()) path = path.parent_path();
  path = fs::weakly_canonical(path.parent_path()) / path.filename();
  const auto& top = head.folders().checkout;
  const char* fault = named.empty() || !is_present(path) ? "the working tree has no such file or folder"
                      : !is_below(top, path) ? "it is outside the repository, so each revision reads it there"
                      : path == top          ? "it is the whole working tree, so each revision would be the head"
                      : path == head.folders().build ? "it is the head's build tree"
                      : is_below(top / ".git", path) ? "it is git's own"
                                                     : nullptr;
  if (fault != nullptr) throw input_error(formatted("--keep {}: {}", shell_word(named), fault));
  return path;
}

}  // namespace

kept_paths::kept_paths(const std::vector<std::string>& named, const head_files& head, fs::path store_folder)
    : top_(head.folders().checkout), store_(std::move(store_folder)) {
  for (const auto& name : named) {
    const auto path = path_to_keep(name, head);
    paths_.insert(path);
    // Alone, the link would lead to the revision's files.
    if (const auto real = fs::weakly_canonical(path); is_below(top_, real)) paths_.insert(path_to_keep(real, head));
  }
  fs::remove_all(store_);
  for (const auto& path : paths_) {
    std::set<fs::path> left_out = {head.folders().build, store_.parent_path()};
    if (git_beside(path.parent_path(), {"check-ignore", "--quiet", "--", path}).succeeded() && !head.is_tracked(path)) {
      ignored_.insert(path);
    } else if (is_real_folder(path)) {
      add_ignored_in(path, left_out);
    }
    left_out.erase(path);
    store(path, left_out);
  }
  if (!paths_.empty()) state_ = fingerprint(state_);
}

void kept_paths::store(const fs::path& path, const std::set<fs::path>& left_out) {
  const auto copy = store_ / path.lexically_relative(top_);
  if (left_out.count(path) != 0 || path.filename() == ".git") return;
  fs::create_directories(is_real_folder(path) ? copy : copy.parent_path());
  state_ += '\n' + path.string();
  if (is_real_folder(path)) {
    auto inside = fs::exists(path / ".git") ? std::optional(left_out) : std::nullopt;
    if (inside) add_ignored_in(path, *inside);
    for (const auto& item : fs::directory_iterator(path)) store(item, inside ? *inside : left_out);
  } else if (is_present(copy)) {
    return;  // it was named twice
  } else if (fs::is_symlink(path)) {
    fs::copy_symlink(path, copy);
    state_ += fs::read_symlink(path);
  } else if (fs::is_regular_file(path)) {
    fs::copy_file(path, copy);
    state_ += formatted(" {} {} {}", fs::file_size(path), fs::last_write_time(path).time_since_epoch().count(),
                        static_cast<int>(fs::status(path).permissions()));
  }
}

bool kept_paths::holds(const fs::path& path) const { return is_in_any(paths_, path); }

bool kept_paths::is_asked_for(const fs::path& path) const {
  return paths_.count(path) != 0 || is_in_any(ignored_, path);
}

void kept_paths::check_out_with(const fs::path& original, const std::string& commit, const fs::path& checkout) const {
  check_out(original, commit, checkout);
  for (const auto& path : paths_) {
    if (ignored_.count(path) != 0 || is_present(checkout / path.lexically_relative(top_))) continue;
    if (!found_lacking_.insert(path).second) continue;
    std::cerr << printable(formatted("note: {} has no {}{}, and gets yours", short_commit(commit), display_path(path),
                                     is_real_folder(path) ? "/" : ""))
              << '\n';
  }
  lay_over(checkout);
}

void kept_paths::lay_over(const fs::path& checkout) const {
  for (const auto& path : paths_) {
    const auto relative = path.lexically_relative(top_);
    auto place = checkout;
    for (const auto& step : relative.parent_path()) {
      if (!is_real_folder(place /= step)) fs::remove(place);  // the revision's link could lead into the user's files
      fs::create_directory(place);
    }
    fs::remove_all(checkout / relative);
    fs::copy(store_ / relative, checkout / relative, fs::copy_options::recursive | fs::copy_options::copy_symlinks);
  }
}

}  // namespace cugate::core

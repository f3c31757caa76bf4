#include "drive/revisions/variables.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>

#include "drive/revisions/code_places.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

bool is_the_users_own(const std::string& name) {
  return name == "HOME" || name == "TMPDIR" || name == "PWD" || name == "OLDPWD" || name == "_" ||
         starts_with(name, "CUGATE_") || starts_with(name, "XDG_") || starts_with(name, "GIT_") || names_a_cache(name);
}

// The processes of both builds may start in one checkout, where "build/lib" would lead both to the head's.
std::string with_entries_absolute(const std::string& value, const tree_folders& head) {
  std::string result;
  for (std::size_t at = 0; at <= value.size();) {
    const auto end = std::min(value.find(':', at), value.size());
    const fs::path entry = value.substr(at, end - at);
    std::error_code unreadable;
    const auto whole = fs::canonical(head.checkout / entry, unreadable);
    const bool is_built = !unreadable && is_below(head.build, whole) && !is_below(head.build, head.checkout);
    result += (entry.is_relative() && is_built ? whole : entry).string() + (end < value.size() ? ":" : "");
    at = end + 1;
  }
  return result;
}

// As with a folder that has a README in git, and beside it the inputs that the user downloaded.
bool only_adds_data(const fs::path& folder, const fs::path& twin) {
  if (!fs::is_directory(folder) || !fs::is_directory(twin) || fs::exists(folder / ".git")) return false;
  constexpr auto options = fs::directory_options::skip_permission_denied;
  bool adds = false;
  for (const auto& item : fs::recursive_directory_iterator(folder, options)) {
    if (is_code(item)) return false;
    adds = adds || !fs::exists(twin / item.path().lexically_relative(folder));
  }
  const auto is_the_same = [&](const fs::directory_entry& item) {
    std::ifstream ours(item.path(), std::ios::binary),
        theirs(folder / item.path().lexically_relative(twin), std::ios::binary);
    using bytes = std::istreambuf_iterator<char>;
    return !item.is_regular_file() || (theirs && std::equal(bytes(ours), bytes(), bytes(theirs), bytes()));
  };
  return adds && std::all_of(fs::recursive_directory_iterator(twin, options), {}, is_the_same);
}

// What `other` has of the code that is at `path` or directly in it, as when the head's library was installed there.
std::vector<fs::path> namesakes_in(const tree_folders& other, const head_files& head, const fs::path& path) {
  std::set<fs::path> wanted;
  std::error_code unreadable;
  if (fs::is_regular_file(path, unreadable) && is_code(path)) wanted.insert(path.filename());
  for (const auto& item : fs::directory_iterator(path, unreadable)) {
    if (is_code(item)) wanted.insert(item.path().filename());
  }
  std::vector<fs::path> found;
  for (const auto& top : {other.build, other.checkout}) {
    fs::recursive_directory_iterator at(top, fs::directory_options::skip_permission_denied, unreadable);
    for (; !wanted.empty() && at != end(at); ++at) {
      const auto name = at->path().filename();
      if (name == "CMakeFiles" || name == ".git" || name == revisions_folder || at->path() == path ||
          at->path() == head.folders().build || at->path() == head.folders().checkout) {
        at.disable_recursion_pending();
      } else if (wanted.count(name) != 0 && is_code(*at)) {
        wanted.erase(name);
        found.push_back(at->path());
      } else if (fs::exists(at->path() / "__init__.py", unreadable)) {
        at.disable_recursion_pending();  // its modules are not found by their own names
      }
    }
  }
  return found;
}

// Each build's folders may lie inside the other's.
bool belongs_to(const tree_folders& other, const head_files& head, const fs::path& path) {
  const auto depth = [&path](const tree_folders& tree) {
    const auto of = [&path](const fs::path& top) { return is_below(top, path) ? top.native().size() : 0; };
    return std::max(of(tree.checkout), of(tree.build));
  };
  return depth(other) >= depth(head.folders());
}

}  // namespace

bool names_a_cache(const std::string& name) {
  static const std::set<std::string> known = {"CCACHE_DIR",      "CCACHE_TEMPDIR",  "CCACHE_LOGFILE",
                                              "CCACHE_STATSLOG", "SCCACHE_DIR",     "DISTCC_DIR",
                                              "XDG_CACHE_HOME",  "XDG_RUNTIME_DIR", "CPM_SOURCE_CACHE",
                                              "CUDA_CACHE_PATH", "VCPKG_DOWNLOADS", "VCPKG_DEFAULT_BINARY_CACHE",
                                              "CONAN_HOME",      "CONAN_USER_HOME", "HUNTER_ROOT",
                                              "CARGO_HOME",      "PIP_CACHE_DIR",   "UV_CACHE_DIR"};
  return known.count(name) != 0;
}

variable_values environment_with(const variable_changes& changes) {
  variable_values all;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (const char* equals = std::strchr(*entry, '=')) all[std::string(*entry, equals - *entry)] = equals + 1;
  }
  for (const auto& [name, value] : changes) all[name] = value.value_or("");
  return all;
}

variable_values variables_in_force(const head_files& head, const variable_changes& preset) {
  variable_values kept;
  for (const auto& [name, value] : environment_with(preset)) {
    if (!is_the_users_own(name))
      kept[name] = is_search_path(name) ? with_entries_absolute(value, head.folders()) : value;
  }
  return kept;
}

variable_changes variables_for(const tree_folders& other, const head_files& head, const variable_changes& preset,
                               stage when, const std::function<bool(const fs::path&)>& is_lent) {
  auto changes = preset;
  for (const auto& variable : variables_in_force(head, preset)) {
    const auto led = with_paths_replaced(variable.second, [&](const fs::path& named) -> std::string {
      const auto path = head.resolved(named);
      if (!head.holds(path) || belongs_to(other, head, path)) return named;
      const auto twin = head.twin(path, other);
      if (when == stage::measuring && head.is_tracked(path) && only_adds_data(path, twin)) return named;
      if (!is_lent(path) || fs::exists(twin)) return twin;
      const auto own = namesakes_in(other, head, path);
      if (own.empty()) return named;
      if (!fs::is_directory(path)) return own.front();
      if (!is_search_path(variable.first)) return own.front().parent_path();
      std::vector<std::string> folders;  // the rest of the head's folder may be third parties' code that both need
      for (const auto& file : own) {
        if (std::count(folders.begin(), folders.end(), file.parent_path()) == 0) folders.push_back(file.parent_path());
      }
      return join(folders, ":") + ':' + named.string();
    });
    if (led != variable.second) changes[variable.first] = led;
  }
  return changes;
}

variable_changes own_code_first(const tree_folders& head, const tree_folders& base, const variable_changes& of_base) {
  const head_files base_files(base, {});
  variable_changes changes;
  for (const auto& [name, value] : environment_with({})) {
    const auto led = of_base.find(name);
    if (!is_search_path(name) || led == of_base.end()) continue;
    const auto before = paths_in(value);
    const auto as_in_head = [&](const fs::path& named) {
      const bool is_of_base = base_files.holds(named) && std::count(before.begin(), before.end(), named) == 0;
      return is_of_base ? base_files.twin(named, head) : named;
    };
    const auto mirrored = with_paths_replaced(led->second.value_or(""), as_in_head);
    const auto after = paths_in(mirrored);
    const auto is_new = [&](const fs::path& path) {
      std::error_code missing;
      const auto is_it = [&](const fs::path& known) { return fs::equivalent(known, path, missing); };
      return fs::exists(path, missing) && std::none_of(before.begin(), before.end(), is_it);
    };
    if (std::any_of(after.begin(), after.end(), is_new)) changes[name] = mirrored;
  }
  return changes;
}

}  // namespace cugate::core

#include "drive/revisions/code_places.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "drive/revisions/variables.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

void add_python_packages(const fs::path& prefix, std::set<fs::path>& places) {
  std::error_code missing;
  for (const auto& item : fs::directory_iterator(prefix / "lib", missing)) {
    if (!starts_with(item.path().filename().native(), "python")) continue;
    places.insert({item.path() / "site-packages", item.path() / "dist-packages"});
  }
}

bool is_systems(const fs::path& path) {
  const auto tops = {"/usr", "/bin", "/sbin", "/proc", "/sys"};
  return !is_below("/usr/local", path) &&
         std::any_of(tops.begin(), tops.end(), [&path](const char* top) { return is_below(top, path); });
}

}  // namespace

bool is_search_path(const std::string& variable) { return contains(variable, "PATH") || variable == "LD_PRELOAD"; }

bool is_code(const fs::path& path) {
  std::error_code unreadable;
  if (fs::is_directory(path, unreadable)) return fs::exists(path / "__init__.py", unreadable);
  return path.extension() == ".py" || path.extension() == ".so" || contains(path.filename().native(), ".so.") ||
         access(path.c_str(), X_OK) == 0;
}

bool is_compiled(const fs::path& file) {
  if (std::error_code unreadable; !fs::is_regular_file(file, unreadable)) return false;
  std::string start(7, ' ');
  std::ifstream(file).read(start.data(), 7);
  return starts_with(start, "\177ELF") || start == "!<arch>";
}

bool is_environment(const fs::path& folder) {
  std::error_code unreadable;
  return fs::exists(folder / "pyvenv.cfg", unreadable) || fs::exists(folder / "conda-meta", unreadable) ||
         folder.filename() == "node_modules";
}

std::set<fs::path> shared_places(const command& call, const fs::path& own) {
  auto variables = environment_with(call.variables);
  std::set<fs::path> named = {"/usr/local/bin", "/usr/local/lib", fs::path(variables["HOME"]) / ".local/bin"};
  for (const auto& [name, value] : variables) {
    if (!is_search_path(name) || names_a_cache(name)) continue;
    for (auto& path : paths_in(value)) named.insert(std::move(path));
  }
  std::error_code missing;
  for (const auto& path : paths_in(join(call.words, "\n"))) {
    if (!fs::is_regular_file(path, missing)) continue;
    named.insert(path);
    if (path.parent_path().filename() == "bin") named.insert(path.parent_path());
  }
  for (const auto& place : std::set(named)) {
    const auto folder = place.has_filename() ? place : place.parent_path();
    if (folder.filename() == "bin") add_python_packages(folder.parent_path(), named);
    if (folder.filename() != "shims") continue;
    for (const auto& version : fs::directory_iterator(folder.parent_path() / "versions", missing))  // of pyenv
      add_python_packages(version, named);
  }
  std::set<fs::path> places;
  for (const auto& place : named) {
    const auto real = fs::canonical(place, missing);
    if (!missing && !is_systems(real) && !is_below(own, real)) places.insert(real);
  }
  return places;
}

}  // namespace cugate::core

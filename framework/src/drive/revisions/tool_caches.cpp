#include "drive/revisions/tool_caches.hpp"

#include <algorithm>

#include "drive/revisions/variables.hpp"
#include "support/text.hpp"

namespace cugate::core {

std::vector<fs::path> known_caches(const variable_changes& changes) {
  auto variables = environment_with(changes);
  const fs::path home = variables["HOME"], cache = cache_folder();
  const fs::path cargo = variables["CARGO_HOME"].empty() ? home / ".cargo" : fs::path(variables["CARGO_HOME"]);
  std::vector<std::pair<std::string, fs::path>> of_programs = {
      {"cargo", cargo / "registry"}, {"cargo", cargo / "git"},      {"go", cache / "go-build"},
      {"go", home / "go/pkg/mod"},   {"bazel", cache / "bazelisk"}, {"bazel", home / ".cache/bazel"}};
  for (const char* name : {"sccache", "pip", "uv", "bazel", "zig", "vcpkg"})
    of_programs.emplace_back(name, cache / name);
  for (const char* key : {"cache_dir", "temporary_dir"}) {  // its own files may name any folder
    for (auto& folder : split(run_process({{"ccache", "--get-config", key}, changes}).out, '\n'))
      of_programs.emplace_back("ccache", std::move(folder));
  }

  std::vector<fs::path> caches = {"/dev", "/dev/null", cargo};
  const auto path = split(variables["PATH"], ':');
  for (const auto& item : of_programs) {
    std::error_code not_ours;
    const auto has_it = [&](const fs::path& folder) { return fs::exists(folder / item.first, not_ours); };
    if (item.second.is_absolute() && std::any_of(path.begin(), path.end(), has_it))
      fs::create_directories(item.second, not_ours);
    caches.push_back(item.second);
  }
  for (const char* name :
       {".rustup", ".conan", ".conan2", ".hunter", ".vcpkg", ".nv", ".triton", ".gradle", ".m2", ".npm"})
    caches.push_back(home / name);
  for (const auto& [name, value] : variables) {
    if (names_a_cache(name) && name != "XDG_CACHE_HOME") caches.emplace_back(value);
  }
  return caches;
}

std::vector<fs::path> likely_caches(const variable_changes& changes) {
  std::vector<fs::path> caches = {cache_folder()};
  std::error_code no_home;
  for (const auto& item : fs::directory_iterator(environment_with(changes)["HOME"], no_home)) {
    const auto name = item.path().filename().string();
    if (name[0] == '.' && name != ".local" && name != ".cmake" && item.is_directory(no_home)) caches.push_back(item);
  }
  return caches;
}

}  // namespace cugate::core

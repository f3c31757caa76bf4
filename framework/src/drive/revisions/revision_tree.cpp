#include "drive/revisions/revision_tree.hpp"

#include <algorithm>
#include <utility>

#include "drive/project/cmake_build.hpp"
#include "drive/revisions/build_files.hpp"
#include "drive/revisions/downloads.hpp"
#include "drive/revisions/fenced_build.hpp"
#include "drive/revisions/tool_caches.hpp"
#include "drive/revisions/variables.hpp"
#include "io/formats/manifest.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

constexpr const char* build_it_yourself = "If that is meant, build the base yourself and use --base.";

}  // namespace

revision_tree::revision_tree(const head_build& head, const fs::path& folder)
    : head_(head), folder_(folder), folders_{folder / "source", folder / "build"} {}

fs::path revision_tree::own_place_for(const fs::path& path) const {
  return head_.files.holds(path) ? head_.files.twin(path, folders_) : folder_ / "outside" / path.relative_path();
}

std::string revision_tree::in_terms_of_head(const std::string& value) const {
  return with_paths_replaced(value, [this](const fs::path& named) {
    const auto path = head_.files.resolved(named);
    const auto& head = head_.files.folders();
    // What is left of our folder is beside the checkout, and only has to be the same for each revision.
    for (const auto& [ours, theirs] :
         {std::pair(folders_.checkout, head.checkout), std::pair(folders_.build, head.build),
          std::pair(folder_ / "outside", fs::path("/")), std::pair(folder_, folder_.parent_path())}) {
      if (is_below(ours, path)) return path == ours ? theirs : theirs / path.lexically_relative(ours);
    }
    return fs::is_regular_file(path) && !head_.files.holds(path) ? named : path;
  });
}

std::string revision_tree::in_own_terms(const std::string& value, const revision_settings& given) const {
  return with_paths_replaced(value, [&](const fs::path& named) {
    const auto path = head_.files.resolved(named);
    if (!head_.files.holds(path)) return given.outputs.count(path) != 0 ? own_place_for(path) : named;
    const auto own = own_place_for(path);
    // Such as a toolchain file that is newer than the revision.
    const bool is_only_in_head = fs::is_regular_file(path) && head_.files.is_tracked(path) && !fs::exists(own);
    return given.lent.count(path) != 0 || is_only_in_head ? named : own;
  });
}

// The revision's own, since a commit may change a preset as it may change any flag.
cmake_preset revision_tree::preset() const {
  if (head_.options.preset.empty()) return {};
  const auto personal = head_.cache.source() / "CMakeUserPresets.json";
  if (fs::exists(personal) && !fs::exists(source() / personal.filename()))
    fs::copy_file(personal, source() / personal.filename());
  auto own = read_preset(head_.cache, source(), head_.options.preset);
  if (!own) return head_.preset;
  const auto as_in_head = [this](const std::string& value) {
    return with_paths_replaced(value, [this](const fs::path& path) {
      return is_below(folder_, path) ? in_terms_of_head(path) : path.string();
    });
  };
  for (auto& [name, entry] : own->defined) {
    // CMake looks for a relative toolchain file in the source, where ours lacks one that is not in git.
    const bool is_relative = name == "CMAKE_TOOLCHAIN_FILE" && fs::is_regular_file(head_.cache.source() / entry.value);
    entry.value = as_in_head(is_relative ? (head_.cache.source() / entry.value).string() : entry.value);
  }
  for (auto& [name, value] : own->variables) value = as_in_head(value.value_or(""));
  return *own;
}

variable_changes revision_tree::variables(const revision_settings& given, stage when) const {
  auto changes = variables_for(folders_, head_.files, preset().variables, when,
                               [&given](const fs::path& path) { return given.lent.count(path) != 0; });
  changes["PWD"] = source();
  return changes;
}

process_result revision_tree::run_fenced(command call, const revision_settings& given,
                                         const std::function<process_result(const command&)>& run) const {
  call.variables.merge(variables(given, stage::building));
  call.folder = source();
  // Its server writes the object files of every later build too, so it must not start behind the fence.
  const auto is_sccache = [](const auto& entry) { return fs::path(entry.second.value).filename() == "sccache"; };
  const auto sccache = std::find_if(head_.cache.entries.begin(), head_.cache.entries.end(), is_sccache);
  if (sccache != head_.cache.entries.end()) run_process({{sccache->second.value, "--start-server"}, {}});

  build_bounds bounds{head_.files, folder_, likely_caches(call.variables)};
  for (const auto& [name, entry] : head_.cache.entries) {
    if (names_a_cache(name)) bounds.caches.emplace_back(entry.value);
  }
  if (const fs::path vcpkg = head_.cache["Z_VCPKG_ROOT_DIR"]; !head_.files.is_tracked(vcpkg))
    bounds.caches.push_back(vcpkg);
  return core::run_fenced(std::move(call), bounds, run);
}

process_result revision_tree::configure(const revision_settings& given) const {
  lead_links_home(head_.files, folders_);
  // Neither the defaults, the found packages nor the targets of the commit that was here before may stay.
  fs::remove(folders_.build / "CMakeCache.txt");
  fs::remove_all(private_folder(folders_.build));
  ask_for_build_files(folders_.build);

  auto call = cmake_command(head_.cache, {"-S", source(), "-B", folders_.build, "-G", head_.cache["CMAKE_GENERATOR"],
                                          "--no-warn-unused-cli"});
  for (const auto& script : head_.options.scripts)
    call.words.insert(call.words.end(), {"-C", in_own_terms(script, given)});
  auto defined = given.defined;
  defined.merge(preset().defined);
  for (const auto& [name, entry] : defined) {
    if (is_about_downloads(name)) continue;
    auto value = names_a_cache(name) ? entry.value : in_own_terms(entry.value, given);
    // A build may install what it has fetched. The trial finds out which packages it must still be shown there.
    if (name == "CMAKE_INSTALL_PREFIX") value = own_place_for(head_.files.resolved(fs::path("/") / entry.value));
    call.words.push_back(formatted("-D{}:{}={}", name, entry.type, value));
  }
  return run_fenced(std::move(call), given, [this](const command& fenced) {
    return configure_with_downloads_of(head_.cache, folders_.build, fenced);
  });
}

void revision_tree::require(const process_result& ended, const std::string& failure) const try {
  require_success(ended, failure, folder_ / "failure.log");
} catch (const input_error& cause) {
  throw input_error(
      formatted("{}\nIt has only the files in git, and may write only in {}. If it needs more, build the base "
                "yourself and use --base.",
                cause.what(), display_path(folder_)));
}

// What is neither in git nor made by the revision too is no code of the head's: a package, a tool or data.
void revision_tree::refuse_head_files(const std::set<fs::path>& read, const revision_settings& given,
                                      const std::string& title) const {
  std::set<fs::path> named(head_.options.scripts.begin(), head_.options.scripts.end());
  for (const auto* entries : {&given.defined, &head_.preset.defined}) {
    for (const auto& [name, entry] : *entries) {
      for (const auto& path : paths_in(entry.value)) named.insert(path);
    }
  }
  if (const auto toolchain = head_.cache["CMAKE_TOOLCHAIN_FILE"];
      head_.preset.defined.count("CMAKE_TOOLCHAIN_FILE") != 0)
    named.insert(toolchain);
  for (const auto& file : read) {
    const auto path = head_.files.resolved(file);
    if (!head_.files.holds(path)) continue;
    const auto is_it = [&](const fs::path& other) { return head_.files.resolved(other) == path; };
    const bool is_code_of_head = fs::exists(own_place_for(path))
                                     ? given.lent.count(path) == 0
                                     : head_.files.is_tracked(path) && std::none_of(named.begin(), named.end(), is_it);
    if (!is_code_of_head) continue;
    fs::remove_all(folders_.build);  // the next commit must not inherit what was built from it
    throw input_error(
        formatted("{} uses the head's {}, so the head would be compared with itself. Have the project find it from "
                  "CMAKE_SOURCE_DIR or CMAKE_BINARY_DIR. {}",
                  title, display_path(path), build_it_yourself));
  }
}

void revision_tree::build(const std::vector<std::string>& targets, const std::string& config,
                          const revision_settings& given, const std::string& title) const {
  const build_options options{folders_.build, config, variables(given, stage::building)};
  const cmake_cache cache(folders_.build);
  const auto all_targets = with_what_they_may_run(options, targets);
  for (const auto& file : files_made_by(cache, all_targets)) {
    if (is_below(folder_, head_.files.resolved(file))) continue;
    throw input_error(formatted(
        "{} would write {}, which is outside its own folder. Have the project place it below CMAKE_BINARY_DIR. {}",
        title, display_path(file.lexically_normal()), build_it_yourself));
  }
  auto read = files_named_by_rules(cache);
  for (const auto& one : read_build(options).targets) {
    if (std::count(targets.begin(), targets.end(), one.name) == 0) continue;
    for (const auto& path : paths_in(join(one.command, "\n"))) read.insert(path);
    for (const auto& word : one.command) read.merge(files_named_by_script(source() / word));
  }
  refuse_head_files(read, given, title);

  require(run_fenced(build_command(options, all_targets), given, run_process), title + " does not build");
  refuse_head_files(files_compiled(cache, config), given, title);
}

}  // namespace cugate::core

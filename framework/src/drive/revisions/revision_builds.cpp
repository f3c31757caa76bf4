#include "drive/revisions/revision_builds.hpp"

#include <iostream>
#include <utility>

#include "drive/project/build_location.hpp"
#include "drive/revisions/own_code.hpp"
#include "drive/revisions/settings_trial.hpp"
#include "drive/revisions/variables.hpp"
#include "io/formats/manifest.hpp"
#include "support/errors.hpp"
#include "support/git.hpp"
#include "support/git_log.hpp"
#include "support/printable.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

std::string content_of(const fs::path& path) { return fs::exists(path) ? read_file(path) : ""; }

std::vector<std::string> wanted_targets(const build_options& build, const names& only) {
  std::vector<std::string> wanted;
  if (!fs::exists(private_folder(build.folder))) return wanted;
  for (const auto& one : read_build(build).targets) {
    if (only.empty() || only.count(one.name) != 0) wanted.push_back(one.name);
  }
  return wanted;
}

template <class Lister>
built_tests listed_tests(const build_options& build, const std::vector<std::string>& targets, Lister list) {
  built_tests built;
  if (targets.empty()) return built;
  const auto tree = read_build(build);
  for (const auto& one : tree.targets) {
    if (std::count(targets.begin(), targets.end(), one.name) != 0) built.push_back(list(tree, one));
  }
  return built;
}

}  // namespace

variable_changes variables_of_tree(const cmake_cache& tree) {
  if (tree.entries.empty()) return {};  // only what measuring needs was copied here
  auto changes = preset_variables(tree);
  const head_files files({checkout_of(fs::weakly_canonical(tree.source())), fs::weakly_canonical(tree.build())}, {});
  for (const auto& [name, value] : variables_in_force(files, changes)) {
    for (const auto& path : paths_in(value)) {
      if (is_below(files.folders().build, files.resolved(path))) changes[name] = value;
    }
  }
  return changes;
}

revision_builds::revision_builds(const revision_options& asked, settings given)
    : options_(asked.tree), given_(std::move(given)) {
  const auto& named = options_.folder;
  cmake_cache cache(named);
  if (cache.build().empty())
    throw input_error(formatted("{} is not the top of a build tree that CMake has configured", named));
  if (std::error_code gone; !fs::equivalent(cache.build(), named, gone) || !fs::exists(cache.source()))
    throw input_error(formatted("{} was configured elsewhere, so no revision can be built with its settings", named));
  const auto source = fs::canonical(cache.source());
  require_commit(source, "HEAD");
  const tree_folders folders{checkout_of(source), fs::canonical(named)};

  folder_ = folders.build / revisions_folder;
  write_file(folder_ / ".gitignore", "*\n");
  lock_.emplace(folder_ / "lock", display_path(folder_), std::chrono::hours(12));
  options_.variables = variables_of_tree(cache);
  // This runs CMake again if its inputs have changed, which may add targets and settings.
  const bool is_ninja = contains(cache["CMAKE_GENERATOR"], "Ninja");
  require_success(run_process(build_command({named, "", options_.variables},
                                            {is_ninja ? "build.ninja" : "cmake_check_build_system"})),
                  named + " does not configure", folder_ / "head.log");
  if (!fs::exists(private_folder(named)))
    throw input_error(formatted("{} is not a build tree that calls cugate_add_perf_tests", named));
  cache = cmake_cache(named);
  auto told = options_that_configured(cache);
  auto preset = read_preset(cache, cache.source(), told.preset);
  if (!preset) told.preset.clear();  // it has been removed since
  head_.emplace(head_build{cache, head_files(folders), source.lexically_relative(folders.checkout), std::move(told),
                           std::move(preset).value_or(cmake_preset{})});
  kept_ = kept_paths(asked.kept, head_->files, folder_ / "kept");
}

built_tests revision_builds::build_head() {
  std::cerr << printable(formatted("Bringing {} up to date", options_.folder)) << '\n';
  const auto targets = wanted_targets(options_, {});
  if (!targets.empty()) build_targets(options_, targets, options_.folder + " does not build", folder_ / "head.log");
  return listed_tests(options_, targets,
                      [this](const auto& tree, const target& one) { return list_in(tree, one, given_); });
}

void revision_builds::match_head_to(const built_tests& base, built_tests& head) {
  auto changes = own_code_first(head_->files.folders(), tree_for(side::base).folders(), variables_of(base));
  for (const auto& [name, value] : head_->preset.variables) changes.erase(name);  // the base's preset may differ
  if (changes.empty()) return;
  for (const auto& [name, value] : changes) options_.variables[name] = value;
  head = build_head();
}

revision_settings& revision_builds::settings_of_revisions() {
  if (!settings_) settings_ = settings_for_revisions(*head_, folder_ / "trial");
  return *settings_;
}

// Objects are kept from commit to commit, but not from one generator or set of the user's settings to another.
revision_tree revision_builds::tree_for(side where) {
  const auto folder = folder_ / (where == side::base ? "base" : "step");
  auto made_with = join({head_->cache["CMAKE_COMMAND"], head_->cache["CMAKE_GENERATOR"], folder}, "\n");
  for (const auto& [name, entry] : head_->options.defined) made_with += formatted("\n{}={}", name, entry.value);
  if (content_of(folder / "made-with") != made_with) {
    fs::remove_all(folder);
    write_file(folder / "made-with", made_with);
  }
  return {*head_, folder};
}

std::vector<disputed_setting> revision_builds::disputed_at(side where, const std::string& commit) {
  const auto& given = settings_of_revisions();
  if (given.fresh_values.empty()) return {};
  const auto tree = tree_for(where);
  const auto state = commit + kept_.state() + settings_fingerprint(*head_, given);
  if (content_of(tree.folder() / "undisputed") == state) return {};

  auto unaided = given;
  for (const auto& [name, value] : given.fresh_values) {
    unaided.defined.erase(name);
    if (head_->options.defined.count(name) != 0) unaided.defined[name] = head_->options.defined.at(name);
  }
  fs::remove(tree.folder() / "configured");
  kept_.check_out_with(repository(), commit, tree.folders().checkout);
  if (!fs::exists(tree.source() / "CMakeLists.txt")) return {};
  tree.configure(unaided);  // if it fails, the entries that it got to still count
  const cmake_cache own(tree.folders().build);
  std::vector<disputed_setting> found;
  for (const auto& [name, fresh] : given.fresh_values) {
    const auto value = tree.in_terms_of_head(own[name]);
    if (own.entries.count(name) != 0 && value != fresh) found.push_back({name, head_->cache[name], fresh, value});
  }
  if (found.empty()) write_file(tree.folder() / "undisputed", state);
  return found;
}

void revision_builds::leave_to_commits(const std::string& setting) {
  settings_of_revisions().defined.erase(setting);
  settings_of_revisions().fresh_values.erase(setting);
}

std::vector<std::string> revision_builds::unexplained_settings() {
  std::vector<std::string> found;
  for (const auto& [name, fresh] : settings_of_revisions().fresh_values) {
    if (!contains(head_->cache.entries.at(name).type, "PATH")) found.push_back(name + '=' + head_->cache[name]);
  }
  return found;
}

built_tests revision_builds::build(side where, const std::string& commit, const name_filter& wanted,
                                   const names& only) {
  const auto& given = settings_of_revisions();
  const auto tree = tree_for(where);
  const auto title = short_commit(commit);
  std::cerr << printable(formatted("Building {} in {}", title, display_path(tree.folder()))) << '\n';
  // It says what was last built here, and is absent after a failure or an interruption.
  const auto stamp = tree.folder() / "configured";
  const auto state = commit + kept_.state() + settings_fingerprint(*head_, given);
  const bool is_there = content_of(stamp) == state;
  fs::remove(stamp);
  if (!is_there) {
    kept_.check_out_with(repository(), commit, tree.folders().checkout);
    if (!fs::exists(tree.source() / "CMakeLists.txt")) return {};
    tree.require(tree.configure(given), title + " does not configure");
  }
  build_options options{tree.folders().build, options_.config, {}, options_.axes};
  const auto targets = wanted_targets(options, only);
  if (!targets.empty()) tree.build(targets, options.config, given, title);
  write_file(stamp, state);
  options.variables = tree.variables(given, stage::measuring);
  const watched_side watched{head_->files, kept_, tree.folders(), title, built_by::cmake};
  return listed_tests(options, targets, [&](const build_tree& built, const target& one) {
    return list_configured(watched, built, one, wanted, given_);
  });
}

}  // namespace cugate::core

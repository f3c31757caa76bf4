#include "drive/revisions/command_builds.hpp"

#include <iostream>
#include <utility>

#include "drive/revisions/checkout.hpp"
#include "drive/revisions/code_places.hpp"
#include "drive/revisions/fenced_build.hpp"
#include "drive/revisions/led_command.hpp"
#include "drive/revisions/tool_caches.hpp"
#include "io/formats/manifest.hpp"
#include "support/errors.hpp"
#include "support/git.hpp"
#include "support/git_log.hpp"
#include "support/printable.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

tree_folders users_folders(const revision_options& asked) {
  auto folder = asked.benchmark ? asked.benchmark->folder : fs::weakly_canonical(fs::absolute(asked.tree.folder));
  if (!asked.benchmark && !fs::exists(checkout_of(folder) / ".git")) {
    throw input_error(formatted("{} is in no repository. With --build, name the build tree that it makes in yours.",
                                asked.tree.folder));
  }
  require_commit(asked.benchmark ? folder : checkout_of(folder), "HEAD");
  return {checkout_of(folder), checkout_of(folder)};
}

// Not in the repository, where tools that search upwards, as pytest and Cargo do, would find the user's files.
fs::path folder_for(const fs::path& repository) {
  if (cache_folder().empty()) throw input_error("set HOME or XDG_CACHE_HOME, below which revisions are built");
  const auto name = formatted("{}-{}", replace_all(path_part(repository.filename().string()), "%", "_"),
                              fingerprint(repository.native()));
  return fs::weakly_canonical(cache_folder() / revisions_folder / name);
}

// What git does not know may be an output of the user's build, and a fresh copy would look up to date.
void outdate_untracked(const watched_side& side) {
  constexpr std::chrono::hours decade(24 * 3650);
  const auto& top = side.head.folders().checkout;
  const head_files own(side.folders);
  std::vector<fs::path> files;
  for (fs::recursive_directory_iterator at(side.folders.checkout); at != end(at); ++at) {
    if (at->path().filename() == ".git") at.disable_recursion_pending();
    if (at->path().filename() != ".git" && at->is_regular_file() && !own.is_tracked(*at)) files.push_back(*at);
  }
  for (const auto& file : files) {
    const auto original = top / file.lexically_relative(side.folders.checkout);
    if (side.head.is_tracked(original) || !fs::is_regular_file(fs::symlink_status(original))) continue;
    if (fs::is_symlink(file) || (is_compiled(file) && !side.kept.is_asked_for(original))) {
      fs::remove(file);
    } else {
      fs::last_write_time(file, fs::last_write_time(original) - decade);
    }
  }
}

}  // namespace

command_builds::command_builds(revision_options asked, settings given)
    : asked_(std::move(asked)),
      given_(std::move(given)),
      start_(asked_.benchmark ? asked_.benchmark->folder : fs::current_path()),
      head_(users_folders(asked_)),
      folder_(folder_for(repository())) {
  write_file(folder_ / ".gitignore", "*\n");
  lock_.emplace(folder_ / "lock", display_path(folder_), std::chrono::hours(12));
  kept_ = kept_paths(asked_.kept, head_, folder_ / "kept");
}

watched_side command_builds::side_in(const char* name, std::string title) const {
  const auto checkout = folder_ / name / "source";
  std::cerr << printable(formatted("{} {} in {}", asked_.build.empty() ? "Checking out" : "Building", title,
                                   display_path(checkout)))
            << '\n';
  return {head_, kept_, {checkout, checkout}, std::move(title)};
}

void command_builds::prepare(const watched_side& side) const {
  for (const auto& beside : fs::directory_iterator(side.folders.checkout.parent_path())) {  // such as ../build
    if (beside.path() != side.folders.checkout) fs::remove_all(beside);
  }
  outdate_untracked(side);
  lead_links_home(head_, side.folders);
  fs::create_directories(led_folder(side, start_));
}

void command_builds::build_in(const watched_side& side) const {
  if (asked_.build.empty()) return;
  const auto text = led_shell_command(side, asked_.build);
  const auto own = side.folders.checkout.parent_path();
  const auto variables = led_variables(side, start_, stage::building);
  auto words = asked_.benchmark ? asked_.benchmark->command : std::vector<std::string>{};
  words.push_back(text);
  const command call{{"sh", "-c", "exec 2>&1; " + text}, variables, given_.timeout, led_folder(side, start_)};
  run_build_command(apart_from_callers_repository(call), {head_, own, {}, shared_places({words, variables}, own)},
                    side.title);
}

built_tests command_builds::tests_in(const watched_side& side, bool is_watched, const name_filter& wanted) const {
  if (asked_.benchmark) return {list_led(side, *asked_.benchmark, is_watched, wanted, given_)};
  const auto made = led_folder(side, fs::weakly_canonical(fs::absolute(asked_.tree.folder)));
  if (!fs::exists(private_folder(made))) {
    throw input_error(
        formatted("in {}, --build made no build tree {} with perf tests", side.title, shell_word(asked_.tree.folder)));
  }
  const auto tree =
      read_build({made, asked_.tree.config, led_variables(side, start_, stage::measuring), asked_.tree.axes});
  built_tests built;
  for (const auto& one : tree.targets) {
    built.push_back(is_watched && !one.is_kernel_check() ? list_watched(side, tree, one, wanted, given_)
                                                         : list_in(tree, one, given_));
  }
  return built;
}

built_tests command_builds::build_head() {
  const auto side = side_in("head", "a copy of your files");
  copy_working_tree(repository(), {folder_}, side.folders.checkout);
  kept_.lay_over(side.folders.checkout);
  prepare(side);
  build_in(side);
  return tests_in(side, false, name_filter(""));
}

built_tests command_builds::build(side where, const std::string& commit, const name_filter& wanted) {
  const auto side = side_in(where == side::base ? "base" : "step", short_commit(commit));
  const auto check_out = [&] {
    kept_.check_out_with(repository(), commit, side.folders.checkout);
    prepare(side);
  };
  build_watched(side, check_out, [&] { build_in(side); });
  return tests_in(side, true, wanted);
}

}  // namespace cugate::core

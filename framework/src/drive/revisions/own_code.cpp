#include "drive/revisions/own_code.hpp"

#include <algorithm>
#include <map>

#include "drive/revisions/code_places.hpp"
#include "drive/revisions/open_watch.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

using file_set = std::set<fs::path>;
// Why the revision cannot be trusted, by the file that shows it.
using complaints = std::map<fs::path, std::string>;

// Python reads the packages' metadata of every folder on its path, whichever it imports from.
bool holds_no_code_of_project(const fs::path& folder) {
  return folder.filename() == ".git" || folder.extension() == ".egg-info" || folder.extension() == ".dist-info" ||
         is_environment(folder);
}

// With each file in them, for `on_file`.
template <class Predicate, class Visitor>
void add_folders(const fs::path& top, file_set& folders, Predicate is_wanted, Visitor on_file) {
  folders.insert(top);
  std::error_code gone;
  for (fs::directory_iterator at(top, gone); at != end(at); at.increment(gone)) {
    if (at->is_symlink(gone) || !at->is_directory(gone)) {
      on_file(at->path());
    } else if (!holds_no_code_of_project(*at) && is_wanted(at->path())) {
      add_folders(*at, folders, is_wanted, on_file);
    }
  }
}

// Python does not open a module that it has compiled before.
fs::path source_of(const fs::path& file) {
  const auto name = file.filename().string();
  if (file.parent_path().filename() != "__pycache__") return file;
  return file.parent_path().parent_path() / (name.substr(0, name.find('.')) + ".py");
}

file_set sources_opened_in(const file_set& folders, const std::function<void()>& action) {
  file_set sources;
  for (const auto& file : files_opened_in(folders, action)) sources.insert(source_of(file));
  return sources;
}

file_set folders_of_head(const watched_side& side) {
  file_set folders;
  const auto is_wanted = [&side](const fs::path& folder) {
    return folder.filename() != revisions_folder && !side.owns(folder) &&
           (side.how != built_by::cmake || side.head.is_tracked(folder) || folder.filename() == "__pycache__");
  };
  add_folders(side.head.folders().checkout, folders, is_wanted, [](const fs::path& /*file*/) {});
  return folders;
}

// Data that is not in git, and that the revision does not make, is nobody's code.
bool is_code_of_head(const watched_side& side, const fs::path& file) {
  if (!side.head.holds(file) || side.owns(file) || side.kept.holds(file)) return false;
  for (auto folder = file; folder != side.head.folders().checkout && folder.has_relative_path();) {
    if (holds_no_code_of_project(folder = folder.parent_path())) return false;
  }
  if (starts_with(file.filename().native(), ".git") || !fs::exists(file)) return false;
  const bool has_twin = fs::exists(side.head.twin(file, side.folders));
  if (side.how == built_by::cmake) return has_twin && side.head.is_tracked(file) && is_code(file);
  return has_twin || side.head.is_tracked(file) || is_code(file) || is_compiled(file);
}

// The folder from which Python imported it.
fs::path import_root(const fs::path& module) {
  auto folder = module.parent_path();
  while (fs::exists(folder / "__init__.py") && folder.has_relative_path()) folder = folder.parent_path();
  return folder;
}

std::string way_round(const watched_side& side, const fs::path& file) {
  if (side.how != built_by::user && !fs::exists(side.head.twin(file, side.folders))) {
    return formatted("Have --build make it, or if it is not under test, give --keep {}",
                     shell_word(display_path(file)));
  }
  if (file.extension() != ".py" && !fs::exists(file.parent_path() / "__init__.py"))
    return "Have the project find it by a relative path.";
  return formatted(
      "If that comes from pip install -e, uninstall the package, or set PYTHONPATH={}, which each side gets as its "
      "own.",
      shell_word(import_root(file).string()));
}

complaints about_head_files(const watched_side& side, const file_set& opened) {
  complaints found;
  for (const auto& file : opened) {
    if (!is_code_of_head(side, file)) continue;
    found[file] = formatted("{} uses the {}'s {}, so both sides would run the same file from the working tree.\n{}",
                            side.title, side.other_side, display_path(file), way_round(side, file));
  }
  return found;
}

// Any program may open a file, so only what happens each time is the revision's doing.
void refuse_if_repeated(const std::function<complaints()>& observe) {
  constexpr int times = 3;
  auto standing = observe();
  for (int time = 1; time < times && !standing.empty(); ++time) {
    const auto again = observe();
    for (auto at = standing.begin(); at != standing.end();)
      at = again.count(at->first) != 0 ? std::next(at) : standing.erase(at);
  }
  if (!standing.empty()) throw input_error(standing.begin()->second);
}

// What a revision has, and what has been installed under the same names.
class installed_copies {
 public:
  installed_copies(const watched_side& side, const target& declared, file_set& folders) {
    const auto& top = side.folders.checkout;
    const head_files own(side.folders);
    const auto places = shared_places({declared.command, declared.variables}, top);
    // Deeper down, what is in git is more often a third party's copy that the project does not use.
    const auto is_near_the_top = [&](const fs::path& path) {
      const auto above = path.parent_path();
      return above == top || above.parent_path() == top || above == declared.folder ||
             above.parent_path() == declared.folder;
    };
    const auto note = [&](const fs::path& file) {
      const bool is_package = file.filename() == "__init__.py";
      const auto path = is_package ? file.parent_path() : file;
      if ((own.is_tracked(path) && !is_near_the_top(path)) || fs::exists(path.parent_path() / "__init__.py")) return;
      if (!is_code(file) || side.kept.holds(side.head.folders().checkout / path.lexically_relative(top))) return;
      for (const auto& place : places) {
        auto copy = place.filename() == path.filename() && !is_package ? place : place / path.filename();
        if (is_package) copy /= file.filename();
        std::error_code missing;
        const auto real = fs::canonical(copy, missing);
        if (missing || side.owns(real) || !fs::is_regular_file(real)) continue;
        copies_.emplace(real, fs::weakly_canonical(file));
        folders.insert({real.parent_path(), real.parent_path() / "__pycache__"});
      }
    };
    add_folders(
        top, folders, [](const fs::path& /*folder*/) { return true; }, note);
    // An environment that the build made shows that it is used by its pyvenv.cfg.
    for (const auto& item : fs::directory_iterator(top)) {
      if (is_environment(item) && !item.is_symlink()) folders.insert(item);
    }
  }

  complaints about(const file_set& opened, const std::string& title) const {
    complaints found;
    for (const auto& [copy, own] : copies_) {
      const auto [first, last] = copies_.equal_range(copy);
      const auto is_used = [&opened](const auto& pair) { return opened.count(pair.second) != 0; };
      if (opened.count(copy) == 0 || std::any_of(first, last, is_used)) continue;
      found[copy] = formatted(
          "{} uses the installed {} and not its own {}, so both sides would run the same file.\n"
          "Put your working tree's counterpart of that folder first on PATH, LD_LIBRARY_PATH or PYTHONPATH.",
          title, display_path(copy), display_path(own));
    }
    return found;
  }

 private:
  std::multimap<fs::path, fs::path> copies_;  // the revision's own, by the installed one
};

}  // namespace

bool watched_side::owns(const fs::path& path) const {
  const auto& other = head.folders().checkout;
  const auto is_in = [&](const fs::path& top) {
    return is_below(top, path) && !(is_below(top, other) && is_below(other, path));
  };
  return is_in(folders.checkout) || is_in(folders.build);
}

bool watched_side::has_made(const fs::path& path) const {
  const auto own = how == built_by::command ? folders.checkout.parent_path() : folders.checkout;
  std::error_code not_a_path;
  return is_below(own, path) && fs::is_regular_file(path, not_a_path) &&
         !head.is_tracked(head.folders().checkout / path.lexically_relative(folders.checkout));
}

void build_watched(const watched_side& side, const std::function<void()>& check_out,
                   const std::function<void()>& build) {
  refuse_if_repeated([&] {
    check_out();
    return about_head_files(side, sources_opened_in(folders_of_head(side), build));
  });
}

listed_target list_watched(const watched_side& side, const build_tree& tree, const target& declared,
                           const name_filter& wanted, const settings& given) {
  auto trial = declared;
  trial.variables["PYTHONDONTWRITEBYTECODE"] = "1";  // beside the user's modules, if those are what it imports
  listed_target listed;
  bool has_run = false;
  const auto list_and_run = [&] {
    listed = list_in(tree, trial, given);
    has_run = listed.first_run.has_value();
    // A program may load its code only when a case needs it.
    if (const auto cases = cases_matching(listed, wanted); !listed.unlisted && !has_run && !cases.empty()) {
      const auto ended = supervisor(listed, given).run({cases});
      has_run = std::any_of(ended.begin(), ended.end(), [](const auto& one) { return !one.measurements.empty(); });
    }
  };
  refuse_if_repeated([&] {
    auto folders = folders_of_head(side);
    const auto installed =
        side.how == built_by::cmake ? std::nullopt : std::make_optional<installed_copies>(side, declared, folders);
    const auto opened = sources_opened_in(folders, list_and_run);
    auto found = about_head_files(side, opened);
    if (!found.empty() || !installed) return found;
    found = installed->about(opened, side.title);
    const auto is_its_own = [&side](const fs::path& file) { return side.owns(file); };
    const auto is_made = [&](const std::string& word) {
      return side.has_made((declared.folder / word).lexically_normal());
    };
    if (found.empty() && has_run && std::none_of(opened.begin(), opened.end(), is_its_own) &&
        std::none_of(declared.command.begin(), declared.command.end(), is_made)) {
      found[side.folders.checkout] = formatted(
          "{} opens no file of {}, so both sides would run the same code.\nName the program by the path at which "
          "it is built in the repository.",
          declared.name, side.title);
    }
    return found;
  });
  // A source may keep a process alive, which must not have a variable that the other side lacks.
  if (!listed.first_run && !listed.unlisted) return list_in(tree, declared, given);
  listed.variables = declared.variables;
  return listed;
}

listed_target list_configured(const watched_side& side, const build_tree& tree, const target& declared,
                              const name_filter& wanted, const settings& given) {
  const fs::path program = declared.command.at(0);
  const bool is_built_here = side.owns(fs::weakly_canonical(program)) && program.is_absolute() && is_compiled(program);
  return declared.is_kernel_check() || is_built_here ? list_in(tree, declared, given)
                                                     : list_watched(side, tree, declared, wanted, given);
}

}  // namespace cugate::core

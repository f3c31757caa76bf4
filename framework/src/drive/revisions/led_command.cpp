#include "drive/revisions/led_command.hpp"

#include <algorithm>

#include "drive/revisions/code_places.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

bool is_there(const fs::path& path) {
  std::error_code not_a_path;
  return fs::exists(path, not_a_path);
}

// A link such as bazel-bin leads out of the head, and still has its twin.
fs::path in_head(const head_files& head, const fs::path& named) {
  const auto plain = named.lexically_normal();
  return head.holds(plain) ? plain : head.resolved(named);
}

bool is_in_environment(const head_files& head, fs::path path) {
  for (; head.holds(path) && path != head.folders().checkout; path = path.parent_path()) {
    if (is_environment(path)) return true;
  }
  return false;
}

// What a relative path would no longer reach from another checkout, and is meant to.
bool is_out_of_reach(const watched_side& side, const fs::path& folder, const std::string& relative) {
  const auto path = (folder / relative).lexically_normal();
  if (relative.empty() || relative.front() == '/' || !is_there(path) || side.owns(path)) return false;
  if (side.has_made((led_folder(side, folder) / relative).lexically_normal())) return false;
  return !side.head.holds(path) ||
         (is_in_environment(side.head, path) && !is_there(side.head.twin(path, side.folders)));
}

std::string led_word(const watched_side& side, const fs::path& folder, std::string word) {
  const auto value = starts_with(word, "-") ? word.find('=') + 1 : 0;
  if (const auto path = word.substr(value); contains(path, "/") && is_out_of_reach(side, folder, path))
    return word.replace(value, path.size(), (folder / path).lexically_normal());
  return with_paths_replaced(word, [&side](const fs::path& named) {
    const auto path = in_head(side.head, named);
    if (!side.head.holds(path) || side.owns(path)) return named;
    const auto twin = side.head.twin(path, side.folders);
    const bool is_lent = !side.head.is_tracked(path) && is_there(path) && !is_there(twin);
    return is_lent ? named : twin;
  });
}

// The first that the command names in the head, and that the side lacks. Only a failure shows that it is an input.
std::optional<fs::path> lacking_path(const watched_side& side, const target& benchmark) {
  for (const auto& word : benchmark.command) {
    for (const auto& part : split(replace_all(replace_all(word, "::", "\n"), "=", "\n") + '\n' + word, '\n')) {
      const auto path = in_head(side.head, benchmark.folder / part);
      if (side.head.holds(path) && !side.owns(path) && is_there(path) && !is_in_environment(side.head, path) &&
          !is_there(side.head.twin(path, side.folders)))
        return path;
    }
  }
  return std::nullopt;
}

[[noreturn]] void refuse_lacking(const watched_side& side, const fs::path& path) {
  const auto lack = formatted("{} has no {}{}", side.title, display_path(path), fs::is_directory(path) ? "/" : "");
  if (side.how == built_by::user) throw input_error(lack);
  const bool may_be_built = !side.head.is_tracked(path);
  if (may_be_built && is_compiled(path)) throw input_error(lack + ". Give a --build that makes it.");
  throw input_error(formatted("{}. To give each revision yours, add --keep {}{}", lack, shell_word(display_path(path)),
                              may_be_built ? ", or else a --build that makes it" : ""));
}

// Nothing is run, so the names are all that there is to check.
void name_own_binaries(const watched_side& side, target& led) {
  for (auto& word : led.command) {
    const auto path = (led.folder / word).lexically_normal();
    if (!side.owns(path) && !side.has_made(path)) {
      throw input_error(formatted("both sides would check the one {}. Name what --build makes in the repository.",
                                  display_path(path)));
    }
    word = path;
  }
}

}  // namespace

fs::path led_folder(const watched_side& side, const fs::path& folder) {
  if (side.owns(folder)) return folder;
  return side.head.holds(folder) ? side.head.twin(folder, side.folders) : side.folders.checkout;
}

variable_changes led_variables(const watched_side& side, const fs::path& folder, stage when) {
  variable_changes whole;
  for (const auto& [name, value] : environment_with({})) {
    if (!is_search_path(name)) continue;
    auto entries = split(value, ':');
    for (auto& entry : entries) {
      if (is_out_of_reach(side, folder, entry)) entry = (folder / entry).lexically_normal();
    }
    if (entries != split(value, ':')) whole[name] = join(entries, ":");
  }
  auto changes = variables_for(side.folders, side.head, whole, when, [&](const fs::path& path) {
    return side.head.is_loose(path) && !side.kept.holds(path);
  });
  changes["PWD"] = led_folder(side, folder);
  if (side.how == built_by::user) return changes;
  // These tools build when they are run, and would do so in one place for both sides.
  changes["TORCH_EXTENSIONS_DIR"] = side.folders.checkout / ".torch_extensions";
  const fs::path targets = environment_with(changes)["CARGO_TARGET_DIR"];
  if (targets.is_absolute() && !side.owns(targets)) changes["CARGO_TARGET_DIR"] = std::nullopt;
  return changes;
}

std::string led_shell_command(const watched_side& side, const std::string& text) {
  return with_paths_replaced(text, [&side](const fs::path& named) {
    const auto path = in_head(side.head, named);
    if (!side.head.holds(path) || is_in_environment(side.head, path)) return named;
    if (const auto top = side.folders.checkout.string(); shell_word(top) != top)
      throw input_error(formatted("--build names {}; give it as a relative path", named.string()));
    return side.head.twin(path, side.folders);
  });
}

listed_target list_led(const watched_side& side, const target& benchmark, bool is_watched, const name_filter& wanted,
                       const settings& given) {
  auto led = benchmark;
  led.folder = led_folder(side, benchmark.folder);
  led.variables = led_variables(side, benchmark.folder, stage::measuring);
  for (auto& word : led.command) word = led_word(side, benchmark.folder, word);
  const auto lacking = lacking_path(side, benchmark);
  if (led.is_kernel_check()) {
    if (lacking) refuse_lacking(side, *lacking);
    name_own_binaries(side, led);
  }
  const auto tree = bare_tree(led);
  const char* limits =
      side.how == built_by::user ? "" : "; a checkout has only the files in git, of --keep and of --build";
  listed_target listed;
  try {
    const bool runs_watched = is_watched && !led.is_kernel_check();
    listed = runs_watched ? list_watched(side, tree, led, wanted, given) : list_in(tree, led, given);
  } catch (const unusable_command& failure) {
    if (lacking) refuse_lacking(side, *lacking);
    throw input_error(formatted("in {}, {}{}", side.title, failure.what(), limits));
  }
  if (listed.unlisted && listed.unlisted->error && listed.unlisted->error->code != error_code::timed_out) {
    if (lacking) refuse_lacking(side, *lacking);
    listed.unlisted->error->why += limits;
  }
  return listed;
}

}  // namespace cugate::core

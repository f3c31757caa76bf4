#include "build_tree.hpp"

#include "support/errors.hpp"
#include "support/text.hpp"
#include "workers/results_folder.hpp"
#include "workers/worker.hpp"

namespace cugate::cli {
namespace {

using core::formatted;

// The source folder on the first line, then a target's name and its executable on alternate lines.
std::vector<std::string> manifest_of(const build_options& build) {
  const auto folder = fs::path(build.folder) / "CMakeFiles" / "cugate";
  const auto manifests = core::files_below(folder, {".targets"});
  if (manifests.empty()) {
    throw core::input_error(
        formatted("{} is not the top of a build tree that calls cugate_add_perf_tests", build.folder));
  }
  const auto chosen = manifests.size() == 1 ? manifests.front() : folder / formatted("for-{}.targets", build.config);
  if (!fs::exists(chosen)) {
    throw core::input_error(
        formatted("{} has several configurations; choose one of them, as in -C Release", build.folder));
  }
  return core::split(core::read_file(chosen), '\n');
}

}  // namespace

build_tree locate_build(const build_options& build) {
  return {{}, {}, core::results_in(fs::absolute(build.folder)), manifest_of(build).at(0)};
}

build_tree read_build(const build_options& build, bool forgiving) {
  auto tree = locate_build(build);
  const auto lines = manifest_of(build);
  for (std::size_t i = 1; i + 1 < lines.size(); i += 2) {
    try {
      tree.targets.push_back(core::inventory_of(lines[i + 1]));
    } catch (const core::input_error&) {
      if (!forgiving) throw;
      tree.unlisted.insert(lines[i]);
    }
  }
  return tree;
}

std::set<std::string> baseline_folders(const build_tree& tree) {
  std::set<std::string> folders;
  for (const auto& target : tree.targets) folders.insert(target.baselines);
  return folders;
}

orphan_finder::orphan_finder(const build_tree& tree, const fs::path& baselines) : unlisted_(tree.unlisted) {
  for (const auto& target : tree.targets) {
    if (fs::weakly_canonical(target.baselines) != fs::weakly_canonical(baselines)) continue;
    targets_.insert(target.target);
    for (const auto& test : target.tests) tests_.insert(test.id);
  }
}

orphan_kind orphan_finder::operator()(const core::identity& id) const {
  if (id.target.empty() || unlisted_.count(id.target) != 0) return orphan_kind::none;
  if (targets_.count(id.target) == 0) return orphan_kind::target_is_gone;
  return tests_.count(id.test_case()) != 0 ? orphan_kind::none : orphan_kind::test_is_gone;
}

std::string orphan_reason(orphan_kind kind, const core::identity& id) {
  const auto cause = kind == orphan_kind::target_is_gone
                         ? formatted("this build has no target {}", id.target)
                         : formatted("its test is renamed, deleted or disabled in {}", id.target);
  return formatted("it has a baseline, but {}; use cugate rename or cugate prune", cause);
}

}  // namespace cugate::cli

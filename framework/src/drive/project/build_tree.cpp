#include "drive/project/build_tree.hpp"

#include <algorithm>

#include "drive/project/printed_parameters.hpp"
#include "drive/sources/sources.hpp"
#include "io/formats/manifest.hpp"
#include "support/cpu.hpp"
#include "support/text.hpp"

namespace cugate::core {

const target& build_tree::target_named(const std::string& name) const {
  const auto found = std::find_if(targets.begin(), targets.end(),
                                  [&name](const target& one) { return one.as_one_case().name == name; });
  if (found == targets.end()) throw input_error(formatted("{} has no target {}", location.build().string(), name));
  return *found;
}

std::string build_tree::name() const { return is_bare ? targets.front().name : display_path(location.build()); }

std::set<std::string> build_tree::baseline_folders() const {
  std::set<std::string> folders;
  for (const auto& one : targets) folders.insert(one.baselines);
  return folders;
}

build_tree read_build(const build_options& build) {
  const auto listed = read_manifest(build.folder, build.config);
  build_tree tree{{listed.build, listed.source, build.folder}, listed.config, {}};
  tree.can_be_built = !tree.location.has_moved() && listed.host == host_name() &&
                      (fs::path(listed.cmake).is_relative() || fs::exists(listed.cmake));
  for (const auto& file : listed.target_files) {
    auto& read =
        tree.targets.emplace_back(read_target(file, [&](const fs::path& path) { return tree.location.of(path); }));
    read.variables = build.variables;
    read.axes = build.axes;
  }
  return tree;
}

build_tree bare_tree(target declared) {
  if (declared.folder.empty()) declared.folder = fs::current_path();
  const auto here = declared.folder;
  return {{here, here, here}, "", {std::move(declared)}, true};
}

listed_target list_in(const build_tree& tree, const target& declared, const settings& given) try {
  auto listed = list_target(declared, given);
  adopt_stored_parameters(listed.cases, declared.baselines);
  return listed;
} catch (const input_error& failure) {
  if (tree.is_bare) throw unusable_command(failure.what());
  return unlisted_target(declared, failed_case(declared.as_one_case(), {failure.what()}));
}

std::vector<listed_target> list_all(const build_tree& tree, const settings& given) {
  std::vector<listed_target> listed;
  listed.reserve(tree.targets.size());
  for (const auto& one : tree.targets) listed.push_back(list_in(tree, one, given));
  return listed;
}

void require_listed(const std::vector<listed_target>& targets) {
  for (const auto& one : targets) {
    if (one.unlisted && one.unlisted->error) throw input_error(one.unlisted->error->why);
  }
}

}  // namespace cugate::core

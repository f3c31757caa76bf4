#include "drive/project/prune.hpp"

#include "drive/project/kernel_targets.hpp"
#include "drive/project/orphans.hpp"
#include "io/formats/baseline_store.hpp"
#include "support/name_filter.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

template <class Predicate>
void remove_entries(const fs::path& folder, const prune_request& asked, pruning& done, Predicate doomed) {
  const name_filter wanted(asked.only), on_device(asked.device);
  auto store = baseline_store::locked(folder);
  for (auto* suite : store.all()) {
    for (auto at = suite->entries.begin(); at != suite->entries.end() && on_device(suite->device);) {
      const bool goes = wanted(at->second.name) && doomed(suite->device, at->second);
      if (goes) done.removed.emplace_back(at->second.name, suite->device);
      at = goes ? suite->entries.erase(at) : std::next(at);
    }
  }
  store.save();
}

std::set<std::pair<std::string, identity>> gone_kernels(const build_tree& tree, const fs::path& folder, pruning& done) {
  std::set<std::pair<std::string, identity>> gone;
  for (const auto& checked : tree.targets) {
    if (!checked.is_kernel_check() || checked.baselines != folder) continue;
    for (const auto& kernel : kernels_of(tree, checked, false, false)) {
      if (is_gone_kernel(kernel)) gone.emplace(kernel.device, kernel.id);
      if (kernel.device.empty())
        done.kept.push_back(kernel.failure() != nullptr ? kernel.failure()->why : kernel.skip()->why);
    }
  }
  return gone;
}

}  // namespace

pruning prune_orphans(const build_tree& tree, const prune_request& asked, const settings& given) {
  const auto targets = list_all(tree, given);
  require_listed(targets);
  pruning done;
  if (tree.is_bare && targets.front().unlisted)
    done.kept.push_back(formatted("all of {}: {}", tree.name(), targets.front().unlisted->skip->why));
  for (const auto& folder : tree.baseline_folders()) {
    const orphan_finder orphan(targets, folder);
    const auto gone = gone_kernels(tree, folder, done);
    remove_entries(folder, asked, done, [&](const std::string& device, const baseline_entry& entry) {
      const auto& only = tree.targets.front();  // a command line says nothing of the other programs in its folder
      if (tree.is_bare && (entry.id.target != only.name || entry.id.is_kernel() != only.is_kernel_check()))
        return false;
      const auto kind = orphan(entry.id);
      // A target may be missing from this build alone, for want of CUDA or a library.
      if (kind == orphan_kind::target_is_gone && !asked.chooses()) {
        done.kept.push_back(formatted("{}: this build has no target {}; choose it with --only to remove it", entry.name,
                                      entry.id.target));
        return false;
      }
      return kind != orphan_kind::none || gone.count({device, entry.id}) != 0;
    });
  }
  return done;
}

pruning prune_chosen(const fs::path& baselines, const prune_request& asked) {
  pruning done;
  remove_entries(baselines, asked, done, [](const auto& /*device*/, const auto& /*entry*/) { return true; });
  if (done.removed.empty()) throw input_error("no entry matches");
  return done;
}

}  // namespace cugate::core

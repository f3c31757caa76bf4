#include <iostream>
#include <set>

#include "commands.hpp"
#include "formats/baseline_file.hpp"
#include "selection.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugate::cli {
namespace {

using core::formatted;

std::optional<core::baseline_entry> renamed(core::baseline_entry entry, const rename_options& options) {
  auto& id = entry.id;
  if (options.target) {
    if (id.target != options.from) return std::nullopt;
    id.target = options.to;
    return entry;
  }
  const auto old_test = id.test;
  if (old_test == options.from) {
    id.test = options.to;
  } else if (core::suite_of(id) == options.from) {
    id.test.replace(id.target.empty() ? 0 : old_test.find('.') - options.from.size(), options.from.size(), options.to);
  } else {
    return std::nullopt;
  }
  // A typed test's name has the type between the suite and the test, so the two are replaced apart.
  const auto old_parts = core::split(old_test, '.');
  const auto new_parts = core::split(id.test, '.');
  if (core::starts_with(entry.name, old_test)) {
    entry.name.replace(0, old_test.size(), id.test);
  } else if (old_parts.size() == 2 && new_parts.size() == 2) {
    entry.name = core::replace_all(entry.name, '.' + old_parts[1], '.' + new_parts[1])
                     .replace(0, old_parts[0].size(), new_parts[0]);
  }
  return entry;
}

}  // namespace

int rename(const rename_options& options) {
  require_folder(options.baselines, "--baselines");
  if (options.from.empty() || options.to.empty()) throw core::input_error("a name must not be empty");
  auto store = core::baseline_store::locked(options.baselines);
  std::vector<std::pair<const core::baseline_suite*, core::baseline_entry>> moved;
  std::set<fs::path> sources;
  for (auto& [path, suite] : store.all()) {
    for (auto at = suite.entries.begin(); at != suite.entries.end();) {
      auto entry = renamed(at->second, options);
      if (entry) moved.emplace_back(&suite, std::move(*entry));
      if (entry) sources.insert(path);
      at = entry ? suite.entries.erase(at) : std::next(at);
    }
  }
  if (moved.empty()) throw core::input_error(formatted("no entry belongs to '{}'", options.from));

  std::set<fs::path> destinations;
  for (auto& [source, entry] : moved) {
    auto& suite = store.suite(source->device, entry.id);
    if (suite.find(entry.id) != nullptr) {
      throw core::input_error(formatted("{} already has a baseline on {}; prune it first", entry.name, suite.device));
    }
    const auto path = store.path_of(suite.device, entry.id);
    if (!fs::exists(path)) suite = {suite.device, source->tolerance, source->note, suite.entries};
    destinations.insert(path);
    suite.entries[entry.id] = entry;
  }
  // The new files first: if the process dies between the two, an entry is doubled and not lost.
  for (const auto& path : destinations) store.save(path);
  for (const auto& path : sources) {
    auto& left = store.all().at(path);
    if (left.entries.empty() && !options.target && path.stem() == core::path_part(options.from)) left = {};
    store.save(path);
  }
  std::cout << "entries renamed: " << moved.size() << '\n';
  return gate_holds;
}

}  // namespace cugate::cli

#include "formats/baseline_file.hpp"

#include "formats/model_json.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

constexpr const char* format_name = "cugate-baseline";
constexpr int format_version = 1;

}  // namespace

baseline_suite parse_baseline(std::string_view text, const std::string& source) {
  const auto document = parse_json(text, source);
  const field root(document, source);
  if (root.text_or("format") != format_name)
    root.fail(formatted("not a baseline: its \"format\" is not {}", format_name));
  root.require_version(format_version);
  root.allow_only({"format", "version", "device", "tolerance", "note", "entries"});
  baseline_suite suite{root.at("device").text(), tolerance_in(root), root.text_or("note"), {}};
  for (const auto& item : root.at("entries").items()) {
    auto entry = read_baseline_entry(item);
    if (suite.find(entry.id) != nullptr) item.fail(formatted("{} has two entries; delete one", entry.name));
    suite.entries[entry.id] = std::move(entry);
  }
  return suite;
}

std::string baseline_text(const baseline_suite& suite) {
  json document = {{"format", format_name}, {"version", format_version}, {"device", suite.device}};
  put(document, "tolerance", json_of(suite.tolerance));
  put(document, "note", suite.note);
  auto& entries = document["entries"] = json::array();
  for (const auto& item : suite.entries) entries.push_back(json_of(item.second));
  return readable_json(document);
}

baseline_store baseline_store::locked(const fs::path& folder) {
  fs::create_directories(folder);
  baseline_store store(folder);
  store.lock_ = std::make_unique<file_lock>(folder, "the baselines", std::chrono::minutes(5));
  for (const auto& draft : files_below(folder, {".tmp"})) {  // left by a writer that was killed
    if (draft.stem().stem().extension() == ".json") fs::remove(draft);
  }
  return store;
}

fs::path baseline_store::device_folder(const std::string& device) const {
  return folder_ / path_part(replace_all(device, " ", "_"));
}

fs::path baseline_store::path_of(const std::string& device, const identity& id) const {
  return device_folder(device) / (path_part(suite_of(id)) + ".json");
}

baseline_suite& baseline_store::load(const fs::path& path) {
  if (const auto found = suites_.find(path); found != suites_.end()) return found->second;
  auto suite = parse_baseline(read_file(path), path.string());
  for (const auto& [id, entry] : suite.entries) {
    // Nothing would ever look for it here.
    if (const auto proper = path_of(suite.device, id); proper != path) {
      throw input_error(
          formatted("{}: {} on {} belongs in {}", path.string(), entry.name, suite.device, proper.string()));
    }
  }
  return suites_[path] = std::move(suite);
}

baseline_suite& baseline_store::suite(const std::string& device, const identity& id) {
  const auto path = path_of(device, id);
  if (suites_.count(path) == 0 && !fs::exists(path)) suites_[path].device = device;
  auto& found = load(path);
  if (found.device != device) {
    throw input_error(formatted("{}: holds baselines of '{}', not of '{}'", path.string(), found.device, device));
  }
  return found;
}

std::map<fs::path, baseline_suite>& baseline_store::all() {
  for (const auto& path : files_below(folder_, {".json"})) load(path);
  return suites_;
}

std::vector<const baseline_suite*> baseline_store::suites_of(const std::string& device) {
  std::vector<const baseline_suite*> found;
  for (const auto& path : files_below(device_folder(device), {".json"})) found.push_back(&load(path));
  return found;
}

void baseline_store::save(const fs::path& path) const {
  const auto& suite = suites_.at(path);
  if (suite.entries.empty() && suite.note.empty() && suite.tolerance == tolerance{}) {
    fs::remove(path);
  } else {
    write_file(path, baseline_text(suite));
  }
}

}  // namespace cugate::core

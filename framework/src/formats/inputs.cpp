#include "formats/inputs.hpp"

#include <algorithm>
#include <fstream>

#include "comparison/differences.hpp"
#include "formats/google_benchmark.hpp"
#include "formats/imported.hpp"
#include "formats/nvbench.hpp"
#include "formats/plain_samples.hpp"
#include "formats/result_file.hpp"
#include "support/errors.hpp"
#include "support/git.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

constexpr std::uintmax_t largest_lines_file_bytes = std::uintmax_t{4} << 30;
constexpr std::size_t longest_line_bytes = std::size_t{16} << 20;

// Reads the lines that hold anything, without ever holding more than the longest allowed.
class line_reader {
 public:
  explicit line_reader(const fs::path& path) : path_(path.string()), in_(open_file(path, largest_lines_file_bytes)) {}

  /// False at the end, and at a line that is too long.
  bool next() {
    while (in_.getline(buffer_.get(), longest_line_bytes)) {
      ++number_;
      line_ = {buffer_.get(), static_cast<std::size_t>(in_.gcount()) - (in_.eof() ? 0 : 1)};
      if (starts_with(line_, "\xEF\xBB\xBF")) line_.remove_prefix(3);
      if (line_.find_first_not_of(" \t\r") != std::string_view::npos) return true;
    }
    return false;
  }

  bool at_end() const { return in_.eof(); }
  std::string_view line() const { return line_; }
  std::string place(std::size_t ahead = 0) const { return formatted("{}:{}", path_, number_ + ahead); }

 private:
  std::string path_;
  std::ifstream in_;
  std::unique_ptr<char[]> buffer_{new char[longest_line_bytes]};  // left untouched, so it costs what is used
  std::string_view line_;
  std::size_t number_ = 0;
};

bool is_plain_samples(const json& value) { return value.is_object() && value.contains("samples"); }

std::vector<result> read_document(const fs::path& path) {
  const auto document = parse_json(read_file(path), path.string());
  const field root(document, path.string());
  if (is_plain_samples(document)) return {read_plain_samples(root)};
  if (document.is_object() && root.find("format")) return read_cugate_results(root);
  if (document.contains("benchmarks")) {
    if (document.contains("context")) return read_google_benchmark(root);
    if (document.contains("meta") || document.contains("devices")) return read_nvbench(root, path);
  }
  if (document.is_array() && !document.empty() && is_plain_samples(document.front())) {
    root.fail("plain samples are JSON Lines: write one object on each line, with no list around them");
  }
  root.fail("not cugate results, plain samples, nvbench JSON or Google Benchmark JSON");
}

// A whole object on the first line that is no other format's document.
bool starts_plain_samples(const line_reader& lines) {
  const auto line = lines.line();
  if (line[line.find_last_not_of(" \t\r")] != '}') return false;
  try {
    const auto first = parse_json(line, lines.place());
    return is_plain_samples(first) || (!first.contains("format") && !first.contains("benchmarks"));
  } catch (const input_error&) {
    return false;  // the start of a document, or a fault that reading it as one reports
  }
}

void read_one_file(const fs::path& path, const std::function<void(result)>& add) {
  line_reader lines(path);
  const bool has_line = lines.next();
  if (!has_line && lines.at_end()) throw input_error(formatted("{}: the file is empty", path.string()));
  if (!has_line || !starts_plain_samples(lines)) {
    for (auto& measured : read_document(path)) add(std::move(measured));
    return;
  }
  do {
    const auto value = parse_json(lines.line(), lines.place());
    add(read_plain_samples(field(value, lines.place())));
  } while (lines.next());
  if (!lines.at_end()) {
    throw input_error(
        formatted("{}: longer than the limit of {} MiB for a line", lines.place(1), longest_line_bytes >> 20));
  }
}

void add_warning(result& pooled, const std::string& warning) {
  if (std::find(pooled.warnings.begin(), pooled.warnings.end(), warning) == pooled.warnings.end()) {
    pooled.warnings.push_back(warning);
  }
}

void add_runs(result& pooled, std::vector<run> runs) {
  for (auto& added : runs) {
    const auto same = std::find_if(pooled.runs.begin(), pooled.runs.end(),
                                   [&](const run& taken) { return taken.id == added.id && taken.card == added.card; });
    if (same == pooled.runs.end()) {
      pooled.runs.push_back(std::move(added));
    } else if (is_imported(pooled)) {  // one file, with its sample files and without
      if (added.samples_us.size() > same->samples_us.size()) *same = std::move(added);
    } else if (same->samples_us != added.samples_us) {
      pooled.error =
          formatted("{}: the run '{}' appears twice with different samples; give each process a run name of its own",
                    pooled.name, added.id);
    }
  }
}

void pool(result& pooled, result added) {
  if (!pooled.error.empty()) return;
  if (!added.error.empty() || (pooled.skipped.empty() && !added.skipped.empty())) {
    pooled = std::move(added);
    return;
  }
  if (!pooled.skipped.empty()) return;
  if (is_imported(pooled) && pooled.work.empty()) pooled.work = added.work;
  if (is_imported(added) && added.work.empty()) added.work = pooled.work;
  auto changes = incomparable_differences(pooled, added);
  // Nothing else tells apart the benchmarks of one name in two programs.
  if (is_imported(pooled) && value_or(pooled.software, "program") != value_or(added.software, "program")) {
    changes.push_back(
        formatted("both {} and {} have a benchmark of this name; give each program its own baselines folder",
                  value_or(pooled.software, "program"), value_or(added.software, "program")));
  }
  if (pooled.limit != added.limit) changes.emplace_back("another limit");
  if (!changes.empty())
    pooled.error = formatted("{}: its runs differ from each other: {}", pooled.name, join(changes, "; "));
  if (pooled.commit != added.commit) add_warning(pooled, "its runs come from more than one commit");
  for (const auto& warning : added.warnings) add_warning(pooled, warning);
  pooled.dirty |= added.dirty;
  if (!pooled.profile) pooled.profile = std::move(added.profile);
  pooled.counters.merge(added.counters);
  add_runs(pooled, std::move(added.runs));
  if (!pooled.error.empty()) pooled.runs.clear();
}

}  // namespace

void result_set::add(result measured) {
  const auto [at, is_new] = results_.try_emplace({measured.device, measured.id});
  if (is_new) {
    at->second = std::move(measured);
  } else {
    pool(at->second, std::move(measured));
  }
}

void result_set::read(const fs::path& path) {
  const auto add_one = [this](result measured) { add(std::move(measured)); };
  if (!fs::is_directory(path)) return read_one_file(path, add_one);
  for (const auto& file : files_below(path, {".json", ".jsonl"})) read_one_file(file, add_one);
}

std::vector<result> result_set::take() {
  std::vector<result> all;
  all.reserve(results_.size());
  while (!results_.empty()) all.push_back(std::move(results_.extract(results_.begin()).mapped()));
  return all;
}

std::vector<result> read_results(const std::vector<fs::path>& paths) {
  result_set gathered;
  for (const auto& path : paths) gathered.read(path);
  return gathered.take();
}

std::vector<result> read_results_by_commit(const fs::path& file) {
  std::map<std::string, result_set> by_commit;
  read_one_file(file, [&by_commit](result measured) {
    auto& gathered = by_commit[measured.commit];
    gathered.add(std::move(measured));
  });
  std::vector<result> all;
  for (auto& item : by_commit) {
    for (auto& measured : item.second.take()) all.push_back(std::move(measured));
  }
  return all;
}

}  // namespace cugate::core

#include "io/formats/inputs.hpp"

#include <algorithm>
#include <fstream>
#include <set>

#include "core/comparison/result_set.hpp"
#include "io/formats/google_benchmark.hpp"
#include "io/formats/history_file.hpp"
#include "io/formats/nvbench.hpp"
#include "io/formats/plain_samples.hpp"
#include "io/formats/pytest_benchmark.hpp"
#include "io/formats/result_file.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

constexpr std::uintmax_t largest_lines_file_bytes = std::uintmax_t{4} << 30;

// Reads the lines that hold anything, without ever holding more than the longest allowed.
class line_reader {
 public:
  explicit line_reader(const fs::path& path) : path_(path.string()), in_(open_file(path, largest_lines_file_bytes)) {}

  /// False at the end, and at a line that is too long.
  bool next() {
    while (in_.getline(buffer_.get(), longest_samples_line_bytes)) {
      ++number_;
      line_ = {buffer_.get(), static_cast<std::size_t>(in_.gcount()) - (in_.eof() ? 0 : 1)};
      if (starts_with(line_, "\xEF\xBB\xBF")) line_.remove_prefix(3);
      if (line_.find_first_not_of(" \t\r") != std::string_view::npos) return true;
    }
    return false;
  }

  /// Whether the line that was too long is one of plain samples, and not a whole document without line breaks.
  bool stopped_in_samples() const {
    const std::string_view start(buffer_.get(), static_cast<std::size_t>(in_.gcount()));
    return contains(start, R"("samples")") && !contains(start, R"("benchmarks")") && !contains(start, R"("format")");
  }

  bool at_end() const { return in_.eof(); }
  std::string_view line() const { return line_; }
  std::string place(std::size_t ahead = 0) const { return formatted("{}:{}", path_, number_ + ahead); }

 private:
  std::string path_;
  std::ifstream in_;
  std::unique_ptr<char[]> buffer_{new char[longest_samples_line_bytes]};  // left untouched, so it costs what is used
  std::string_view line_;
  std::size_t number_ = 0;
};

bool is_plain_samples(const json& value) { return value.is_object() && value.contains("samples"); }

parsed_json parse_document(const fs::path& path) try {
  return parse_json_with_repeats(read_file(path), path.string());
} catch (const syntax_error& failure) {
  throw input_error(
      formatted("{}\nResults are JSON: nvbench writes it with --json <file>, and Google Benchmark with "
                "--benchmark_out=<file> --benchmark_out_format=json",
                failure.what()));
}

std::vector<result> read_document(parsed_json& parsed, const fs::path& path, const settings& given) {
  // Google Benchmark writes a counter's key even if it is also one of its own.
  const bool is_google = parsed.value.contains("benchmarks") && parsed.value.contains("context");
  const auto& document = is_google ? parsed.value : parsed.without_repeats(path.string());
  const field root(document, path.string());
  if (is_plain_samples(document)) return {read_plain_samples(root)};
  if (document.is_object() && root.find("format")) return read_cugate_results(root);
  const bool is_pytest = document.contains("machine_info");
  if (is_google ||
      (document.contains("benchmarks") && (is_pytest || document.contains("meta") || document.contains("devices")))) {
    auto results = is_google   ? read_google_benchmark(root)
                   : is_pytest ? read_pytest_benchmark(root)
                               : read_nvbench(root, path);
    for (auto& read : results) read.device = given.device_class(read.device);
    return results;
  }
  if (document.is_array() && !document.empty() && is_plain_samples(document.front())) {
    root.fail("plain samples are JSON Lines: write one object on each line, with no list around them");
  }
  root.fail("not cugate results, plain samples, or the JSON of nvbench, Google Benchmark or pytest-benchmark");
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

using result_sink = std::function<void(result)>;

// A test that has many measurements keeps them in the same form, and they are no copies.
bool holds_copies(const json& document, const fs::path& path) {
  return document.contains("format") && document.contains("results") && path.filename() != "+all.json";
}

// Verdicts hold copies of the results that they were made from.
void read_result_file(const fs::path& path, const settings& given, const result_sink& add, const result_sink& add_copy,
                      const std::function<void(const result&)>& add_kept = {}) {
  line_reader lines(path);
  const bool has_line = lines.next();
  if (!has_line && lines.at_end()) throw input_error(formatted("{}: the file is empty", path.string()));
  if (has_line ? !starts_plain_samples(lines) : !lines.stopped_in_samples()) {
    auto parsed = parse_document(path);
    if (add_kept && parsed.value.contains("format") && parsed.value["format"] == history_format)
      return read_kept_results(field(parsed.without_repeats(path.string()), path.string()), add_kept);
    const auto& sink = holds_copies(parsed.value, path) ? add_copy : add;
    for (auto& measured : read_document(parsed, path, given)) sink(std::move(measured));
    return;
  }
  for (bool has_more = has_line; has_more; has_more = lines.next()) {
    const auto value = parse_json(lines.line(), lines.place());
    add(read_plain_samples(field(value, lines.place())));
  }
  if (!lines.at_end()) {
    throw input_error(
        formatted("{}: longer than the limit of {} MiB for a line", lines.place(1), longest_samples_line_bytes >> 20));
  }
}

}  // namespace

std::vector<fs::path> result_files(const fs::path& path) {
  return fs::is_directory(path) ? files_below(path, {".json", ".jsonl"}) : std::vector{path};
}

void read_each_result(const fs::path& file, const settings& given, const std::function<void(const result&)>& add) {
  read_result_file(file, given, add, add, add);
}

std::vector<result> read_results(const std::vector<fs::path>& paths, const settings& given) {
  result_set gathered;
  std::map<fs::path, std::vector<result>> verdicts;
  std::set<fs::path> swept;  // verdicts that a folder or a wildcard may have brought in by chance
  std::set<fs::path> folders_with_results;
  for (const auto& path : paths) {
    for (const auto& file : result_files(path)) {
      read_result_file(
          file, given, [&](result read) { gathered.add(std::move(read)); },
          [&](result read) { verdicts[file].push_back(std::move(read)); });
      if (verdicts.count(file) == 0) folders_with_results.insert(file.parent_path());
      if (verdicts.count(file) != 0 && file != path) swept.insert(file);
    }
  }
  std::vector<std::string> left_out;
  for (auto& [file, copies] : verdicts) {
    if (swept.count(file) == 0 && folders_with_results.count(file.parent_path()) == 0) continue;
    if (std::none_of(copies.begin(), copies.end(), [&](const result& copy) { return gathered.is_outdated(copy); }))
      continue;
    left_out.push_back(file.string());
    copies.clear();
  }
  for (auto& item : verdicts) {
    for (auto& copy : item.second) gathered.add(std::move(copy));
  }
  auto results = gathered.take();
  if (!left_out.empty()) {
    results.front().warnings.push_back(
        {formatted("left out {}: verdicts on other runs than the results beside them", join(left_out, ", "))});
  }
  return results;
}

}  // namespace cugate::core

#include "io/formats/perfetto_trace.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <ostream>

#include "core/comparison/measurement_id.hpp"
#include "core/explanation/guilty_spans.hpp"
#include "io/formats/json.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

// The format has only processes and threads. Here they are groups of tracks, and tracks.
enum track_group { guilty_group = 1, host_group, device_group };

struct track {
  track_group group;
  std::string title;

  bool operator<(const track& other) const { return std::tie(group, title) < std::tie(other.group, other.title); }
};

// Perfetto puts a track's own number after its title, so none ends in one.
track track_of(const span& one) {
  if (one.kind == part_kind::range) return {host_group, "NVTX ranges"};
  if (one.kind == part_kind::host_code) return {host_group, "host code"};
  if (one.kind == part_kind::page_faults) return {device_group, "page faults"};
  if (one.kind != part_kind::driver_call) return {device_group, formatted("stream {}'s work", one.lane)};
  return {host_group, one.lane == 0 ? "calls of CUDA" : formatted("thread {}'s calls of CUDA", one.lane)};
}

class event_writer {
 public:
  event_writer(std::ostream& out, double origin_us) : out_(out), origin_us_(origin_us) {}

  void name_group(track_group group, const std::string& title) {
    write({{"ph", "M"}, {"name", "process_name"}, {"pid", group}, {"args", {{"name", title}}}});
  }

  // Perfetto drops a slice that overlaps another of its track, so a track has as many rows as that takes.
  void write_track(const track& where, std::vector<const span*> spans) {
    std::stable_sort(spans.begin(), spans.end(), [](const span* a, const span* b) {
      return std::pair(a->start_us, b->end_us) < std::pair(b->start_us, a->end_us);
    });
    std::vector<double> row_ends;
    for (const auto* one : spans) {
      const double start = nanoseconds(one->start_us);
      const double end = std::max(start, nanoseconds(one->end_us));
      const auto is_free = [&](double row_end) { return row_end <= start || one->kind == part_kind::range; };
      const auto row = std::find_if(row_ends.begin(), row_ends.end(), is_free) - row_ends.begin();
      const auto thread = rows_ + row + 1;
      if (row_ends.begin() + row == row_ends.end()) {
        row_ends.emplace_back();
        write({{"ph", "M"},
               {"name", "thread_name"},
               {"pid", where.group},
               {"tid", thread},
               {"args", {{"name", where.title}}}});
      }
      row_ends.begin()[row] = end;
      json event = {{"ph", "X"},     {"name", one->name},  {"cat", name_of(one->kind)},  {"pid", where.group},
                    {"tid", thread}, {"ts", start / 1000}, {"dur", (end - start) / 1000}};
      if (!one->range.empty()) event["args"]["range"] = one->range;
      write(event);
    }
    rows_ += static_cast<std::ptrdiff_t>(row_ends.size());
  }

 private:
  double nanoseconds(double us) const { return std::round((us - origin_us_) * 1000); }
  void write(const json& event) { out_ << std::exchange(separator_, ",\n") << compact_json(event); }

  std::ostream& out_;
  double origin_us_;
  const char* separator_ = "\n";
  std::ptrdiff_t rows_ = device_group;  // a thread with the number of a process would be that process's main one
};

}  // namespace

bool leaves_a_trace(const judged& item) {
  const auto& seen = item.result.profile;
  return (item.verdict.fails || item.verdict.kind == outcome::regressed) && seen && !seen->spans.empty();
}

void write_trace(const fs::path& path, const judged& item) {
  const auto& spans = item.result.profile.value().spans;
  const auto guilty = guilty_spans(spans, item.verdict.account);
  std::map<track, std::vector<const span*>> tracks;
  double origin_us = 0;
  for (const auto& one : spans) {
    tracks[track_of(one)].push_back(&one);
    origin_us = std::min(origin_us, one.start_us);
  }
  for (const auto& one : guilty) tracks[{guilty_group, "guilty"}].push_back(&one);
  write_file(path, [&](std::ostream& out) {
    out << R"({"traceEvents":[)";
    event_writer writer(out, origin_us);
    if (!guilty.empty()) writer.name_group(guilty_group, "Where " + item.result.name + " became slower");
    writer.name_group(host_group, "Host");
    writer.name_group(device_group, item.result.device);
    for (auto& [where, own] : tracks) writer.write_track(where, std::move(own));
    out << "\n],"
        << R"("displayTimeUnit":"ns"})" << '\n';
  });
}

void leave_trace(const fs::path& folder, judged& item) {
  item.trace.clear();
  if (!leaves_a_trace(item)) return;
  constexpr std::size_t longest_name = 100;
  auto name = item.result.name.substr(0, longest_name);
  std::replace_if(
      name.begin(), name.end(), [](unsigned char c) { return c > 127 || std::isalnum(c) == 0; }, '_');
  const auto path =
      folder / formatted("{}-{}{}", name, measurement_id(item.result.device, item.result.id), trace_extension);
  write_trace(path, item);
  item.trace = display_path(path);
}

void replace_traces(const fs::path& folder, gate_report& report) {
  for (auto& item : report.results) item.trace.clear();
  if (folder.empty()) return;
  for (const auto& stale : files_below(folder, {trace_extension})) fs::remove(stale);
  std::error_code not_empty;
  if (fs::is_directory(fs::symlink_status(folder))) fs::remove(folder, not_empty);
  for (auto& item : report.results) leave_trace(folder, item);
}

}  // namespace cugate::core

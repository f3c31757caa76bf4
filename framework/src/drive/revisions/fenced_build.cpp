#include "drive/revisions/fenced_build.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <utility>

#include "drive/project/cmake_build.hpp"
#include "drive/revisions/code_places.hpp"
#include "drive/revisions/tool_caches.hpp"
#include "drive/revisions/write_fence.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

// The fence cannot leave a hole in a folder, so one that holds a guarded place is let in by its other parts.
void add_writable(const fs::path& store, const std::set<fs::path>& guarded, std::vector<fs::path>& writable) {
  const auto next = guarded.lower_bound(store);
  if (next == guarded.end() || !is_below(store, *next)) return writable.push_back(store);
  std::error_code unreadable;
  if (*next == store || is_environment(store)) return;
  for (const auto& item : fs::directory_iterator(store, unreadable)) {
    if (!item.is_symlink()) add_writable(item, guarded, writable);
  }
}

// When each was last written. Installing may keep a file's time of modification, but not this one.
std::set<std::pair<fs::path, std::int64_t>> state_of_code(const std::set<fs::path>& places) {
  std::set<std::pair<fs::path, std::int64_t>> state;
  const auto add = [&state](const fs::path& path) {
    if (struct stat status{}; stat(path.c_str(), &status) == 0)
      state.emplace(path, status.st_ctim.tv_sec * 1'000'000'000 + status.st_ctim.tv_nsec);
  };
  std::error_code unreadable;
  for (const auto& place : places) {
    if (fs::is_regular_file(place, unreadable)) add(place);
    for (const auto& item : fs::directory_iterator(place, unreadable)) {
      if (item.path().extension() == ".pth" || is_code(item))
        add(item.is_directory(unreadable) ? item.path() / "__init__.py" : item.path());
    }
  }
  return state;
}

// Changes whenever a descendant of the process starts, ends, or has computed for another hundredth of a second.
std::string activity_below(const fs::path& process) {
  std::string activity;
  std::error_code gone;
  for (fs::directory_iterator thread(process / "task", gone); thread != end(thread); thread.increment(gone)) {
    std::ifstream children(thread->path() / "children");
    for (std::string child, status; children >> child;) {
      std::getline(std::ifstream("/proc/" + child + "/stat"), status);
      const auto fields = split(status.substr(status.rfind(')') + 1), ' ');
      if (fields.size() > 12) activity += join({child, fields[11], fields[12], activity_below("/proc/" + child)}, " ");
    }
  }
  return activity;
}

}  // namespace

process_result run_fenced(command call, const build_bounds& bounds,
                          const std::function<process_result(const command&)>& run) {
  fs::remove_all(bounds.folder / "tmp");
  fs::create_directories(bounds.folder / "tmp");
  call.variables["TMPDIR"] = bounds.folder / "tmp";
  auto guarded = bounds.never_written;
  guarded.insert({bounds.head.folders().checkout, bounds.head.folders().build});
  std::vector<fs::path> writable = {bounds.folder};
  auto caches = known_caches(call.variables);
  caches.insert(caches.end(), bounds.caches.begin(), bounds.caches.end());
  for (const auto& store : caches) {
    if (store.is_absolute()) add_writable(bounds.head.resolved(store), guarded, writable);
  }
  const write_fence fence(writable);
  return run(fence.around(std::move(call)));
}

void run_build_command(command call, const build_bounds& bounds, const std::string& title) {
  constexpr const char* install_inside = "Have it install below its working directory, as with pip's --target.";
  constexpr std::chrono::hours longest_build(12);
  using clock = std::chrono::steady_clock;
  const auto log = call.output_file = bounds.folder / "build.log";
  const auto end = clock::now() + longest_build;
  call.has_progressed = [&log, end, last = std::string(), due = clock::now()]() mutable {
    if (clock::now() < due || due > end) return false;
    due = clock::now() + std::chrono::milliseconds(250);
    std::error_code not_yet;
    const auto now = formatted("{} {}", fs::file_size(log, not_yet), activity_below("/proc/self"));
    return std::exchange(last, now) != now;
  };
  // Its server writes the object files of every later build too, so it must not start behind the fence.
  run_process({{"sccache", "--start-server"}, {}});

  const auto before = state_of_code(bounds.never_written);
  const auto ended = run_fenced(call, bounds);
  if (!ended.succeeded()) {
    const auto cause = first_error(read_end_of(log, largest_document_bytes) + ended.err);
    const auto ending =
        ended.how != process_end::timed_out ? ended.ending
        : clock::now() > end
            ? formatted("did not end within {} hours", longest_build.count())
            : formatted("neither printed nor computed for {} s, which CUGATE_TIMEOUT sets", call.timeout.count());
    throw input_error(formatted(
        "{} does not build: --build {}{}\nThe whole output is in {}\nIt has only the files in git and those of --keep, "
        "and may write only in {}.",
        title, ending, cause.empty() ? "" : formatted(" ({})", cause), display_path(log), display_path(bounds.folder)));
  }
  for (const auto& file : state_of_code(bounds.never_written)) {  // for a kernel that has no fence
    if (before.count(file) != 0) continue;
    throw input_error(formatted("the build of {} changed {}, so both sides would run that one file. {}", title,
                                display_path(file.first), install_inside));
  }
}

}  // namespace cugate::core

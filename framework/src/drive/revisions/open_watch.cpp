#include "drive/revisions/open_watch.hpp"

#include <poll.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstring>
#include <future>
#include <map>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

[[noreturn]] void refuse_unwatched(const char* limit) {
  throw input_error(
      formatted("the kernel does not tell which files a revision reads, so they may be the head's; raise the sysctl "
                "fs.inotify.{}",
                limit));
}

class open_events {
 public:
  open_events() : queue_(inotify_init1(IN_CLOEXEC | IN_NONBLOCK)) {
    if (queue_ < 0) refuse_unwatched("max_user_instances");
  }
  open_events(const open_events&) = delete;
  open_events& operator=(const open_events&) = delete;
  ~open_events() { close(queue_); }

  void watch(const fs::path& folder) {
    const int number = inotify_add_watch(queue_, folder.c_str(), IN_OPEN | IN_ONLYDIR);
    if (number < 0 && errno == ENOSPC) refuse_unwatched("max_user_watches");
    if (number >= 0) folders_[number] = folder;  // or else it is gone, or nobody may read it
  }

  // The kernel's queue is short, so it is emptied all along.
  std::set<fs::path> collect_until(const std::atomic<bool>& is_over) const {
    std::set<fs::path> opened;
    std::array<char, 1 << 16> buffer{};
    for (pollfd waiting{queue_, POLLIN, 0};; poll(&waiting, 1, 20)) {
      const bool is_last = is_over;
      const auto size = read(queue_, buffer.data(), buffer.size());
      if (size <= 0 && is_last) return opened;
      inotify_event event{};
      for (ssize_t at = 0; at < size; at += static_cast<ssize_t>(sizeof event + event.len)) {
        std::memcpy(&event, buffer.data() + at, sizeof event);
        if ((event.mask & IN_Q_OVERFLOW) != 0) refuse_unwatched("max_queued_events");
        if (event.len > 0 && (event.mask & IN_ISDIR) == 0)
          opened.insert(folders_.at(event.wd) / (buffer.data() + at + sizeof event));
      }
    }
  }

 private:
  int queue_;
  std::map<int, fs::path> folders_;
};

}  // namespace

std::set<fs::path> files_opened_in(const std::set<fs::path>& folders, const std::function<void()>& action) {
  open_events events;
  for (const auto& folder : folders) events.watch(folder);
  std::atomic<bool> is_over = false;
  auto opened = std::async(std::launch::async, [&] { return events.collect_until(is_over); });
  try {
    action();
  } catch (...) {
    is_over = true;
    throw;
  }
  is_over = true;
  return opened.get();
}

}  // namespace cugate::core

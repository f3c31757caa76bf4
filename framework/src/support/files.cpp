#include "support/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <strings.h>
#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <limits>
#include <set>
#include <sstream>
#include <thread>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

[[noreturn]] void fail(const fs::path& path, std::string_view action) {
  throw input_error(formatted("{}: cannot {}: {}", path.string(), action, std::generic_category().message(errno)));
}

}  // namespace

std::ifstream open_file(const fs::path& path, std::uintmax_t limit) {
  std::error_code failure;
  const auto status = fs::status(path, failure);
  if (failure) throw input_error(formatted("{}: cannot read: {}", path.string(), failure.message()));
  if (!fs::is_regular_file(status)) throw input_error(formatted("{}: not a regular file", path.string()));
  if (fs::file_size(path) > limit) {
    throw input_error(formatted("{}: larger than the limit of {} MiB", path.string(), limit >> 20));
  }
  std::ifstream in(path, std::ios::binary);
  if (!in) fail(path, "read");
  return in;
}

std::string read_file(const fs::path& path, std::uintmax_t limit) {
  std::ostringstream content;
  content << open_file(path, limit).rdbuf();
  return content.str();
}

std::string read_end_of(const fs::path& path, std::uintmax_t bytes) {
  auto in = open_file(path, std::numeric_limits<std::uintmax_t>::max());
  const auto size = fs::file_size(path);
  std::string end(std::min(size, bytes), '\0');
  in.seekg(static_cast<std::streamoff>(size - end.size())).read(end.data(), static_cast<std::streamsize>(end.size()));
  return end;
}

void write_file(const fs::path& named, const std::function<void(std::ostream&)>& write) {
  // A rename would replace a device or a descriptor, such as /dev/stdout, instead of writing to it.
  const bool in_place = fs::is_other(named) || (fs::is_symlink(named) && starts_with(named.native(), "/dev/"));
  auto path = named;
  for (int links = 0; !in_place && fs::is_symlink(path) && links < 40; ++links) {
    path = path.parent_path() / fs::read_symlink(path);
  }
  if (path.has_parent_path()) fs::create_directories(path.parent_path());
  const fs::path draft = in_place ? path : fs::path(formatted("{}.{}.tmp", path.string(), getpid()));
  std::ofstream out(draft, std::ios::binary);
  if (out) write(out);
  out.close();
  if (!out) {
    const int cause = errno;
    if (!in_place) unlink(draft.c_str());
    errno = cause;
    fail(path, "write");
  }
  if (!in_place) fs::rename(draft, path);
}

void write_file(const fs::path& path, std::string_view content) {
  write_file(path, [content](std::ostream& out) { out << content; });
}

std::vector<fs::path> files_below(const fs::path& folder, const std::vector<std::string>& extensions) {
  std::vector<fs::path> found;
  if (!fs::is_directory(folder)) return found;
  const auto top = fs::canonical(folder);
  std::set<fs::path> linked = {top};
  for (fs::recursive_directory_iterator at(folder, fs::directory_options::follow_directory_symlink); at != end(at);
       ++at) {
    const auto& item = *at;
    if (item.is_symlink() && item.is_directory()) {
      const auto real = fs::canonical(item);
      if (is_below(top, real) || is_below(real, top) || !linked.insert(real).second) at.disable_recursion_pending();
    }
    const auto extension = item.path().extension();
    const auto matches = [&](const std::string& wanted) { return strcasecmp(wanted.c_str(), extension.c_str()) == 0; };
    if (std::any_of(extensions.begin(), extensions.end(), matches) && item.is_regular_file()) {
      found.push_back(item.path());
    }
  }
  std::sort(found.begin(), found.end());
  return found;
}

void require_folder(const std::string& folder, const char* option) {
  if (!fs::is_directory(folder)) throw input_error(formatted("{}: there is no folder {}", option, folder));
}

bool is_below(const fs::path& folder, const fs::path& path) {
  const auto relative = (folder / path).lexically_normal().lexically_relative(folder);
  return !relative.empty() && *relative.begin() != "..";
}

fs::path seen_from(const fs::path& folder, const fs::path& path) {
  return is_below(folder, path) ? (folder / path).lexically_normal().lexically_relative(folder) : path;
}

std::string display_path(const fs::path& path) { return seen_from(fs::current_path(), path).string(); }

fs::path cache_folder() {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets them
  const char *cache = std::getenv("XDG_CACHE_HOME"), *home = std::getenv("HOME");
  if (cache != nullptr && *cache == '/') return cache;
  return home != nullptr && *home == '/' ? fs::path(home) / ".cache" : fs::path();
}

file_lock::file_lock(const fs::path& path, std::string_view what, std::chrono::seconds patience)
    // NFS locks only a file that is open for writing, which a folder cannot be. O_CREAT on another user's file in /tmp
    // is refused under fs.protected_regular, so it comes last.
    : descriptor_(open(path.c_str(), O_RDWR | O_CLOEXEC)) {
  if (descriptor_ < 0) descriptor_ = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor_ < 0) {
    descriptor_ = open(path.c_str(), O_RDWR | O_CLOEXEC | O_CREAT | O_NOFOLLOW, 0666);
    if (descriptor_ < 0) fail(path, "lock");
    fchmod(descriptor_, 0666);
  }
  const auto start = std::chrono::steady_clock::now();
  bool announced = false;
  while (flock(descriptor_, LOCK_EX | LOCK_NB) != 0) {
    const auto waited = std::chrono::steady_clock::now() - start;
    if (errno != EWOULDBLOCK || waited > patience) {
      const int cause = errno == EWOULDBLOCK ? ETIMEDOUT : errno;
      close(descriptor_);
      errno = cause;
      fail(path, formatted("lock {}", what));
    }
    if (!announced && waited > std::chrono::seconds(2)) {
      std::cerr << "cugate: waiting for " << what << ", which another process holds\n";
      announced = true;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

// Closing is not enough, since the guardian of another thread's process holds a copy of the descriptor.
file_lock::~file_lock() {
  flock(descriptor_, LOCK_UN);
  close(descriptor_);
}

scratch_folder::scratch_folder() {
  auto pattern = (fs::absolute(fs::temp_directory_path()) / "cugate-XXXXXX").string();
  if (mkdtemp(pattern.data()) == nullptr) fail(pattern, "create");
  path_ = pattern;
}

scratch_folder::~scratch_folder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace cugate::core

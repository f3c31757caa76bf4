#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

#include "support/signals.hpp"

namespace cugate::core {

namespace fs = std::filesystem;

constexpr std::uintmax_t largest_document_bytes = std::uintmax_t{256} << 20;

/// Opens a regular file of at most `limit` bytes. Throws an input_error that names the file and the cause.
std::ifstream open_file(const fs::path& path, std::uintmax_t limit = largest_document_bytes);
std::string read_file(const fs::path& path, std::uintmax_t limit = largest_document_bytes);

/// At most the last `bytes` of it.
std::string read_end_of(const fs::path& path, std::uintmax_t bytes);

/// A reader sees the old content or the new, whenever the writer dies. Makes missing folders, and follows links.
void write_file(const fs::path& named, const std::function<void(std::ostream&)>& write);
void write_file(const fs::path& path, std::string_view content);

/// The files below `folder` that have one of `extensions` in any letter case, sorted. None if there is no folder.
/// Links to folders elsewhere are followed.
std::vector<fs::path> files_below(const fs::path& folder, const std::vector<std::string>& extensions);

/// Throws unless `folder` exists: a mistyped path must not read as "no baselines".
void require_folder(const std::string& folder, const char* option);

/// By their names alone. A folder lies below itself.
bool is_below(const fs::path& folder, const fs::path& path);
/// Relative to `folder` if it lies below it, and otherwise as it is.
fs::path seen_from(const fs::path& folder, const fs::path& path);
/// Relative to the working directory if it lies below it.
std::string display_path(const fs::path& path);

/// XDG_CACHE_HOME, or ~/.cache. Empty if there is no home.
fs::path cache_folder();

/// An exclusive lock on a file or folder. The kernel drops it when the process ends, however it ends.
class file_lock {
 public:
  /// Makes `path` as a file if it is missing. Says on stderr that it waits for `what`, and throws after `patience`.
  file_lock(const fs::path& path, std::string_view what, std::chrono::seconds patience);
  file_lock(const file_lock&) = delete;
  file_lock& operator=(const file_lock&) = delete;
  ~file_lock();

 private:
  int descriptor_;
};

/// It is removed even if the user interrupts or terminates the process.
class scratch_folder {
 public:
  scratch_folder();
  scratch_folder(const scratch_folder&) = delete;
  scratch_folder& operator=(const scratch_folder&) = delete;
  ~scratch_folder();

  const fs::path& path() const { return path_; }

 private:
  deferred_signals until_removed_;
  fs::path path_;
};

}  // namespace cugate::core

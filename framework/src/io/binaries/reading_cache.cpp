#include "io/binaries/reading_cache.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <sstream>

#include "io/binaries/kernel_labels.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

constexpr std::chrono::hours kept_for(7 * 24);

// Only the program that wrote a file reads it, so one function for each type lists its fields for both directions.
class cache_stream {
 public:
  explicit cache_stream(const std::optional<std::string>& to_read)
      : stream_(to_read.value_or("")), is_reading_(to_read.has_value()) {}

  std::string bytes() const { return stream_.str(); }

  template <class... Values>
  void operator()(Values&... values) {
    (pass(values), ...);
  }

 private:
  template <class Number, class = std::enable_if_t<std::is_scalar_v<Number>>>
  void pass(Number& number) {
    pass_bytes(reinterpret_cast<char*>(&number), sizeof number);  // NOLINT(*-reinterpret-cast)
  }
  void pass(std::string& text) {
    text.resize(pass_size(text.size()));
    pass_bytes(text.data(), text.size());
  }
  template <class Item>
  void pass(std::vector<Item>& items) {
    items.resize(pass_size(items.size()));
    for (auto& item : items) pass(item);
  }
  template <class Key, class Value>
  void pass(std::map<Key, Value>& items) {
    std::vector<std::pair<Key, Value>> pairs(std::make_move_iterator(items.begin()),
                                             std::make_move_iterator(items.end()));
    pass(pairs);
    items = {std::make_move_iterator(pairs.begin()), std::make_move_iterator(pairs.end())};
  }
  template <class First, class Second>
  void pass(std::pair<First, Second>& it) {
    (*this)(it.first, it.second);
  }
  void pass(quantity& it) { (*this)(it.kind, it.name); }
  void pass(source_line& it) { (*this)(it.file, it.line); }
  void pass(source_range& it) { (*this)(it.file, it.first, it.last); }
  void pass(loaded_kernel& it) { (*this)(it.classes, it.source.lines, it.source.ranges, it.parameter_words); }
  void pass(function_call& it) { (*this)(it.symbol, it.is_in_loop, it.is_rare); }
  void pass(device_function& it) {
    (*this)(it.is_kernel, it.symbol_index, it.resources, it.frame_bytes, it.classes.counts, it.classes.calls, it.code);
  }
  void pass(device_module& it) {
    (*this)(it.architecture, it.source, it.compiler, it.toolkit, it.is_relocatable, it.is_from_linker, it.functions);
  }
  void pass(kernel_label& it) { (*this)(it.label, it.name, it.symbol, it.file); }
  void pass(code_reading& it) { (*this)(it.modules, it.ptx_architectures); }

  std::size_t pass_size(std::size_t size) {
    pass(size);
    return size;
  }
  void pass_bytes(char* data, std::size_t size) {
    if (is_reading_) stream_.read(data, static_cast<std::streamsize>(size));
    if (!is_reading_) stream_.write(data, static_cast<std::streamsize>(size));
  }

  std::stringstream stream_;
  bool is_reading_;
};

std::string checksum_of(std::string_view bytes) { return formatted("{:016x}", std::hash<std::string_view>()(bytes)); }

fs::path users_cache() { return cache_folder().empty() ? fs::path() : cache_folder() / "cugate/kernels"; }

// Under pytest, this code is not in the executable.
fs::path own_library() {
  Dl_info found{};
  return dladdr(&kept_for, &found) != 0 && found.dli_fname[0] == '/' ? fs::path(found.dli_fname) : own_executable();
}

}  // namespace

reading_cache::reading_cache(fs::path folder, const binary_tools& tools)
    : folder_(folder.empty() ? users_cache() : std::move(folder)) {
  std::error_code ignored;
  for (const auto& program : {own_library(), tools.cuobjdump, tools.nvdisasm}) {
    programs_ += formatted("{} {} ", fs::file_size(program, ignored),
                           fs::last_write_time(program, ignored).time_since_epoch().count());
  }
  for (const auto& item : fs::directory_iterator(folder_, ignored)) {
    if (item.last_write_time(ignored) < fs::file_time_type::clock::now() - kept_for) fs::remove(item, ignored);
  }
}

std::string reading_cache::key_of(std::string_view bytes) const {
  return formatted("{}-{:x}-{}", checksum_of(bytes), bytes.size(), fingerprint(programs_));
}

template <class Value>
std::optional<Value> reading_cache::find(const std::string& key) const try {
  const auto file = folder_ / key;
  if (folder_.empty() || !fs::exists(file)) return std::nullopt;
  const auto text = read_file(file);
  const auto bytes = text.substr(checksum_of("").size());
  if (!starts_with(text, checksum_of(bytes))) return std::nullopt;
  Value value;
  cache_stream stream(bytes);
  stream(value);
  std::error_code read_only;
  fs::last_write_time(file, fs::file_time_type::clock::now(), read_only);
  return value;
} catch (const std::exception&) {
  return std::nullopt;
}

template <class Value>
void reading_cache::keep(const std::string& key, Value value) const try {
  cache_stream stream(std::nullopt);
  stream(value);
  if (!folder_.empty()) write_file(folder_ / key, checksum_of(stream.bytes()) + stream.bytes());
} catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): the next check is only slower
}

template std::optional<code_reading> reading_cache::find(const std::string&) const;
template void reading_cache::keep(const std::string&, code_reading) const;
template std::optional<loaded_kernels> reading_cache::find(const std::string&) const;
template void reading_cache::keep(const std::string&, loaded_kernels) const;
template std::optional<lines_by_symbol> reading_cache::find(const std::string&) const;
template void reading_cache::keep(const std::string&, lines_by_symbol) const;
template std::optional<std::vector<kernel_label>> reading_cache::find(const std::string&) const;
template void reading_cache::keep(const std::string&, std::vector<kernel_label>) const;

}  // namespace cugate::core

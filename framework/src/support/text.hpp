// Numbers and names as text. Nothing here depends on the locale.
#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cugate::core {

std::string format_arguments(fmt::string_view pattern, fmt::format_args arguments);

/// fmt::format, with fmt compiled into text.cpp alone: that saves seconds on each file, and users need not link it.
template <class... Arguments>
std::string formatted(fmt::format_string<const Arguments&...> pattern, const Arguments&... arguments) {
#if FMT_VERSION >= 110000
  return format_arguments(pattern.get(), fmt::make_format_args(arguments...));
#else
  return format_arguments(pattern, fmt::make_format_args(arguments...));
#endif
}

std::string join(const std::vector<std::string>& parts, std::string_view separator);
/// Without the empty parts.
std::vector<std::string> split(std::string_view text, char separator);
std::string replace_all(std::string text, std::string_view from, std::string_view to);
bool starts_with(std::string_view text, std::string_view prefix);
bool contains(std::string_view text, std::string_view part);
std::string lower_case(std::string text);

/// The whole of `text` as a number, or nothing.
std::optional<double> parse_number(std::string_view text);
std::optional<std::int64_t> parse_integer(std::string_view text);
/// For ns, us, ms and s.
std::optional<double> microseconds_in(std::string_view unit);
double round_to_digits(double value, int digits);

std::string shortest(double value);                                                    // 0.1, 4000000
std::string significant(double value, int digits);                                     // 158.0
std::string counted(std::size_t count, std::string_view noun);                         // 1 run, 3 runs
std::string duration_text(double us);                                                  // 1.690 ms
std::string percent_text(double share);                                                // 2%, 0.55%
std::string change_text(double share);                                                 // +8.5%
std::string count_text(double value);                                                  // 12.5, 4194304
std::string size_text(double bytes);                                                   // 1.5 MiB
std::string bytes_text(std::int64_t bytes);                                            // 16MiB, 1000
std::string rate_text(double per_second, std::string_view unit, bool binary = false);  // 3.05 TB/s

/// Control characters become spaces, so that a user's text cannot start a line or drive a terminal.
std::string one_line(std::string text);
std::string shell_word(std::string_view text);
std::string regex_literal(std::string_view text);
/// A portable file name. Different texts give different names.
std::string path_part(std::string_view text);
/// Eight hexadecimal digits that stand for `text`, the same on every machine.
std::string fingerprint(std::string_view text);

}  // namespace cugate::core

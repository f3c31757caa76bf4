#define FMT_HEADER_ONLY
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string.hpp>
#include <boost/crc.hpp>
#include <cerrno>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdlib>

namespace cugate::core {
namespace {

bool is_plain(char c, std::string_view punctuation) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
         punctuation.find(c) != std::string_view::npos;
}

}  // namespace

std::string format_arguments(fmt::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  return boost::algorithm::join(parts, separator);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  boost::algorithm::split(parts, text, [separator](char c) { return c == separator; });
  parts.erase(std::remove(parts.begin(), parts.end(), ""), parts.end());
  return parts;
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  boost::algorithm::replace_all(text, from, to);
  return text;
}

bool starts_with(std::string_view text, std::string_view prefix) { return boost::algorithm::starts_with(text, prefix); }

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

std::string lower_case(std::string text) {
  boost::algorithm::to_lower(text, std::locale::classic());
  return text;
}

// GCC 10 has no from_chars for it.
std::optional<double> parse_number(std::string_view text) {
  static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
  if (text.empty() || text.front() == '+' || text.find_first_of("xX \t\n\v\f\r") != std::string_view::npos)
    return std::nullopt;
  const std::string terminated(text);
  char* end = nullptr;
  errno = 0;
  const double value = strtod_l(terminated.c_str(), &end, plain);
  const bool out_of_range = errno == ERANGE && (value == 0 || std::isinf(value));
  return end == terminated.c_str() + text.size() && !out_of_range ? std::optional(value) : std::nullopt;
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  std::int64_t value = 0;
  const auto* const end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, value);
  return parsed.ec == std::errc{} && parsed.ptr == end ? std::optional(value) : std::nullopt;
}

std::optional<double> microseconds_in(std::string_view unit) {
  if (unit == "ns") return 1e-3;
  if (unit == "us") return 1;
  if (unit == "ms") return 1e3;
  if (unit == "s") return 1e6;
  return std::nullopt;
}

double round_to_digits(double value, int digits) {
  return parse_number(fmt::format("{:.{}e}", value, digits - 1)).value_or(value);
}

std::string shortest(double value) {
  // Names and identities hold this text, so it must never change: no exponent from 1e-6 to 1e18, or where it is longer.
  const auto text = fmt::format("{}", value);
  if (!contains(text, "e") || std::abs(value) < 1e-6) return text;
  const auto exponent = text.find('e');
  const int decimals = static_cast<int>(exponent - std::min(exponent, text.find('.')));
  const auto power = static_cast<int>(parse_integer(text.substr(exponent + 2)).value_or(0));
  const auto fixed = fmt::format("{:.{}f}", value, std::abs(value) < 1 ? power + std::max(decimals - 1, 0) : 0);
  return std::abs(value) < 1e18 || fixed.size() <= text.size() ? fixed : text;
}

std::string significant(double value, int digits) {
  if (value == 0 || !std::isfinite(value)) return shortest(value);
  const int magnitude = static_cast<int>(std::floor(std::log10(std::abs(round_to_digits(value, digits)))));
  return formatted("{:.{}f}", value, std::clamp(digits - 1 - magnitude, 0, 12));
}

std::string counted(std::size_t count, std::string_view noun) {
  return formatted("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string duration_text(double us) {
  if (us >= 1e6) return significant(us / 1e6, 4) + " s";
  if (us >= 1e3) return significant(us / 1e3, 4) + " ms";
  if (us >= 0.5) return significant(us, 4) + " us";
  return significant(us * 1e3, 4) + " ns";
}

std::string percent_text(double share) { return shortest(round_to_digits(share * 100, share < 0.995 ? 2 : 3)) + '%'; }

std::string change_text(double share) {
  return formatted("{}{:.{}f}%", share < 0 ? '-' : '+', std::abs(share) * 100, std::abs(share) < 0.01 ? 2 : 1);
}

std::string count_text(double value) {
  return shortest(std::abs(value) >= 1e6 ? std::round(value) : round_to_digits(value, 6));
}

std::string size_text(double bytes) {
  const char* unit = "B";
  for (const char* larger : {"KiB", "MiB", "GiB", "TiB"}) {
    if (std::abs(bytes) < 1024) break;
    bytes /= 1024;
    unit = larger;
  }
  return formatted("{} {}", shortest(round_to_digits(bytes, 4)), unit);
}

std::string bytes_text(std::int64_t bytes) {
  const char* unit = "";
  for (const char* larger : {"KiB", "MiB", "GiB", "TiB"}) {
    if (bytes == 0 || bytes % 1024 != 0) break;
    bytes /= 1024;
    unit = larger;
  }
  return formatted("{}{}", bytes, unit);
}

std::string rate_text(double per_second, std::string_view unit, bool binary) {
  const double step = binary ? 1024 : 1000;
  std::string prefix;
  for (const char* larger : {binary ? "K" : "k", "M", "G", "T", "P"}) {
    if (per_second < step) break;
    per_second /= step;
    prefix = formatted("{}{}", larger, binary ? "i" : "");
  }
  return formatted("{} {}{}/s", significant(per_second, 4), prefix, unit);
}

std::string one_line(std::string text) {
  std::replace_if(
      text.begin(), text.end(), [](unsigned char c) { return c < 0x20 || c == 0x7f; }, ' ');
  return text;
}

std::string shell_word(std::string_view text) {
  const bool plain = std::all_of(text.begin(), text.end(), [](char c) { return is_plain(c, "_-./=@%+:,"); });
  if (plain && !text.empty()) return std::string(text);
  return formatted("'{}'", replace_all(std::string(text), "'", R"('\'')"));
}

std::string regex_literal(std::string_view text) {
  std::string pattern;
  for (const char c : text) {
    if (contains(R"(\^$.|?*+()[]{})", {&c, 1})) pattern += '\\';
    pattern += c;
  }
  return pattern;
}

std::string path_part(std::string_view text) {
  std::string name;
  for (const char c : text) {
    if (is_plain(c, name.empty() ? "_" : "_-.@")) {
      name += c;
    } else {
      name += formatted("%{:02x}", static_cast<unsigned>(static_cast<unsigned char>(c)));
    }
  }
  constexpr std::size_t longest = 100;
  if (name.size() > longest) return formatted("{}~{}", name.substr(0, longest), fingerprint(text));
  return name.empty() ? "%" : name;
}

std::string fingerprint(std::string_view text) {
  boost::crc_32_type crc;
  crc.process_bytes(text.data(), text.size());
  return formatted("{:08x}", crc.checksum());
}

}  // namespace cugate::core

// JSON with limits, and with errors that say where.
#pragma once

#include <initializer_list>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/errors.hpp"

namespace cugate::core {

using json = nlohmann::ordered_json;

constexpr std::size_t deepest_nesting = 32;
constexpr std::size_t most_keys = 1000;  // in one object

/// Text that is not JSON at all.
class syntax_error : public input_error {
 public:
  using input_error::input_error;
};

/// A key that an object has again is kept under its name and this.
constexpr std::string_view repeated_key_suffix = "#again";

struct parsed_json {  // NOLINT(bugprone-exception-escape): making a null json does not throw
  json value;
  std::optional<std::string> repeated_key;  // the first

  /// Throws input_error if a key is repeated.
  json& without_repeats(const std::string& source);
};

/// Both throw an input_error that starts with `source`. A bare NaN or Infinity, as Python and Google Benchmark write
/// them, is read as a string, so that it is an error only where a number is needed.
parsed_json parse_json_with_repeats(std::string_view text, const std::string& source);
json parse_json(std::string_view text, const std::string& source);

/// On one line. Bytes that are not UTF-8 become U+FFFD.
std::string compact_json(const json& value);
/// Laid out for diffs: a value that holds no object or wide table takes one line.
std::string readable_json(const json& value);

/// Sixteen hexadecimal digits that stand for `value`, whatever its layout and the order of its keys.
std::string content_id(const json& value);

/// Rounded, and written without a fraction if it has none.
json json_number(double value, int digits = 17);

/// A value being read, and its place for error messages. Every accessor throws input_error on the wrong type.
class field {
 public:
  field(const json& value, std::string place) : value_(&value), place_(std::move(place)) {}

  [[noreturn]] void fail(std::string_view problem) const;
  const json& raw() const { return *value_; }
  const std::string& place() const { return place_; }

  /// Nothing if the key is absent or null.
  std::optional<field> find(const char* key) const;
  field at(const char* key) const;
  std::vector<field> items() const;
  std::vector<std::pair<std::string, field>> members() const;
  void allow_only(const std::vector<std::string_view>& keys) const;
  void refuse_newer(std::string_view what, std::int64_t version, int newest) const;
  /// Checks "version", which may be absent only if `optional`.
  void require_version(int newest, bool optional = false) const;

  std::string text() const;
  /// Text that is not empty.
  std::string name() const;
  bool flag() const;
  double number() const;
  double non_negative() const;
  double positive() const;
  std::int64_t integer() const;
  std::vector<double> numbers() const;
  /// None if the key is absent or null.
  std::vector<field> items_at(const char* key) const;

  std::string text_or(const char* key, const std::string& otherwise = "") const;
  bool flag_or_false(const char* key) const;
  std::optional<double> optional_non_negative(const char* key) const;
  std::optional<double> optional_positive(const char* key) const;
  std::map<std::string, std::string> texts_by_key(const char* key) const;
  std::map<std::string, double> numbers_by_key(const char* key) const;

 private:
  void require(bool holds, std::string_view expected) const;

  const json* value_;
  std::string place_;
};

/// Leaves the key out for a value that says nothing: null, false, or an empty string, list or object.
void put(json& object, const char* key, json value);
json json_of(const std::optional<double>& value, int digits = 17);
json json_of(const std::map<std::string, double>& values);
json json_of(const std::vector<double>& values, int digits);

}  // namespace cugate::core

#include "formats/json.hpp"

#include <strings.h>

#include <algorithm>
#include <cmath>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

// The parser takes any depth, but copying or printing its tree recurses.
bool nests_too_deeply(std::string_view text) {
  int depth = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size() && depth <= deepest_nesting; ++i) {
    const char c = text[i];
    if (c == '"') quoted = !quoted;
    if (quoted && c == '\\') ++i;
    if (!quoted) depth += static_cast<int>(c == '[' || c == '{') - static_cast<int>(c == ']' || c == '}');
  }
  return depth > deepest_nesting;
}

bool holds_object(const json& value) {
  return value.is_structured() &&
         std::any_of(value.begin(), value.end(), [](const json& part) { return part.is_object() || holds_object(part); });
}

void lay_out(const json& value, const std::string& indent, std::string& out) {
  if (!value.is_structured()) {
    out += compact_json(value);
    return;
  }
  const bool tall = indent.empty() || holds_object(value);
  const auto inner = indent + "  ";
  out += value.is_object() ? '{' : '[';
  for (auto part = value.begin(); part != value.end(); ++part) {
    if (part != value.begin()) out += tall ? "," : ", ";
    if (tall) out += '\n' + inner;
    if (value.is_object()) out += compact_json(part.key()) + ": ";
    lay_out(*part, inner, out);
  }
  if (tall) out += '\n' + indent;
  out += value.is_object() ? '}' : ']';
}

}  // namespace

json parse_json(std::string_view text, const std::string& source) {
  if (nests_too_deeply(text)) throw input_error(cat(source, ": nested more than ", deepest_nesting, " levels deep"));
  try {
    return json::parse(text.begin(), text.end());
  } catch (const json::exception& failure) {
    const std::string_view message = failure.what();
    const auto cause = std::string(message.substr(message.find("] ") + 2, 240));
    throw input_error(cat(source, ": not valid JSON in UTF-8: ", one_line(cause)));
  }
}

std::string compact_json(const json& value) { return value.dump(-1, ' ', false, json::error_handler_t::replace); }

std::string readable_json(const json& value) {
  std::string out;
  lay_out(value, "", out);
  return out + '\n';
}

json json_number(double value, int digits) {
  if (digits < 17) value = round_to_digits(value, digits);
  if (value == std::floor(value) && std::abs(value) < 1e18) return static_cast<std::int64_t>(value);
  return value;
}

void field::fail(std::string_view problem) const { throw input_error(cat(place_, ": ", problem)); }

void field::require(bool holds, std::string_view expected) const {
  if (!holds) fail(cat("expected ", expected, ", found ", compact_json(*value_).substr(0, 40)));
}

std::optional<field> field::find(const char* key) const {
  require(value_->is_object(), "an object");
  for (auto part = value_->begin(); part != value_->end(); ++part) {
    if (strcasecmp(part.key().c_str(), key) != 0) continue;
    if (part.key() == key) return part->is_null() ? std::nullopt : std::optional(field(*part, cat(place_, ": ", key)));
    if (!value_->contains(key)) fail(cat("write the key \"", part.key(), "\" as \"", key, '"'));
  }
  return std::nullopt;
}

field field::at(const char* key) const {
  auto found = find(key);
  if (!found) fail(cat("the key \"", key, "\" is missing"));
  return std::move(*found);
}

std::vector<field> field::items() const {
  require(value_->is_array(), "a list");
  std::vector<field> parts;
  parts.reserve(value_->size());
  for (const auto& part : *value_) parts.emplace_back(part, cat(place_, '[', parts.size(), ']'));
  return parts;
}

std::vector<std::pair<std::string, field>> field::members() const {
  require(value_->is_object(), "an object");
  std::vector<std::pair<std::string, field>> parts;
  for (auto part = value_->begin(); part != value_->end(); ++part) {
    parts.emplace_back(part.key(), field(*part, cat(place_, ": ", part.key())));
  }
  return parts;
}

void field::allow_only(const std::vector<std::string_view>& keys) const {
  require(value_->is_object(), "an object");
  for (auto part = value_->begin(); part != value_->end(); ++part) {
    if (std::find(keys.begin(), keys.end(), part.key()) == keys.end()) {
      fail(cat("unknown key \"", part.key(), "\"; the keys here are ", join({keys.begin(), keys.end()}, ", ")));
    }
  }
}

void field::require_version(int newest, bool optional) const {
  if (optional && !find("version")) return;
  const auto version = at("version").integer();
  if (version > newest) fail(cat("version ", version, " is newer than version ", newest, ", which this cugate reads"));
  if (version < 1) fail(cat("there is no version ", version));
}

std::string field::text() const {
  require(value_->is_string(), "a string");
  return value_->get<std::string>();
}

bool field::flag() const {
  require(value_->is_boolean(), "true or false");
  return value_->get<bool>();
}

double field::number() const {
  require(value_->is_number(), "a number");
  return value_->get<double>();
}

double field::non_negative() const {
  require(number() >= 0, "a number that is not negative");
  return number();
}

double field::positive() const {
  require(number() > 0, "a positive number");
  return number();
}

std::int64_t field::integer() const {
  require(number() == std::floor(number()) && std::abs(number()) < 9e18, "a whole number");
  return value_->get<std::int64_t>();
}

std::vector<double> field::numbers() const {
  require(value_->is_array(), "a list of numbers");
  std::vector<double> values;
  values.reserve(value_->size());
  for (const auto& part : *value_) {
    if (!part.is_number()) field(part, cat(place_, '[', values.size(), ']')).number();
    values.push_back(part.get<double>());
  }
  return values;
}

std::string field::text_or(const char* key, const std::string& otherwise) const {
  const auto found = find(key);
  return found ? found->text() : otherwise;
}

bool field::flag_or_false(const char* key) const {
  const auto found = find(key);
  return found && found->flag();
}

std::optional<double> field::optional_non_negative(const char* key) const {
  const auto found = find(key);
  return found ? std::optional(found->non_negative()) : std::nullopt;
}

std::optional<double> field::optional_positive(const char* key) const {
  const auto found = find(key);
  return found ? std::optional(found->positive()) : std::nullopt;
}

std::map<std::string, std::string> field::texts_by_key(const char* key) const {
  std::map<std::string, std::string> values;
  if (const auto found = find(key)) {
    for (const auto& [name, value] : found->members()) values[name] = value.text();
  }
  return values;
}

std::map<std::string, double> field::numbers_by_key(const char* key) const {
  std::map<std::string, double> values;
  if (const auto found = find(key)) {
    for (const auto& [name, value] : found->members()) values[name] = value.number();
  }
  return values;
}

void put(json& object, const char* key, json value) {
  const bool silent = value.empty() || (value.is_boolean() && !value.get<bool>()) ||
                      (value.is_string() && value.get_ref<const std::string&>().empty());
  if (!silent) object[key] = std::move(value);
}

json json_of(const std::optional<double>& value, int digits) { return value ? json_number(*value, digits) : json(); }

json json_of(const std::map<std::string, double>& values) {
  auto object = json::object();
  for (const auto& [key, value] : values) object[key] = json_number(value);
  return object;
}

json json_of(const std::vector<double>& values, int digits) {
  auto list = json::array();
  list.get_ref<json::array_t&>().reserve(values.size());
  for (const double value : values) list.push_back(json_number(value, digits));
  return list;
}

}  // namespace cugate::core

#include "formats/json.hpp"

#include <strings.h>

#include <algorithm>
#include <array>
#include <boost/crc.hpp>
#include <cmath>
#include <set>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

// What a pass over the text finds, before the parser sees it.
struct outline {
  std::size_t keys = 0;
  std::vector<std::string_view> non_finite;
};

// The parser takes any depth and any number of keys, but copying its tree recurses, and finding a key takes a scan.
outline outline_of(std::string_view text, const std::string& source) {
  outline found;
  std::array<std::size_t, deepest_nesting + 1> keys{};
  std::size_t depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    switch (text[i]) {
      case '"':
        for (++i; i < text.size() && text[i] != '"'; ++i) i += text[i] == '\\' ? 1 : 0;
        break;
      case '[':
      case '{':
        if (depth == deepest_nesting)
          throw input_error(formatted("{}: nested more than {} levels deep", source, depth));
        keys.at(++depth) = 0;
        break;
      case ']':
      case '}':
        depth -= depth > 0 ? 1 : 0;
        break;
      case ':':
        ++found.keys;
        if (++keys.at(depth) > most_keys)
          throw input_error(formatted("{}: an object has over {} keys", source, most_keys));
        break;
      case 'N':
      case 'I':
        if (const std::string_view word = text[i] == 'N' ? "NaN" : "Infinity"; starts_with(text.substr(i), word)) {
          const std::size_t sign = i > 0 && text[i - 1] == '-' ? 1 : 0;
          found.non_finite.push_back(text.substr(i - sign, word.size() + sign));
          i += word.size() - 1;
        }
        break;
      case '\0':  // the parser would take it for the end
        throw input_error(formatted("{}: not valid JSON in UTF-8: byte {} is zero", source, i + 1));
      default:
        break;
    }
  }
  return found;
}

std::string with_quotes_around(const std::vector<std::string_view>& words, std::string_view text) {
  std::string quoted;
  const char* rest = text.data();
  for (const auto word : words) {
    quoted.append(rest, word.data()).append(formatted("\"{}\"", word));
    rest = word.data() + word.size();
  }
  return quoted.append(rest, text.data() + text.size());
}

std::size_t count_keys(const json& value) {
  std::size_t count = value.is_object() ? value.size() : 0;
  for (const auto& part : value) count += part.is_structured() ? count_keys(part) : 0;
  return count;
}

// The parser keeps the last of two equal keys. Watching for them is slow, so it is done only when one is known to
// exist.
std::string repeated_key(std::string_view text) {
  std::vector<std::set<std::string>> open;
  std::string repeated;
  const auto watch = [&](int, json::parse_event_t event, const json& parsed) {
    if (event == json::parse_event_t::object_start) open.emplace_back();
    if (event == json::parse_event_t::object_end) open.pop_back();
    if (event == json::parse_event_t::key && !open.back().insert(parsed.get<std::string>()).second) {
      repeated = parsed.get<std::string>();
    }
    return true;
  };
  std::ignore = json::parse(text.begin(), text.end(), watch);
  return repeated;
}

using crc_64 = boost::crc_optimal<64, 0x42F0E1EBA9EA3693, ~0ULL, ~0ULL, true, true>;

void digest(const json& value, crc_64& crc) {
  const auto add = [&crc](const std::string& text) { crc.process_bytes(text.c_str(), text.size() + 1); };
  if (value.is_object()) {
    std::map<std::string, const json*> sorted;
    for (auto part = value.begin(); part != value.end(); ++part) sorted[part.key()] = &*part;
    for (const auto& [key, part] : sorted) {
      add(key);
      digest(*part, crc);
    }
  } else if (value.is_array()) {
    for (const auto& part : value) digest(part, crc);
  } else if (value.is_string()) {
    add(value.get_ref<const std::string&>());
  } else {
    add(value.is_number() ? shortest(value.get<double>()) : compact_json(value));
  }
}

bool holds_object(const json& value) {
  return value.is_structured() && std::any_of(value.begin(), value.end(),
                                              [](const json& part) { return part.is_object() || holds_object(part); });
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
  const auto found = outline_of(text, source);
  const auto quoted = found.non_finite.empty() ? "" : with_quotes_around(found.non_finite, text);
  if (!quoted.empty()) text = quoted;
  try {
    auto value = json::parse(text.begin(), text.end());
    if (count_keys(value) == found.keys) return value;
    throw input_error(formatted("{}: an object has the key \"{}\" twice; delete one", source, repeated_key(text)));
  } catch (const json::exception& failure) {
    const std::string_view message = failure.what();
    const auto cause = std::string(message.substr(message.find("] ") + 2, 240));
    throw input_error(formatted("{}: not valid JSON in UTF-8: {}", source, one_line(cause)));
  }
}

std::string compact_json(const json& value) { return value.dump(-1, ' ', false, json::error_handler_t::replace); }

std::string readable_json(const json& value) {
  std::string out;
  lay_out(value, "", out);
  return out + '\n';
}

std::string content_id(const json& value) {
  crc_64 crc;
  digest(value, crc);
  return formatted("{:016x}", crc.checksum());
}

json json_number(double value, int digits) {
  if (digits < 17) value = round_to_digits(value, digits);
  if (value == std::floor(value) && std::abs(value) < 1e18) return static_cast<std::int64_t>(value);
  return value;
}

void field::fail(std::string_view problem) const { throw input_error(formatted("{}: {}", place_, problem)); }

void field::require(bool holds, std::string_view expected) const {
  if (!holds) fail(formatted("expected {}, found {}", expected, compact_json(*value_).substr(0, 40)));
}

std::optional<field> field::find(const char* key) const {
  require(value_->is_object(), "an object");
  for (auto part = value_->begin(); part != value_->end(); ++part) {
    if (strcasecmp(part.key().c_str(), key) != 0) continue;
    if (part.key() == key)
      return part->is_null() ? std::nullopt : std::optional(field(*part, formatted("{}: {}", place_, key)));
    if (!value_->contains(key)) fail(formatted("write the key \"{}\" as \"{}\"", part.key(), key));
  }
  return std::nullopt;
}

field field::at(const char* key) const {
  auto found = find(key);
  if (!found) fail(formatted("the key \"{}\" is missing", key));
  return std::move(*found);
}

std::vector<field> field::items() const {
  require(value_->is_array(), "a list");
  std::vector<field> parts;
  parts.reserve(value_->size());
  for (const auto& part : *value_) parts.emplace_back(part, formatted("{}[{}]", place_, parts.size()));
  return parts;
}

std::vector<std::pair<std::string, field>> field::members() const {
  require(value_->is_object(), "an object");
  std::vector<std::pair<std::string, field>> parts;
  for (auto part = value_->begin(); part != value_->end(); ++part) {
    parts.emplace_back(part.key(), field(*part, formatted("{}: {}", place_, part.key())));
  }
  return parts;
}

void field::allow_only(const std::vector<std::string_view>& keys) const {
  require(value_->is_object(), "an object");
  for (auto part = value_->begin(); part != value_->end(); ++part) {
    if (std::find(keys.begin(), keys.end(), part.key()) == keys.end()) {
      fail(formatted("unknown key \"{}\"; the keys here are {}", part.key(), join({keys.begin(), keys.end()}, ", ")));
    }
  }
}

void field::refuse_newer(std::string_view what, std::int64_t version, int newest) const {
  if (version > newest)
    fail(formatted("{} {} is newer than version {}, which this cugate reads", what, version, newest));
}

void field::require_version(int newest, bool optional) const {
  if (optional && !find("version")) return;
  const auto version = at("version").integer();
  refuse_newer("version", version, newest);
  if (version < 1) fail(formatted("there is no version {}", version));
}

std::string field::text() const {
  require(value_->is_string(), "a string");
  return value_->get<std::string>();
}

std::string field::name() const {
  auto name = text();
  require(!name.empty(), "a name");
  return name;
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
    if (!part.is_number()) field(part, formatted("{}[{}]", place_, values.size())).number();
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

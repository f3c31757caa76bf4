#include <strings.h>

#include <algorithm>
#include <cmath>

#include "io/formats/json.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

// In one allocation, since every value that is read gets one.
std::string place_of(const std::string& object, std::string_view key) {
  std::string place;
  place.reserve(object.size() + 2 + key.size());
  place.append(object).append(": ").append(key);
  return place;
}

}  // namespace

void field::fail(std::string_view problem) const { throw input_error(formatted("{}: {}", place_, problem)); }

void field::require(bool holds, std::string_view expected) const {
  if (!holds) fail(formatted("expected {}, found {}", expected, compact_json(*value_).substr(0, 40)));
}

std::optional<field> field::find(const char* key) const {
  require(value_->is_object(), "an object");
  const std::string_view wanted = key;
  for (const auto& [name, part] : value_->get_ref<const json::object_t&>()) {
    if (name.size() != wanted.size() || strcasecmp(name.c_str(), key) != 0) continue;
    if (name == wanted) return part.is_null() ? std::nullopt : std::optional(field(part, place_of(place_, wanted)));
    if (!value_->contains(key)) fail(formatted("write the key \"{}\" as \"{}\"", name, key));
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
    parts.emplace_back(part.key(), field(*part, place_of(place_, part.key())));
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

std::vector<field> field::items_at(const char* key) const {
  const auto list = find(key);
  return list ? list->items() : std::vector<field>{};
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

}  // namespace cugate::core

#include "io/formats/json.hpp"

#include <algorithm>
#include <boost/crc.hpp>
#include <cmath>

#include "support/text.hpp"

namespace cugate::core {
namespace {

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

bool is_table(const json& value) {
  constexpr std::size_t fewest_columns = 6;
  return value.is_array() && !value.empty() && value.front().is_array() && value.front().size() >= fewest_columns;
}

bool is_tall(const json& value) {
  return is_table(value) || (value.is_structured() && std::any_of(value.begin(), value.end(), [](const json& part) {
                               return part.is_object() || is_tall(part);
                             }));
}

void lay_out(const json& value, const std::string& indent, std::string& out) {
  if (!value.is_structured()) {
    out += compact_json(value);
    return;
  }
  const bool tall = indent.empty() || is_tall(value);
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

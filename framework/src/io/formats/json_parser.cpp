#include <algorithm>

#include "io/formats/json.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

// Builds the tree within our limits. The library's own builder takes any depth and any number of keys, although
// copying its tree recurses and finding a key takes a scan.
class builder final : public json::json_sax_t {
 public:
  builder(std::string_view text, const std::string& source) : text_(text), source_(source) {}

  parsed_json parsed;

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(number_integer_t value) override { return add(value); }
  bool number_unsigned(number_unsigned_t value) override { return add(value); }
  bool number_float(number_float_t value, const string_t& /*text*/) override { return add(value); }
  bool string(string_t& value) override { return add(std::move(value)); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(json::object()); }
  bool start_array(std::size_t /*size*/) override { return open(json::array()); }
  bool end_object() override { return end_array(); }
  bool end_array() override {
    open_.pop_back();
    return true;
  }

  bool key(string_t& name) override {
    auto& object = *open_.back();
    if (object.size() == most_keys) refuse(formatted("an object has over {} keys", most_keys));
    while (object.contains(name)) {
      if (!parsed.repeated_key) parsed.repeated_key = name;
      name += repeated_key_suffix;
    }
    auto& members = object.get_ref<json::object_t&>();
    if (members.size() == members.capacity()) make_room(members);
    slot_ = &members.emplace_back(std::move(name), json()).second;
    return true;
  }

  bool parse_error(std::size_t position, const std::string& /*token*/, const json::exception& /*failure*/) override {
    constexpr std::size_t shown = 60;
    const bool ends_early = position > text_.size();
    const auto at = ends_early ? text_.find_last_not_of(" \t\r\n") + 1 : position - 1;
    const auto before = text_.substr(0, at);
    const auto start = std::max(before.rfind('\n') + 1, at - std::min(at, shown));
    const auto line = text_.substr(start, std::min(text_.find('\n', at) - start, 2 * shown));
    throw syntax_error(formatted("{}: not valid JSON in UTF-8: {} line {}: {}", source_,
                                 ends_early ? "it ends early, at" : "see",
                                 std::count(before.begin(), before.end(), '\n') + 1, one_line(std::string(line))));
  }

 private:
  // A member's key is const, so the vector would grow by copying each member's whole tree.
  static void make_room(json::object_t& members) {
    json::object_t larger;
    larger.reserve(4 + 3 * members.size());
    for (auto& [name, value] : members) larger.emplace_back(name, std::move(value));
    members.swap(larger);
  }

  [[noreturn]] void refuse(const std::string& why) const { throw input_error(formatted("{}: {}", source_, why)); }

  bool add(json value) {
    if (!open_.empty() && open_.back()->is_array()) slot_ = &open_.back()->emplace_back();
    *slot_ = std::move(value);
    return true;
  }

  bool open(json container) {
    if (open_.size() == deepest_nesting) refuse(formatted("nested more than {} levels deep", deepest_nesting));
    // Each takes about 60 bytes of memory, and in any file that cugate reads, more than 24 of text.
    if (++containers_ > 1'000'000 + text_.size() / 24)
      refuse("far more objects and lists than results or baselines have");
    add(std::move(container));
    open_.push_back(slot_);
    return true;
  }

  std::string_view text_;
  const std::string& source_;
  std::vector<json*> open_;
  json* slot_ = &parsed.value;
  std::size_t containers_ = 0;
};

// The library's lexer refuses these words before a SAX handler hears of them.
std::string with_non_finite_quoted(std::string_view text) {
  std::string quoted;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size();) {
    auto piece = text.substr(i, in_string && text[i] == '\\' ? 2 : 1);
    in_string ^= piece == "\"";
    for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
      if (!in_string && text.substr(i, word.size()) == word) piece = word;
    }
    quoted += !in_string && piece.size() > 1 ? formatted("\"{}\"", piece) : std::string(piece);
    i += piece.size();
  }
  return quoted;
}

}  // namespace

json& parsed_json::without_repeats(const std::string& source) {
  if (!repeated_key) return value;
  throw input_error(formatted("{}: an object has the key \"{}\" twice; delete one", source, *repeated_key));
}

parsed_json parse_json_with_repeats(std::string_view text, const std::string& source) try {
  if (const auto zero = text.find('\0'); zero != std::string_view::npos) {  // the library would take it for the end
    throw syntax_error(formatted("{}: not valid JSON in UTF-8: byte {} is zero", source, zero + 1));
  }
  const auto quoted = contains(text, "NaN") || contains(text, "Infinity") ? with_non_finite_quoted(text) : "";
  if (!quoted.empty()) text = quoted;
  builder tree(text, source);
  json::sax_parse(text.begin(), text.end(), &tree);
  return std::move(tree.parsed);
} catch (const std::bad_alloc&) {
  throw input_error(formatted("{}: too large for the memory that is free", source));
}

json parse_json(std::string_view text, const std::string& source) {
  return std::move(parse_json_with_repeats(text, source).without_repeats(source));
}

}  // namespace cugate::core

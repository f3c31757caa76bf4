#include "io/formats/kernel_lines.hpp"

#include <algorithm>

#include "core/machine_code/kernel_losses.hpp"
#include "io/formats/model_json.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

constexpr std::array detail_keys = {machine_code_key, symbol_key, origin_key};
constexpr const char* loops_key = "in_loops";
constexpr std::int64_t largest_block_threads = 1024;

json line_of(const baseline_entry& entry) {
  json line = {{"name", kernel_name(entry)}};
  for (const auto* key : detail_keys) put(line, key, kernel_detail(entry, key));
  auto looped = json::object();
  for (const auto& [of, values] : entry.cards.front().values) {
    if (values.front() != 0 || of == entry.headline)
      (of.name.empty() ? line : looped)[of.traits().key] = json_number(values.front());
  }
  put(line, loops_key, looped);
  if (entry.by_hand.block_threads > 0) line["block_threads"] = entry.by_hand.block_threads;
  put(line, "allow", entry.by_hand.allowed);
  put(line, "note", entry.by_hand.note);
  put(line, "advisory", entry.by_hand.advisory);
  put(line, "reason", entry.reason);
  return line;
}

// git takes changes to adjacent lines for a conflict. So the line that changes stands between two that do not, and
// merges with a neighbour that another branch changed or removed.
std::string kernel_text(const baseline_entry& entry) {
  std::vector<std::string> members;
  const auto line = line_of(entry);
  for (const auto& item : line.items()) members.push_back(compact_json(item.key()) + ": " + compact_json(item.value()));
  return formatted("    {{\"id\": {},\n     {}\n    }}", compact_json(entry.id.label), join(members, ", "));
}

hand_settings settings_in(const field& line) {
  auto by_hand = hand_settings_in(line);
  if (const auto threads = line.find("block_threads")) {
    if (threads->integer() < 1 || threads->integer() > largest_block_threads)
      threads->fail(formatted("a block has from 1 to {} threads", largest_block_threads));
    by_hand.block_threads = static_cast<int>(threads->integer());
  }
  const auto& rules = kernel_rule_names();
  for (const auto& rule : line.items_at("allow")) {
    if (std::find(rules.begin(), rules.end(), rule.text()) == rules.end())
      rule.fail(formatted("'{}' is no rule; they are {}", rule.text(), join(rules, ", ")));
    by_hand.allowed.insert(rule.text());
  }
  return by_hand;
}

// Its other keys must be `known`.
void read_values(baseline_entry& entry, const field& object, bool is_of_loops, std::vector<std::string_view> known) {
  static const auto kinds = [] {
    std::map<std::string_view, quantity_kind> by_key;
    for (const auto of : kernel_quantities) by_key[quantity(of).traits().key] = of;
    return by_key;
  }();
  for (const auto& [key, value] : object.members()) {
    const auto found = kinds.find(key);
    if (found == kinds.end() || (is_of_loops && !is_instruction_class(found->second))) continue;
    known.push_back(found->first);
    entry.cards.front().values[is_of_loops ? in_loops(found->second) : found->second] = {value.non_negative()};
  }
  object.allow_only(known);
}

}  // namespace

json json_of_kernel(const baseline_entry& entry) {
  auto line = line_of(entry);
  line["id"] = entry.id.label;
  return line;
}

baseline_entry read_kernel(const field& line, const std::string& target) {
  baseline_entry entry;
  entry.cards.emplace_back();
  read_values(entry, line, false,
              {"name", "id", machine_code_key, symbol_key, origin_key, loops_key, "block_threads", "allow", "note",
               "advisory", "reason"});
  if (const auto looped = line.find(loops_key)) read_values(entry, *looped, true, {});
  static_cast<description&>(entry) = describe_kernel(target, line.at("id").name(), line.at("name").name());
  for (const auto* key : detail_keys) {
    if (const auto detail = line.find(key)) entry.software.versions[key] = detail->text();
  }
  entry.by_hand = settings_in(line);
  entry.reason = line.text_or("reason");
  if (entry.cards.front().values.count(entry.headline) == 0) line.fail("it has no \"registers\"");
  return entry;
}

std::string text_with_kernel_lines(json document, const baseline_suite& suite) {
  std::vector<const baseline_entry*> kernels;
  for (const auto& [id, entry] : suite.entries) {
    if (id.is_kernel()) kernels.push_back(&entry);
  }
  if (kernels.empty()) return readable_json(document);
  std::stable_sort(kernels.begin(), kernels.end(), [](auto* a, auto* b) { return kernel_name(*a) < kernel_name(*b); });
  document["target"] = kernels.front()->id.target;
  std::vector<std::string> texts;
  texts.reserve(kernels.size());
  for (const auto* entry : kernels) texts.push_back(kernel_text(*entry));
  const auto text = readable_json(document);
  return formatted("{},\n  \"kernels\": [\n{}\n  ]\n}}\n", text.substr(0, text.rfind("\n}")), join(texts, ",\n"));
}

std::vector<baseline_entry> read_kernel_lines(const field& document) {
  std::vector<baseline_entry> entries;
  for (const auto& line : document.items_at("kernels"))
    entries.push_back(read_kernel(line, document.at("target").name()));
  return entries;
}

}  // namespace cugate::core

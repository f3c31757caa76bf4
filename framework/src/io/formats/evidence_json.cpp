#include "io/formats/evidence_json.hpp"

#include <algorithm>
#include <utility>

#include "core/model/kernel.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

constexpr std::size_t most_stored_arguments = 32;

std::vector<field> cells_in(const field& row, std::size_t least, std::size_t most) {
  auto cells = row.items();
  if (cells.size() < least || cells.size() > most) row.fail(formatted("expected {} values", most));
  return cells;
}

template <class Kind, class Names>
Kind one_named(const field& name, const Names& names) {
  const auto found = std::find(names.begin(), names.end(), name.text());
  if (found == names.end()) name.fail("expected one of " + join({names.begin(), names.end()}, ", "));
  return static_cast<Kind>(found - names.begin());
}

quantity_kind class_named(const field& name) {
  const auto found = quantity_with_key(name.text());
  if (!found) name.fail("no class of instruction has this name");
  return found->kind;
}

void write_given(json& object, const launch_values& given, bool for_baseline) {
  auto& rows = object["arguments"] = json::array();
  int last_with_a_stray = 0;  // one marks its whole struct, however late it comes
  for (const auto& one : given.arguments) {
    const bool marks =
        one.kind == argument_kind::stray && std::exchange(last_with_a_stray, one.position) != one.position;
    if (for_baseline && !marks && (!one.has_value() || rows.size() >= most_stored_arguments)) continue;
    auto& row = rows.emplace_back(
        json::array({one.position, argument_names.at(static_cast<std::size_t>(one.kind)), json_number(one.value)}));
    if (one.member >= 0) row.push_back(one.member);
  }
  for (const auto& [which, value] : given.attributes) {
    object["attributes"].push_back(
        json::array({attribute_names.at(static_cast<std::size_t>(which)), json_number(value)}));
  }
  put(object, "confirmed", given.is_confirmed);
}

launch_values read_given(const field& object) {
  launch_values given{{}, {}, object.flag_or_false("confirmed")};
  for (const auto& row : object.items_at("arguments")) {
    const auto cells = cells_in(row, 3, 4);
    given.arguments.push_back({static_cast<int>(cells[0].integer()),
                               cells.size() == 4 ? static_cast<int>(cells[3].integer()) : -1,
                               one_named<argument_kind>(cells[1], argument_names), cells[2].number()});
  }
  for (const auto& row : object.items_at("attributes")) {
    const auto cells = cells_in(row, 2, 2);
    given.attributes[one_named<attribute>(cells[0], attribute_names)] = cells[1].number();
  }
  return given;
}

}  // namespace

json json_of_classes(const kernel_profile& kernel) {
  auto rows = json::array();
  for (const auto& [of, amount] : kernel.classes) {
    if (!of.name.empty()) continue;
    auto& row = rows.emplace_back(json::array({of.traits().key, json_number(amount)}));
    if (const auto looped = value_in(kernel.classes, in_loops(of.kind))) row.push_back(json_number(*looped));
  }
  return rows;
}

void read_classes(const std::vector<field>& rows, kernel_profile& kernel) {
  for (const auto& row : rows) {
    const auto cells = cells_in(row, 2, 3);
    const auto of = class_named(cells[0]);
    kernel.classes[of] = cells[1].non_negative();
    if (cells.size() == 3) kernel.classes[in_loops(of)] = cells[2].non_negative();
  }
}

void write_evidence(json& object, const kernel_profile& kernel, bool for_baseline) {
  if (kernel.given) write_given(object, *kernel.given, for_baseline);
  put(object, "classes", json_of_classes(kernel));
  if (for_baseline) return;
  for (const auto& [of, place] : kernel.source.lines)
    object["class_lines"].push_back(json::array({quantity(of).traits().key, place.file, place.line}));
  for (const auto& lines : kernel.source.ranges)
    object["source"].push_back(json::array({lines.file, lines.first, lines.last}));
}

void read_evidence(const field& object, kernel_profile& kernel) {
  if (object.find("arguments")) kernel.given = read_given(object);
  read_classes(object.items_at("classes"), kernel);
  for (const auto& row : object.items_at("class_lines")) {
    const auto cells = cells_in(row, 3, 3);
    kernel.source.lines[class_named(cells[0])] = {cells[1].text(), cells[2].integer()};
  }
  for (const auto& row : object.items_at("source")) {
    const auto cells = cells_in(row, 3, 3);
    kernel.source.ranges.push_back({cells[0].text(), cells[1].integer(), cells[2].integer()});
  }
}

}  // namespace cugate::core

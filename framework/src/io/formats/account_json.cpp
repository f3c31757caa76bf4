#include "io/formats/account_json.hpp"

#include <algorithm>

#include <cmath>
#include "io/formats/evidence_json.hpp"

namespace cugate::core {
namespace {

struct cost_number {
  const char* key;
  double cost::*member;
  int digits;
};

constexpr std::array<cost_number, 5> cost_numbers = {{
    {"calls", &cost::calls, 17},
    {"time_us", &cost::time_us, 4},
    {"idle_us", &cost::idle_us, 4},
    {"bytes", &cost::bytes, 5},
    {"pageable_bytes", &cost::pageable_bytes, 5},
}};

json to_the_nanosecond(double us) { return json_number(std::round(us * 1e3) / 1e3); }

part_kind read_part(const field& name) {
  const auto* const found = std::find(part_names.begin(), part_names.end(), name.text());
  if (found == part_names.end()) name.fail("no part of a call has this name");
  return static_cast<part_kind>(found - part_names.begin());
}

template <class Placed>
void write_place(json& object, const Placed& placed) {
  put(object, "file", placed.file);
  if (placed.line != 0) object["line"] = placed.line;
}

template <class Placed>
void read_place(const field& object, Placed& placed) {
  placed.range = object.text_or("range");
  placed.name = object.text_or("name");
  placed.callee = object.text_or("callee");
  placed.file = object.text_or("file");
  if (const auto line = object.find("line")) placed.line = line->integer();
}

json json_of_cost(const cost& spent, bool for_baseline) {
  json object = {{"kind", name_of(spent.kind)}};
  put(object, "range", spent.range);
  put(object, "name", spent.name);
  put(object, "callee", spent.callee);
  for (const auto& [key, member, digits] : cost_numbers) {
    if (spent.*member != 0) object[key] = json_number(spent.*member, digits);
  }
  if (for_baseline) return object;
  put(object, "called_from", spent.called_from);
  write_place(object, spent);
  return object;
}

cost read_cost(const field& object) {
  std::vector<std::string_view> keys = {"kind", "range", "name", "callee", "called_from", "file", "line"};
  cost spent{read_part(object.at("kind"))};
  for (const auto& number : cost_numbers) {
    keys.emplace_back(number.key);
    spent.*number.member = object.optional_non_negative(number.key).value_or(0);
  }
  object.allow_only(keys);
  spent.called_from = object.text_or("called_from");
  read_place(object, spent);
  return spent;
}

json json_of_caller(const caller& site, bool for_baseline) {
  json object = {{"of", site.of}, {"calls", site.calls}};
  put(object, "range", site.range);
  put(object, "name", site.name);
  put(object, "function", site.function);
  if (for_baseline) return object;
  put(object, "callee", site.callee);
  if (site.time_us != 0) object["time_us"] = to_the_nanosecond(site.time_us);
  write_place(object, site);
  return object;
}

caller read_caller(const field& object) {
  object.allow_only({"of", "calls", "range", "name", "function", "callee", "time_us", "file", "line"});
  caller site{object.at("of").text(), object.text_or("function"), "", 0, object.at("calls").integer()};
  site.time_us = object.optional_non_negative("time_us").value_or(0);
  read_place(object, site);
  return site;
}

span read_span(const field& row) {
  const auto cells = row.items();
  if (cells.size() != 6) row.fail("expected a kind, a range, a name, a lane, a start and an end");
  return {read_part(cells[0]), cells[1].text(),   cells[2].text(),
          cells[3].integer(),  cells[4].number(), cells[5].number()};
}

// Without the sides of 1 at its end.
json json_of_short_shape(const std::array<std::int64_t, 3>& shape) {
  return std::vector(shape.begin(), shape.begin() + (shape[2] != 1 ? 3 : shape[1] != 1 ? 2 : 1));
}

std::array<std::int64_t, 3> read_short_shape(const field& list) {
  const auto sides = list.items();
  if (sides.empty() || sides.size() > 3) list.fail("expected one to three numbers");
  std::array<std::int64_t, 3> shape = {1, 1, 1};
  std::transform(sides.begin(), sides.end(), shape.begin(), [](const field& side) { return side.integer(); });
  return shape;
}

json json_of_short_kernels(const profile& seen) {
  std::map<std::string, json> by_range;
  for (const auto& kernel : seen.kernels) {
    if (!kernel.is_brief) continue;
    auto& row = by_range[kernel.range].emplace_back(json::array(
        {kernel.name, kernel.launches, json_number(kernel.time_us, 4), json_of_short_shape(kernel.grid),
         json_of_short_shape(kernel.block), kernel.registers, kernel.shared_bytes, kernel.local_bytes, kernel.code}));
    if (!kernel.classes.empty()) row.push_back(json_of_classes(kernel));
  }
  auto groups = json::array();
  for (auto& [range, rows] : by_range) {
    auto& group = groups.emplace_back(json::object());
    put(group, "range", range);
    group["kernels"] = std::move(rows);
  }
  return groups;
}

void read_short_kernels(const field& group, profile& seen) {
  group.allow_only({"range", "kernels"});
  for (const auto& row : group.at("kernels").items()) {
    const auto cells = row.items();
    if (cells.size() != 9 && cells.size() != 10)
      row.fail(
          "expected a name, launches, a time, a grid, a block, registers, shared and local bytes, a hash, and any "
          "classes");
    auto& kernel = seen.kernels.emplace_back(
        kernel_profile{cells[0].text(), cells[1].integer(), cells[2].non_negative(), read_short_shape(cells[3]),
                       read_short_shape(cells[4]), cells[5].integer(), cells[6].integer(), cells[7].integer()});
    kernel.code = cells[8].text();
    if (cells.size() == 10) read_classes(cells[9].items(), kernel);
    kernel.range = group.text_or("range");
    kernel.is_brief = true;
  }
}

}  // namespace

void write_parts(json& object, const profile& seen, bool for_baseline) {
  put(object, "short_kernels", json_of_short_kernels(seen));
  if (seen.costs) {
    auto& costs = object["costs"] = json::array();
    for (const auto& spent : *seen.costs) costs.push_back(json_of_cost(spent, for_baseline));
  }
  for (const auto& site : seen.callers) {
    if (!for_baseline || !site.name.empty()) object["callers"].push_back(json_of_caller(site, for_baseline));
  }
  if (for_baseline || seen.spans.empty()) return;
  auto& spans = object["spans"];
  for (const auto& one : seen.spans) spans.push_back(json_of(one));
}

json json_of(const span& one) {
  return json::array({name_of(one.kind), one.range, one.name, one.lane, to_the_nanosecond(one.start_us),
                      to_the_nanosecond(one.end_us)});
}

void read_parts(const field& object, profile& seen) {
  for (const auto& group : object.items_at("short_kernels")) read_short_kernels(group, seen);
  if (object.find("costs")) seen.costs.emplace();
  for (const auto& spent : object.items_at("costs")) seen.costs->push_back(read_cost(spent));
  for (const auto& site : object.items_at("callers")) seen.callers.push_back(read_caller(site));
  for (const auto& row : object.items_at("spans")) seen.spans.push_back(read_span(row));
}

json json_of(const account_row& row) {
  return {{"kind", name_of(row.kind)},
          {"range", row.range},
          {"name", row.name},
          {"before_us", to_the_nanosecond(row.before_us)},
          {"now_us", to_the_nanosecond(row.now_us)},
          {"guilty", row.guilty}};
}

}  // namespace cugate::core

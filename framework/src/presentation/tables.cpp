#include "presentation/tables.hpp"

#include <algorithm>
#include <cmath>

#include "presentation/printable.hpp"
#include "presentation/summary.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

using line = std::vector<std::string>;

bool holds_gated_counters(const pivot_table& table) { return table.headline.kind != quantity_kind::time; }

std::string contents_of(const pivot_table& table) {
  return table.shown == view::time || holds_gated_counters(table) ? title_of(table.headline) : table.unit;
}

std::string title_of(const pivot_table& table) {
  line parts = {table.id.test.empty() ? "Measurements" : measurement_name(table.id.test, table.id)};
  if (!table.id.target.empty()) parts.push_back(formatted("({})", table.id.target));
  if (!table.device.empty()) parts.push_back(formatted("on {}", table.device));
  auto title = formatted("{}: {}", join(parts, " "), contents_of(table));
  return table.across.empty() ? title : formatted("{} by {}", title, table.across);
}

std::string cell_text(const pivot_table& table, const pivot_cell& cell) {
  if (!cell.value) return cell.note.empty() ? "-" : cell.note;
  const double value = *cell.value;
  const auto deviation = cell.deviation ? formatted(" \xC2\xB1{:.1f}%", *cell.deviation * 100) : "";
  if (holds_gated_counters(table)) return value_text(table.headline, value) + deviation;
  switch (table.shown) {
    case view::time:
      return duration_text(value) + deviation;
    case view::elements_per_s:
      return rate_text(value, "elem") + deviation;
    case view::flops_per_s:
      return rate_text(value, "FLOP") + deviation;
    case view::share_of_peak:
      return formatted("{}%{}", significant(value, 3), deviation);
    case view::counters:
      return count_text(value);
    default:
      return significant(value, 4) + deviation;
  }
}

// The header, and then the rows.
template <class Escape>
std::vector<line> lines_of(const pivot_table& table, Escape escape) {
  const auto columns = table.columns();
  std::vector<line> lines = {table.down};
  for (const auto& column : columns) {
    lines.front().push_back(column ? axis_text(table.across, *column) : contents_of(table));
  }
  for (auto& heading : lines.front()) heading = escape(heading);
  for (const auto& [key, cells] : table.rows) {
    auto& row = lines.emplace_back();
    for (std::size_t i = 0; i < key.size(); ++i) row.push_back(escape(axis_text(table.down[i], key[i])));
    for (const auto& column : columns) {
      const auto text = cell_text(table, cells.count(column) != 0 ? cells.at(column) : pivot_cell{});
      row.push_back(holds_gated_counters(table) ? escape(text) : text);  // its unit is a user's text
    }
  }
  return lines;
}

std::size_t characters_in(const std::string& text) {
  return static_cast<std::size_t>(std::count_if(text.begin(), text.end(), [](char c) { return (c & 0xC0) != 0x80; }));
}

std::string csv_text(const std::string& text) {
  auto cell = printable(text);
  // A spreadsheet runs a cell that starts with one of these, in quotes too.
  if (const auto first = cell.find_first_not_of(' ');
      first != std::string::npos && contains("=+-@", {&cell[first], 1})) {
    cell.insert(0, "'");
  }
  return cell.find_first_of(",;\"") == std::string::npos ? cell : formatted("\"{}\"", replace_all(cell, "\"", "\"\""));
}

std::string csv_value(const axis_value& value) {
  if (const auto* integer = std::get_if<std::int64_t>(&value)) return formatted("{}", *integer);
  if (const auto* real = std::get_if<double>(&value)) return shortest(*real);
  return csv_text(std::get<std::string>(value));
}

// Columns in the order in which tables first use them.
class csv_columns {
 public:
  std::size_t place_of(const std::string& heading) {
    const auto [at, is_new] = places_.emplace(heading, headings_.size());
    if (is_new) headings_.push_back(csv_text(heading));
    return at->second;
  }
  void set(line& row, const std::string& heading, std::string cell) {
    const auto place = place_of(heading);
    row.resize(headings_.size());
    row[place] = std::move(cell);
  }
  const line& headings() const { return headings_; }

 private:
  std::map<std::string, std::size_t> places_;
  line headings_;
};

}  // namespace

std::string tables_text(const std::vector<pivot_table>& tables) {
  std::string text;
  for (const auto& table : tables) {
    const auto lines = lines_of(table, printable);
    std::vector<std::size_t> widths(lines.front().size());
    for (const auto& row : lines) {
      for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], characters_in(row[i]));
    }
    text += formatted("{}{}\n", text.empty() ? "" : "\n", printable(title_of(table)));
    for (const auto& row : lines) {
      for (std::size_t i = 0; i < row.size(); ++i) {
        const std::string gap(widths[i] - characters_in(row[i]), ' ');
        text += i < table.down.size() ? formatted("  {}{}", row[i], gap) : formatted("  {}{}", gap, row[i]);
      }
      text += '\n';
    }
  }
  return text;
}

std::string tables_markdown(const std::vector<pivot_table>& tables) {
  std::string text;
  for (const auto& table : tables) {
    auto lines = lines_of(table, markdown_text);
    line rule(table.down.size(), "---");
    rule.resize(lines.front().size(), "--:");
    lines.insert(lines.begin() + 1, rule);
    text += formatted("{}### {}\n\n", text.empty() ? "" : "\n", markdown_text(title_of(table)));
    for (const auto& row : lines) text += formatted("| {} |\n", join(row, " | "));
  }
  return text;
}

std::string tables_csv(const std::vector<pivot_table>& tables) {
  csv_columns keys;
  csv_columns values;
  std::vector<std::tuple<const pivot_table*, line, line>> rows;
  for (const auto& table : tables) {
    for (const auto& [key, cells] : table.rows) {
      auto& [owner, key_cells, value_cells] = rows.emplace_back(&table, line{}, line{});
      for (std::size_t i = 0; i < key.size(); ++i) keys.set(key_cells, table.down[i], csv_value(key[i]));
      for (const auto& [column, cell] : cells) {
        const auto heading = column ? formatted("{}={}", table.across, axis_text("", *column)) : "value";
        const int digits = table.shown == view::counters || holds_gated_counters(table) ? 15 : 7;
        values.set(value_cells, heading, cell.value ? shortest(round_to_digits(*cell.value, digits)) : cell.note);
        if (!cell.deviation) continue;
        values.set(value_cells, column ? heading + " deviation_percent" : "deviation_percent",
                   formatted("{:.3f}", *cell.deviation * 100));
      }
    }
  }
  auto text = formatted("device,target,test,label,series,unit,{}{}{}\n", join(keys.headings(), ","),
                        keys.headings().empty() ? "" : ",", join(values.headings(), ","));
  for (auto& [table, key_cells, value_cells] : rows) {
    line row = {table->device, table->id.target, table->id.test, table->id.label, table->id.series, table->unit};
    for (auto& cell : row) cell = csv_text(cell);
    key_cells.resize(keys.headings().size());
    value_cells.resize(values.headings().size());
    row.insert(row.end(), key_cells.begin(), key_cells.end());
    row.insert(row.end(), value_cells.begin(), value_cells.end());
    text += join(row, ",") + '\n';
  }
  return text;
}

}  // namespace cugate::core

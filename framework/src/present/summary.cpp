#include "present/summary.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/comparison/overall.hpp"
#include "core/comparison/ranking.hpp"
#include "core/comparison/reasons.hpp"
#include "present/grid.hpp"
#include "present/kernel_changes.hpp"
#include "present/message.hpp"
#include "support/printable.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

constexpr std::size_t longest_list = 20;
constexpr std::size_t short_list = 5;

using selection = std::vector<const judged*>;

// What both renderings say.
struct digest {
  std::string headline;
  std::string overall;
  selection too_good;
  selection failures;
  std::vector<selection> by_cause;  // the same failures, those with one cause together
  selection notable;                // not failing, and not simply fine
  selection largest_changes;
  selection costliest;
  std::vector<std::string> skip_reasons;
  std::set<std::string> missing_evidence;
  std::vector<std::string> next;
};

std::string headline_of(const gate_report& report) {
  std::array<std::size_t, outcome_names.size()> counts{};
  std::size_t advisory = 0;
  std::size_t failing_unproven = 0;
  for (const auto& item : report.results) {
    const bool counts_itself = item.verdict.gating || item.verdict.fails;
    ++(counts_itself ? counts.at(static_cast<std::size_t>(item.verdict.kind)) : advisory);
    if (item.verdict.kind == outcome::inconclusive && item.verdict.fails) ++failing_unproven;
  }
  std::vector<std::string> parts;
  for (std::size_t kind = 0; kind < counts.size(); ++kind) {
    if (counts.at(kind) > 0) parts.push_back(formatted("{} {}", counts.at(kind), outcome_names.at(kind)));
    if (static_cast<outcome>(kind) == outcome::inconclusive && failing_unproven > 0)
      parts.back() += formatted(" ({} failing)", failing_unproven);
  }
  if (advisory > 0) parts.push_back(formatted("{} advisory", advisory));
  const char* state = !report.holds()         ? "The gate fails"
                      : report.compared_any() ? "The gate holds"
                                              : "Nothing was compared";
  return formatted("{}{}: {}", state, report.strict ? " (strict)" : "",
                   parts.empty() ? "no results" : join(parts, ", "));
}

std::string overall_line(const gate_report& report) {
  const auto all = overall_of(report.results);
  if (!all || all->measurements < 2) return "";
  const auto line = formatted("Overall {} [{}, {}], and {} of {} measurements are slower{}.", change_text(all->change),
                              change_text(all->low), change_text(all->high), all->slower, all->measurements,
                              all->too_noisy > 0 ? formatted("; {} more vary too much to count", all->too_noisy) : "");
  if (!all->by_card) return line + '\n';
  return formatted(
      "{} This card is new to the baselines, and could explain {}.\n", line,
      std::abs(all->change) <= *all->by_card ? "all of that" : percent_text(*all->by_card) + " either way");
}

selection costliest_tests(const gate_report& report) {
  selection timed;
  for (const auto& item : report.results) {
    if (item.result.seconds > 0) timed.push_back(&item);
  }
  std::stable_sort(timed.begin(), timed.end(), [](auto* a, auto* b) { return a->result.seconds > b->result.seconds; });
  selection tests;
  for (const auto* item : timed) {
    const auto same_test = [item](const judged* other) { return other->result.id.same_test_case(item->result.id); };
    if (tests.size() < short_list && std::none_of(tests.begin(), tests.end(), same_test)) tests.push_back(item);
  }
  return tests;
}

std::vector<std::string> skip_reasons_of(const gate_report& report) {
  std::map<std::string, std::size_t> counts;
  for (const auto& item : report.results) {
    if (item.verdict.kind == outcome::skipped && !item.verdict.fails) ++counts[item.verdict.reason];
  }
  std::vector<std::string> lines;
  lines.reserve(counts.size());
  for (const auto& [reason, count] : counts) lines.push_back(formatted("{} skipped: {}", count, reason));
  return lines;
}

// A failure is to be fixed, so accepting it comes last.
std::vector<std::string> next_commands(const digest& found) {
  for (const auto* list : {&found.failures, &found.too_good, &found.notable}) {
    for (const auto* item : *list) {
      const auto kind = item->verdict.kind;
      const bool measure_again = kind == outcome::error || (kind == outcome::inconclusive && item->accept.empty());
      const auto& command = measure_again ? item->result.rerun : item->accept;
      if (command.empty() || !(item->verdict.gating || item->verdict.fails)) continue;
      if (profile_command(*item).empty()) return {command};
      return {"# Fix the cause, or look closer:", profile_command(*item), "# Only if the change is meant:", command};
    }
  }
  return {};
}

std::vector<selection> grouped_by_cause(const selection& failures) {
  std::vector<selection> groups;
  std::map<std::string, std::size_t> places;
  for (const auto* item : failures) {
    const auto& causes = item->verdict.causes;
    std::size_t place = groups.size();
    if (!causes.empty()) {
      // A cause that has no kernel and no line is the same only within a test.
      const auto& first = causes.front();
      const auto& owner = first.kernel.empty() && first.file.empty() ? item->result.id.test : first.kernel;
      place = places.emplace(formatted("{} {} {}:{}", first.kind, owner, first.file, first.line), place).first->second;
    }
    if (place == groups.size()) groups.emplace_back();
    groups[place].push_back(item);
  }
  return groups;
}

std::string block_of(const selection& group) {
  auto text = verdict_message(*group.front());
  if (group.size() == 1) return text;
  std::vector<std::string> names;
  for (std::size_t i = 1; i < std::min(group.size(), short_list + 1); ++i) names.push_back(group[i]->result.name);
  const auto more = group.size() - 1 - names.size();
  return formatted("{}\n  also      {}{}", text, printable(join(names, ", ")),
                   more > 0 ? formatted(" and {} more", more) : "");
}

// The measurement, the change that failed it, and the cause in a few words.
std::vector<std::string> overview_of(const judged& item) {
  const auto& decided = item.verdict;
  auto change = decided.comparison ? change_text(decided.deciding(), decided.deciding().change) : name_of(decided.kind);
  if (decided.decided_by) change += ' ' + title_of(decided.deciding().of);
  if (decided.causes.empty()) return {item.result.name, change, decided.reason.substr(0, 100)};
  const auto& first = decided.causes.front();
  return {item.result.name, change,
          formatted("{}{}{}", replace_all(first.kind, "_", " "), first.kernel.empty() ? "" : " in " + first.kernel,
                    first.file.empty() ? "" : formatted(", {}:{}", first.file, first.line))};
}

digest digest_of(const gate_report& report) {
  digest found;
  found.headline = headline_of(report);
  found.overall = overall_line(report);
  for (const auto* item : ranked(report.results)) {
    found.missing_evidence.insert(item->result.missing_evidence.begin(), item->result.missing_evidence.end());
    if (needs_attention(*item)) {
      (item->verdict.fails ? found.failures : item->verdict.too_good ? found.too_good : found.notable).push_back(item);
    } else if (item->baseline && item->verdict.gating && item->verdict.comparison && !item->result.id.is_kernel() &&
               found.largest_changes.size() < short_list) {
      found.largest_changes.push_back(item);
    }
  }
  found.costliest = costliest_tests(report);
  found.skip_reasons = skip_reasons_of(report);
  found.by_cause = grouped_by_cause(found.failures);
  found.next = next_commands(found);
  return found;
}

std::string left_out_line(std::size_t count, std::size_t most) {
  return count > most ? formatted("\n... and {} more\n", count - most) : "";
}

template <class Item, class Render>
std::string section(const std::string& title, const std::vector<Item>& items, Render render,
                    std::size_t most = longest_list) {
  if (items.empty()) return "";
  auto text = '\n' + title;
  for (std::size_t i = 0; i < std::min(items.size(), most); ++i) text += render(items[i]) + '\n';
  return text + left_out_line(items.size(), most);
}

// `table` has its title, and any header.
template <class Cells>
std::string table_section(table_format format, grid table, const selection& items, Cells cells_of) {
  if (items.empty()) return "";
  for (std::size_t i = 0; i < std::min(items.size(), longest_list); ++i) table.lines.push_back(cells_of(*items[i]));
  return '\n' + grids_as(format, {table}) + left_out_line(items.size(), longest_list);
}

std::string cost_line(const judged* item) {
  return formatted("{:.2f} s  {}", item->result.seconds, item->result.test_case);
}

std::string fenced(const std::string& text) {
  std::string fence = "```";
  while (contains(text, fence)) fence += '`';
  return formatted("{}text\n{}\n{}", fence, text, fence);
}

std::string warnings_text(const judged& item) {
  const auto warnings = warnings_of(item);
  return warnings.empty() ? "" : "; warning: " + join(warnings, "; ");
}

// GitHub drops the whole summary of a step if it is over 1 MiB.
std::string within_limit(std::string text) {
  constexpr std::size_t most_bytes = 1'000'000;
  if (text.size() <= most_bytes) return text;
  text.erase(text.rfind('\n', most_bytes) + 1);
  return text.insert(text.find('\n') + 1,
                     "\n**This summary is cut short at 1 MB. The text summary in the log is whole.**\n");
}

std::vector<std::string> verdict_cells(const judged& item) {
  const auto& numbers = item.verdict.comparison;
  return {markdown_text(item.result.name),
          formatted("{}{}", name_of(item.verdict.kind), item.verdict.gating ? "" : " (advisory)"),
          numbers ? markdown_text(value_text(numbers->of, numbers->reference)) : "",
          numbers ? markdown_text(value_text(numbers->of, numbers->now)) : "",
          numbers ? markdown_text(interval_text(*numbers)) : "",
          markdown_text(item.verdict.reason + warnings_text(item))};
}

std::vector<std::string> failure_cells(const judged& item) {
  auto cells = overview_of(item);
  std::transform(cells.begin(), cells.end(), cells.begin(), printable);
  return cells;
}

std::string verdict_table(const char* title, const selection& items) {
  const grid empty{title, {{"Measurement", "Verdict", "Baseline", "Now", "Change", "Why"}}, 2, 1};
  return table_section(table_format::markdown, empty, items, verdict_cells);
}

}  // namespace

std::string summary_text(const gate_report& report) {
  const auto found = digest_of(report);
  const auto indented = [](const std::string& line) { return "  " + printable(line); };
  const auto as_line = [](const judged* item) { return "  " + verdict_line(*item) + printable(warnings_text(*item)); };
  auto text = found.headline + '\n' + found.overall;
  text += section("Too good to be true?\n", found.too_good, as_line);
  text += section("Problems\n", report.problems, indented);
  if (found.failures.size() > 1)
    text += table_section(table_format::text, {"Failures", {}, 3}, found.failures, failure_cells);
  text += section("", found.by_cause, [&found](const selection& group) {
    return (&group == &found.by_cause.front() ? "" : "\n") + block_of(group);
  });
  text += section("Worth a look\n", found.notable, as_line);
  const auto kernels = kernel_changes_of(report);
  text += section(kernels.title + '\n', kernels.lines, indented);
  text += section("Evidence that was lacking\n",
                  std::vector(found.missing_evidence.begin(), found.missing_evidence.end()), indented);
  text += section("Skipped\n", found.skip_reasons, indented);
  // Never cut short: this list is how a reviewer sees a pull request loosen its own gate.
  text += section("Differs from the target branch\n", report.baseline_changes, indented, SIZE_MAX);
  text += section("Closest to their tolerance\n", found.largest_changes, as_line);
  text += section("Costliest tests\n", found.costliest, [&](const judged* item) { return indented(cost_line(item)); });
  return text + section("Next\n", found.next, indented);
}

std::string summary_markdown(const gate_report& report) {
  const auto found = digest_of(report);
  const auto bullet = [](const std::string& line) { return "- " + markdown_text(line); };
  auto text = formatted("## {}\n{}{}", found.headline, found.overall.empty() ? "" : "\n", found.overall);
  text += verdict_table("Too good to be true?", found.too_good);
  text += section("### Problems\n\n", report.problems, bullet);
  text += section("### Failures\n\n", found.failures, [&](const judged* item) {
    const auto cells = overview_of(*item);
    return bullet(formatted("{}: {}, {}", cells[0], cells[1], cells[2]));
  });
  text += section("", found.by_cause, [](const selection& group) { return fenced(block_of(group)); });
  text += verdict_table("Worth a look", found.notable);
  const auto kernels = kernel_changes_of(report);
  text += section(formatted("### {}\n\n", kernels.title), kernels.lines, bullet);
  text += section("### Evidence that was lacking\n\n",
                  std::vector(found.missing_evidence.begin(), found.missing_evidence.end()), bullet);
  text += section("### Skipped\n\n", found.skip_reasons, bullet);
  text += section("### Differs from the target branch\n\n", report.baseline_changes, bullet, SIZE_MAX);
  text += verdict_table("Closest to their tolerance", found.largest_changes);
  text +=
      section("### Costliest tests\n\n", found.costliest, [&](const judged* item) { return bullet(cost_line(item)); });
  auto next = found.next;
  std::transform(next.begin(), next.end(), next.begin(), printable);
  return within_limit(next.empty() ? text : formatted("{}\n### Next\n\n{}\n", text, fenced(join(next, "\n"))));
}

}  // namespace cugate::core

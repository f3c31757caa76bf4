#include "presentation/summary.hpp"

#include <algorithm>
#include <cmath>

#include "comparison/ranking.hpp"
#include "presentation/message.hpp"
#include "presentation/printable.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

constexpr std::size_t longest_list = 20;
constexpr std::size_t short_list = 5;

using selection = std::vector<const judged*>;

// What both renderings say.
struct digest {
  std::string headline;
  selection failures;
  selection notable;  // not failing, and not simply fine
  selection largest_changes;
  selection costliest;
  std::vector<std::string> skip_reasons;
  std::string next;
};

std::string headline_of(const gate_report& report) {
  std::array<std::size_t, outcome_names.size()> counts{};
  std::size_t advisory = 0;
  for (const auto& item : report.results) {
    const bool counts_itself = item.verdict.gating || item.verdict.fails;
    ++(counts_itself ? counts.at(static_cast<std::size_t>(item.verdict.kind)) : advisory);
  }
  std::vector<std::string> parts;
  for (std::size_t kind = 0; kind < counts.size(); ++kind) {
    if (counts.at(kind) > 0) parts.push_back(formatted("{} {}", counts.at(kind), outcome_names.at(kind)));
  }
  if (advisory > 0) parts.push_back(formatted("{} advisory", advisory));
  const char* state = !report.holds()         ? "The gate fails"
                      : report.compared_any() ? "The gate holds"
                                              : "Nothing was compared";
  return formatted("{}{}: {}", state, report.strict ? " (strict)" : "",
                   parts.empty() ? "no results" : join(parts, ", "));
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

std::string next_command(const digest& found) {
  for (const auto* list : {&found.failures, &found.notable}) {
    for (const auto* item : *list) {
      const auto kind = item->verdict.kind;
      const bool measure_again = kind == outcome::error || (kind == outcome::inconclusive && item->accept.empty());
      const auto& command = measure_again ? item->result.rerun : item->accept;
      if (!command.empty() && (item->verdict.gating || item->verdict.fails)) return command;
    }
  }
  return "";
}

digest digest_of(const gate_report& report) {
  digest found;
  found.headline = headline_of(report);
  for (const auto* item : ranked(report.results)) {
    if (needs_attention(*item)) {
      (item->verdict.fails ? found.failures : found.notable).push_back(item);
    } else if (item->baseline && item->verdict.gating && item->verdict.comparison &&
               found.largest_changes.size() < short_list) {
      found.largest_changes.push_back(item);
    }
  }
  found.costliest = costliest_tests(report);
  found.skip_reasons = skip_reasons_of(report);
  found.next = next_command(found);
  return found;
}

template <class Item, class Render>
std::string section(const std::string& title, const std::vector<Item>& items, Render render,
                    std::size_t most = longest_list) {
  if (items.empty()) return "";
  auto text = '\n' + title;
  for (std::size_t i = 0; i < std::min(items.size(), most); ++i) text += render(items[i]) + '\n';
  return items.size() > most ? formatted("{}\n... and {} more\n", text, items.size() - most) : text;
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

std::string table_row(const judged* item) {
  const auto& numbers = item->verdict.comparison;
  const std::vector<std::string> cells = {
      markdown_text(item->result.name),
      formatted("{}{}", name_of(item->verdict.kind), item->verdict.gating ? "" : " (advisory)"),
      numbers ? markdown_text(value_text(numbers->of, numbers->reference)) : "",
      numbers ? markdown_text(value_text(numbers->of, numbers->now)) : "",
      numbers ? markdown_text(interval_text(*numbers)) : "",
      markdown_text(item->verdict.reason + warnings_text(*item))};
  return formatted("| {} |", join(cells, " | "));
}

}  // namespace

std::string summary_text(const gate_report& report) {
  const auto found = digest_of(report);
  const auto indented = [](const std::string& line) { return "  " + printable(line); };
  const auto as_line = [](const judged* item) { return "  " + verdict_line(*item) + printable(warnings_text(*item)); };
  auto text = found.headline + '\n';
  text += section("Problems\n", report.problems, indented);
  text += section("", found.failures, [&found](const judged* item) {
    return formatted("{}{}", item == found.failures.front() ? "" : "\n", verdict_message(*item));
  });
  text += section("Worth a look\n", found.notable, as_line);
  text += section("Skipped\n", found.skip_reasons, indented);
  // Never cut short: this list is how a reviewer sees a pull request loosen its own gate.
  text += section("Differs from the target branch\n", report.baseline_changes, indented, SIZE_MAX);
  text += section("Closest to their tolerance\n", found.largest_changes, as_line);
  text += section("Costliest tests\n", found.costliest, [&](const judged* item) { return indented(cost_line(item)); });
  return found.next.empty() ? text : formatted("{}\nNext\n{}\n", text, indented(found.next));
}

std::string summary_markdown(const gate_report& report) {
  const auto found = digest_of(report);
  const auto bullet = [](const std::string& line) { return "- " + markdown_text(line); };
  const auto table = [](const char* title) {
    return formatted("### {}\n\n| Measurement | Verdict | Baseline | Now | Change | Why |\n|---|---|--:|--:|--:|---|\n",
                     title);
  };
  auto text = formatted("## {}\n", found.headline);
  text += section("### Problems\n\n", report.problems, bullet);
  text +=
      section("### Failures\n\n", found.failures, [](const judged* item) { return fenced(verdict_message(*item)); });
  text += section(table("Worth a look"), found.notable, table_row);
  text += section("### Skipped\n\n", found.skip_reasons, bullet);
  text += section("### Differs from the target branch\n\n", report.baseline_changes, bullet, SIZE_MAX);
  text += section(table("Closest to their tolerance"), found.largest_changes, table_row);
  text +=
      section("### Costliest tests\n\n", found.costliest, [&](const judged* item) { return bullet(cost_line(item)); });
  return within_limit(found.next.empty() ? text
                                         : formatted("{}\n### Next\n\n{}\n", text, fenced(printable(found.next))));
}

std::string markdown_text(const std::string& text) {
  std::string escaped;
  for (const char c : printable(text)) {
    if (contains(R"(\`*_[]<>|#!~&$@:)", {&c, 1}) || (escaped.empty() && (c == '-' || c == '+'))) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

}  // namespace cugate::core

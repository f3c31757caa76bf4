#include "present/message.hpp"

#include "core/comparison/kernel_rules.hpp"
#include "core/comparison/reasons.hpp"
#include "core/comparison/update.hpp"
#include "core/model/kernel.hpp"
#include "core/statistics/summary.hpp"
#include "core/statistics/throughput.hpp"
#include "present/exact_options.hpp"
#include "present/kernel_changes.hpp"
#include "support/git.hpp"
#include "support/printable.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

std::string rates_of(const result& measured) { return throughput_text(throughput_of(measured)); }

std::string headline(const judged& item) {
  constexpr std::array<const char*, outcome_names.size()> phrases = {
      "passed",          "regressed",         "improved",    "is inconclusive",
      "has no baseline", "is not comparable", "was skipped", "has an error"};
  const auto& measured = item.result;
  const bool broke_limit = item.verdict.kind == outcome::regressed && measured.limit;
  return formatted("{} {}{}{}", measured.name,
                   broke_limit ? "missed its limit" : phrases.at(static_cast<std::size_t>(item.verdict.kind)),
                   measured.device.empty() ? "" : " on ", measured.device);
}

std::string baseline_text(const baseline_entry& baseline) {
  auto text = formatted("{} on {}", counted(baseline.run_count(), "run"),
                        counted(baseline.cards.size(), baseline.is_on_gpu() ? "GPU" : "machine"));
  if (!baseline.commit.empty()) text += ", recorded at " + short_commit(baseline.commit);
  return text;
}

std::string value_now(const judged& item) {
  const auto& numbers = item.verdict.comparison;
  return value_text(item.result.headline, numbers ? numbers->now : typical_value(item.result));
}

std::string evidence_text(const judged& item) {
  const auto& numbers = item.verdict.comparison;
  if (!numbers) return counted(item.result.runs().size(), "run");
  auto text = formatted("{}, {}", counted(numbers->runs, "run"), interval_text(*numbers));
  if (item.result.limit || numbers->reference == 0) return text;
  text += ", tolerance " + percent_text(numbers->tolerance);
  return numbers->tolerance_source == "default" ? text : formatted("{} ({})", text, numbers->tolerance_source);
}

std::string edited_text(const judged& item) {
  constexpr std::size_t most_ranges = 8;
  const auto& all = item.verdict.edited;
  if (all.empty() || !item.baseline) return "";
  std::vector<std::string> texts;
  for (std::size_t i = 0; i < std::min(all.size(), most_ranges); ++i) {
    const auto& [file, first, last] = all[i];
    texts.push_back((i > 0 && file == all[i - 1].file ? "" : file + ':') +
                    (first == last ? formatted("{}", first) : formatted("{}-{}", first, last)));
  }
  return formatted("{}{}, since {}{}", join(texts, ", "), all.size() > most_ranges ? " and more" : "",
                   short_commit(item.baseline->commit),
                   item.baseline->dirty ? "; the baseline may hold some of that, uncommitted then" : "");
}

}  // namespace

std::string interval_text(const comparison& numbers) {
  if (numbers.low == numbers.high) return change_text(numbers, numbers.change);
  const bool flipped = numbers.of.better == better::higher;
  return formatted("{} [{}, {}]", change_text(numbers, numbers.change),
                   change_text(numbers, flipped ? numbers.high : numbers.low),
                   change_text(numbers, flipped ? numbers.low : numbers.high));
}

std::string cause_text(const cause& found) {
  return found.kernel.empty() ? found.text : formatted("{}: {}", found.kernel, found.text);
}

std::string profile_command(const judged& item) {
  const auto& causes = item.verdict.causes;
  if (causes.empty() || item.result.program.empty()) return "";
  // ncu knows a kernel without its template arguments.
  const auto kernel = causes.front().kernel.substr(0, causes.front().kernel.find_first_of("<#"));
  return formatted("CUGATE_PROFILE=1 ncu --profile-from-start off{} {}",
                   kernel.empty() ? "" : " -k " + shell_word(kernel), item.result.program);
}

std::vector<std::string> warnings_of(const judged& item) {
  auto all = item.verdict.warnings;
  for (const auto& warning : item.result.warnings) all.push_back(warning.text);
  return all;
}

std::string verdict_line(const judged& item) {
  const auto& measured = item.result;
  const auto& decided = item.verdict;
  std::vector<std::string> parts = {formatted("{:<14}", name_of(decided.kind)), measured.name};
  if (!measured.runs().empty() && !measured.id.is_kernel()) {
    parts.push_back(value_now(item));
    if (decided.comparison) parts.push_back(interval_text(*decided.comparison));
    if (auto rates = rates_of(measured); !rates.empty()) parts.push_back(std::move(rates));
  }
  if (measured.id.is_kernel() && !measured.device.empty()) parts.push_back(measured.device);
  parts.push_back((decided.gating ? "" : "advisory; ") + decided.reason);
  return printable(join(parts, "  "));
}

std::string verdict_message(const judged& item) {
  const auto& measured = item.result;
  const auto& decided = item.verdict;
  auto message = printable(headline(item));
  const auto row = [&message](const char* title, const std::string& text) {
    if (!text.empty()) message += formatted("\n  {:<10}{}", title, printable(text));
  };
  const bool has_level = !measured.id.is_kernel();  // no one number stands for a kernel
  if (decided.comparison && has_level) {
    const auto reference = formatted("{:<10} ", value_text(measured.headline, decided.comparison->reference));
    if (item.baseline) row("baseline", reference + baseline_text(*item.baseline));
    if (measured.limit) row("limit", reference + *measured.limit);
  }
  if (!measured.runs().empty() && has_level) {
    row("now", formatted("{:<10} {}", value_now(item), evidence_text(item)));
    row("rate", rates_of(measured));
  }
  const bool numbers_say_it = has_level ? decided.has_moved() && !decided.decided_by : decided.has_moved();
  if (!numbers_say_it && decided.kind != outcome::no_baseline)
    row(decided.causes.empty() ? "why" : "verdict", decided.reason);
  for (const auto& part : decided.where) row("where", part);
  for (const auto& found : decided.causes) {
    row("why", cause_text(found));
    if (!found.file.empty()) row("", formatted("{}:{}", found.file, found.line));
  }
  row("edited", edited_text(item));
  const auto table = class_table(item);
  for (const auto& line : table) row(&line == table.data() ? "changed" : "", line);
  for (const auto& difference : decided.differences) row("changed", table.empty() ? difference : "");
  for (const auto& note : decided.notes) row("note", note);
  for (const auto& warning : warnings_of(item)) row("warning", warning);
  if (!decided.gating) row("advisory", measured.assertion.advisory.value_or("its baseline says so"));
  if (decided.kind == outcome::regressed || decided.kind == outcome::inconclusive || decided.kind == outcome::error) {
    row("trace", item.trace.empty() ? "" : item.trace + ", for ui.perfetto.dev");
    row("profile", profile_command(item));
    row("rerun", measured.rerun);
  }
  row(decided.kind == outcome::improved ? "tighten" : "accept", item.accept);
  return message;
}

void offer_accept(judged& item, const std::string& tool_and_results, const fs::path& baselines) {
  const auto& measured = item.result;
  const auto kind = item.verdict.kind;
  const bool worth_it =
      kind == outcome::inconclusive ? item.verdict.fails : kind != outcome::pass && kind != outcome::error;
  if (!(worth_it || is_stale_kernel(item)) || measured.limit || why_refused(measured)) return;
  const auto command = [&](const std::string& choice) {
    return formatted("{} --baselines {}{} --reason \"...\"", tool_and_results, shell_word(display_path(baselines)),
                     choice);
  };
  item.accept = command(name_and_id_options(measured.name, measured.device, measured.id));
  if (!measured.id.is_kernel()) return;
  const auto check = formatted("^{}/", regex_literal(kernel_check_name(measured.id.target)));
  item.accept_passing = command(formatted(" --only {} --passing", shell_word(check)));
}

}  // namespace cugate::core

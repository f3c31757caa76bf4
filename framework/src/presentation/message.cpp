#include "presentation/message.hpp"

#include "presentation/printable.hpp"
#include "statistics/summary.hpp"
#include "statistics/throughput.hpp"
#include "support/git.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

std::string rates_of(const result& measured) { return throughput_text(throughput_of(measured)); }

std::string headline(const judged& item) {
  constexpr std::array<const char*, outcome_names.size()> phrases = {
      "passed",          "regressed",         "improved",    "is inconclusive",
      "has no baseline", "is not comparable", "was skipped", "has an error"};
  const auto& measured = item.result;
  const bool broke_limit = item.verdict.kind == outcome::regressed && !measured.limit.empty();
  return formatted("{} {}{}{}", measured.name,
                   broke_limit ? "missed its limit" : phrases.at(static_cast<std::size_t>(item.verdict.kind)),
                   measured.device.empty() ? "" : " on ", measured.device);
}

std::string baseline_text(const baseline_entry& baseline) {
  const auto method = value_or(baseline.setup, "method");
  const bool on_cpu = !is_on_gpu(baseline) && (method == "host_clock" || starts_with(method, "timer:"));
  auto text = formatted("{} on {}", counted(baseline.run_count(), "run"),
                        counted(baseline.cards.size(), on_cpu ? "machine" : "GPU"));
  if (!baseline.commit.empty()) text += formatted(", recorded at {}", short_commit(baseline.commit));
  return text;
}

std::string now_text(const judged& item) {
  const auto& numbers = item.verdict.comparison;
  if (!numbers) {
    return formatted("{:<11}{}", duration_text(typical_time_us(item.result)), counted(item.result.runs.size(), "run"));
  }
  auto text =
      formatted("{:<11}{}, {}", duration_text(numbers->now_us), counted(numbers->runs, "run"), interval_text(*numbers));
  if (!item.result.limit.empty()) return text;
  text += formatted(", tolerance {}", percent_text(numbers->tolerance));
  return numbers->tolerance_source == "default" ? text : formatted("{} ({})", text, numbers->tolerance_source);
}

}  // namespace

std::string interval_text(const comparison& numbers) {
  return formatted("{} [{}, {}]", change_text(numbers.change), change_text(numbers.low), change_text(numbers.high));
}

std::string verdict_line(const judged& item) {
  const auto& measured = item.result;
  const auto& decided = item.verdict;
  std::vector<std::string> parts = {formatted("{:<14}", name_of(decided.kind)), measured.name};
  if (!measured.runs.empty()) {
    parts.push_back(duration_text(decided.comparison ? decided.comparison->now_us : typical_time_us(measured)));
    if (decided.comparison) parts.push_back(interval_text(*decided.comparison));
    if (auto rates = rates_of(measured); !rates.empty()) parts.push_back(std::move(rates));
  }
  parts.push_back(formatted("{}{}", decided.gating ? "" : "advisory; ", decided.reason));
  return printable(join(parts, "  "));
}

std::string verdict_message(const judged& item) {
  const auto& measured = item.result;
  const auto& decided = item.verdict;
  auto message = printable(headline(item));
  const auto row = [&message](const char* title, const std::string& text) {
    if (!text.empty()) message += formatted("\n  {:<10}{}", title, printable(text));
  };
  if (decided.comparison) {
    const auto reference = formatted("{:<11}", duration_text(decided.comparison->reference_us));
    if (item.baseline) row("baseline", reference + baseline_text(*item.baseline));
    if (!measured.limit.empty()) row("limit", reference + measured.limit);
  }
  if (!measured.runs.empty()) {
    row("now", now_text(item));
    row("rate", rates_of(measured));
  }
  const bool numbers_say_it = decided.has_moved() && !decided.by_host_time;
  if (!numbers_say_it && decided.kind != outcome::no_baseline) row("why", decided.reason);
  for (const auto& difference : decided.differences) row("changed", difference);
  for (const auto& note : decided.notes) row("note", note);
  for (const auto& warning : measured.warnings) row("warning", warning);
  if (measured.assertion.advisory) row("advisory", *measured.assertion.advisory);
  if (decided.kind == outcome::regressed || decided.kind == outcome::inconclusive || decided.kind == outcome::error) {
    row("rerun", measured.rerun);
  }
  row(decided.kind == outcome::improved ? "tighten" : "accept", item.accept);
  return message;
}

bool needs_attention(const judged& item) {
  const auto kind = item.verdict.kind;
  const bool quiet = kind == outcome::pass || kind == outcome::skipped ||
                     (!item.verdict.gating && kind != outcome::error && kind != outcome::regressed);
  return item.verdict.fails || !quiet || !item.result.warnings.empty();
}

void offer_accept(judged& item, const std::string& tool_and_results, const fs::path& baselines) {
  const auto kind = item.verdict.kind;
  const bool worth_it = kind == outcome::inconclusive ? item.verdict.fails : kind != outcome::pass;
  if (!worth_it || item.result.runs.empty() || !item.result.limit.empty()) return;
  const auto& test = item.result.test_case.empty() ? item.result.name : item.result.test_case;
  const auto only = formatted("^{}{}", regex_literal(test), test == item.result.name ? "$" : "/");
  item.accept = formatted("{} --baselines {} --only {} --reason \"...\"", tool_and_results,
                          shell_word(display_path(baselines)), shell_word(only));
}

}  // namespace cugate::core

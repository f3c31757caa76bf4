#include "core/comparison/kernel_rules.hpp"

#include <algorithm>

#include "core/comparison/kernel_succession.hpp"
#include "core/machine_code/kernel_losses.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

using kind = quantity_kind;

kernel_change change_from(const baseline_entry& baseline, const result& measured) {
  return {baseline, measured, measured.runs().front().values, measured.device};
}

comparison compare(const kernel_change& step, kind of, const std::vector<kernel_loss>& losses) {
  comparison numbers;
  numbers.of = of;
  const bool fails =
      std::any_of(losses.begin(), losses.end(), [of](const auto& it) { return it.fails && it.of == of; });
  numbers.kind = fails ? outcome::regressed : outcome::pass;
  numbers.gating = fails || numbers.of.traits().effect != effect::informs;
  numbers.reference = step.was(of);
  numbers.now = step.is(of);
  numbers.change = numbers.low = numbers.high = step.growth(of) / (step.was(of) == 0 ? 1 : step.was(of));
  numbers.tolerance_source = "the kernel rules";
  numbers.runs = 1;
  return numbers;
}

std::vector<std::string> differences_in(const kernel_change& step, const description& before, const description& now) {
  const auto differs = [&](const char* key) { return kernel_detail(before, key) != kernel_detail(now, key); };
  std::vector<std::string> found;
  for (const auto of : kernel_quantities) {
    if (is_worth_showing(of) && step.differs_in(of)) found.push_back(step.text(of));
  }
  if (found.empty() && differs(machine_code_key)) found.emplace_back("other instructions, in the same amounts");
  // A name alone also changes when another instance of the template must be told apart from it.
  if (before.name != now.name && (step.knows_every_class() ? differs(symbol_key) : !found.empty())) {
    found.insert(found.begin(), "it was " + kernel_name(before));
  } else if (step.knows_every_class() && differs(symbol_key)) {
    found.insert(found.begin(), "its signature changed");
  }
  return found;
}

void add_losses(verdict& decided, const result& measured, const std::vector<kernel_loss>& losses) {
  for (const auto& found : losses) {
    const auto place = value_in(measured.lines, found.found_at)
                           .value_or(value_in(measured.lines, kind::registers).value_or(source_line{}));
    if (found.fails) {
      decided.causes.push_back({found.rule, kernel_name(measured), found.text, place.file, place.line});
    } else {
      const auto at = place.file.empty() ? "" : formatted(", at {}:{}", place.file, place.line);
      decided.warnings.push_back(formatted("{}{} [{}]", found.text, at, found.rule));
    }
  }
  if (!losses.empty() && measured.lines.empty())
    decided.notes.emplace_back("compile with -lineinfo to see source lines");
}

verdict without_baseline(const result& measured, const baseline_suite& suite) {
  verdict decided;
  decided.kind = outcome::no_baseline;
  if (suite.entries.empty() && !measured.earlier) {
    decided.reason = formatted("no baseline for {}", measured.device);
    decided.notes.emplace_back(
        "kernel baselines belong to one architecture: build for one that was recorded, or record this one on the "
        "target branch");
  } else {
    decided.reason = "a new kernel";
    add_losses(decided, measured, flaws_of(measured.runs().front().values));
  }
  return decided;
}

std::vector<kernel_loss> losses_that_count(const kernel_change& step, const baseline_entry& baseline,
                                           const result& measured) {
  auto losses = losses_in(step);
  const auto is_allowed = [&](const kernel_loss& it) { return baseline.by_hand.allowed.count(it.rule) != 0; };
  losses.erase(std::remove_if(losses.begin(), losses.end(), is_allowed), losses.end());
  // Its shape alone may have paired it with a kernel that has nothing to do with it.
  for (auto& found : losses) found.fails = found.fails && have_related_names(baseline, measured);
  return losses;
}

}  // namespace

const baseline_entry* baseline_for(const result& measured, const baseline_suite& suite) {
  const auto* own = suite.find(measured.id);
  return own == nullptr && measured.earlier && measured.earlier->entry ? &*measured.earlier->entry : own;
}

verdict judge_kernel(const result& measured, const baseline_suite& suite) {
  verdict decided;
  if (measured.runs().size() > 1) {
    decided.reason = formatted("{}: its results come from builds with different machine code", measured.name);
    return decided;
  }
  const auto* baseline = baseline_for(measured, suite);
  if (baseline == nullptr) return without_baseline(measured, suite);
  const auto step = change_from(*baseline, measured);
  const auto changes = join(differences_in(step, *baseline, measured), ", ");
  const auto losses = changes.empty() ? std::vector<kernel_loss>() : losses_that_count(step, *baseline, measured);
  const bool fails = !losses.empty() && losses.front().fails;
  decided.kind = fails ? outcome::regressed : outcome::pass;
  decided.reason = fails             ? losses.front().text
                   : !losses.empty() ? "it may be slower"
                   : changes.empty() ? "the same machine code"
                                     : changes;
  decided.comparison = compare(step, measured.headline.kind, losses);
  if (changes.empty()) return decided;

  decided.differences = {changes};
  for (const auto of : kernel_quantities) {
    if (of == measured.headline.kind || !is_worth_showing(of) || !step.differs_in(of)) continue;
    if (fails && of == losses.front().of) decided.decided_by = decided.others.size();
    decided.others.push_back(compare(step, of, losses));
  }
  add_losses(decided, measured, losses);
  if (suite.find(measured.id) == nullptr)
    decided.notes.push_back("its baseline is that of " + measured.earlier->device);
  if (!losses.empty() && baseline->name != measured.name)
    decided.notes.push_back("its baseline is that of " + kernel_name(*baseline));
  // It is a gain if undoing it would be a loss.
  const auto undone = losses.empty() ? losses_in(step.undone()) : std::vector<kernel_loss>();
  if (!undone.empty() && undone.front().fails) decided.kind = outcome::improved;
  return decided;
}

bool is_changed_kernel(const judged& item) {
  return item.result.id.is_kernel() && (!item.verdict.comparison || !item.verdict.differences.empty());
}

bool is_stale_kernel(const judged& item) {
  const auto& kernel = item.result;
  if (!kernel.id.is_kernel() || kernel.runs().empty()) return false;
  if (!item.baseline || kernel.earlier || is_changed_kernel(item) || item.baseline->name != kernel.name) return true;
  return kernel_detail(*item.baseline, symbol_key).empty() && !kernel_detail(kernel, symbol_key).empty();
}

std::optional<bool> machine_code_changed(const gate_report& report) {
  const auto& all = report.results;
  if (std::none_of(all.begin(), all.end(), [](const judged& item) { return item.result.id.is_kernel(); }))
    return std::nullopt;
  return !report.problems.empty() || std::any_of(all.begin(), all.end(), is_changed_kernel);
}

std::vector<std::string> kernel_differences(const baseline_entry& before, const baseline_entry& now) {
  return differences_in({before, now, values_of(now), ""}, before, now);
}

std::vector<kernel_row> side_by_side(const judged& item) {
  const auto& decided = item.verdict;
  const bool has_loss = !decided.causes.empty() || !decided.warnings.empty();
  if (!item.result.id.is_kernel() || !has_loss || !item.baseline || !decided.comparison) return {};
  const auto step = change_from(*item.baseline, item.result);
  std::vector<kernel_row> rows;
  for (const auto of : kernel_quantities) {
    if (is_worth_showing(of) && step.was(of) + step.is(of) != 0)
      rows.push_back({title_of(of), step.text_before(of), step.text_now(of)});
  }
  return rows;
}

}  // namespace cugate::core

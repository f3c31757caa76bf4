#include "core/comparison/differences.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/explanation/argument_changes.hpp"
#include "core/explanation/figures.hpp"
#include "core/explanation/kernel_match.hpp"
#include "core/machine_code/kernel_change.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

using lines = std::vector<std::string>;

std::string text_of(const std::string& value) { return value; }
std::string text_of(double value) { return shortest(value); }
std::string text_of(std::int64_t value) { return formatted("{}", value); }
std::string text_of(const tolerance& value) { return tolerance_text(value); }
std::string text_of(const std::array<std::int64_t, 3>& shape) {
  return formatted("{}x{}x{}", shape[0], shape[1], shape[2]);
}
std::string text_of(const std::optional<double>& value) { return value ? text_of(*value) : "unset"; }

template <class Value>
void compare(lines& found, std::string_view what, const Value& before, const Value& now, const char* unit = "") {
  if (!(before == now)) found.push_back(formatted("{} {} -> {}{}", what, text_of(before), text_of(now), unit));
}

template <class Value>
void compare(lines& found, const std::map<std::string, Value>& before, const std::map<std::string, Value>& now) {
  std::set<std::string> keys;
  for (const auto* side : {&before, &now}) {
    for (const auto& item : *side) keys.insert(item.first);
  }
  for (const auto& key : keys) {
    const auto text = [&key](const auto& side) { return side.count(key) != 0 ? text_of(side.at(key)) : "none"; };
    compare(found, key, text(before), text(now));
  }
}

// The classes that changed by the largest factor come first.
std::string code_difference(const kernel_profile& before, const kernel_profile& now) {
  if (before.classes.empty() || now.classes.empty()) return "other machine code";
  const kernel_change step(before.classes, now.classes);
  std::multimap<double, std::string, std::greater<>> by_factor;
  for (const auto of : kernel_quantities) {
    if (step.differs_in(of) && is_worth_showing(of) && of != quantity_kind::stack)
      by_factor.emplace(std::abs(std::log((step.weighs(of) + 1) / (step.weighed(of) + 1))), step.text(of));
  }
  lines texts;
  for (const auto& item : by_factor) texts.push_back(item.second);
  return texts.empty() ? "other instructions, in the same amounts" : list_text(texts);
}

lines kernel_differences(const kernel_profile& before, const kernel_profile& now) {
  lines found;
  compare(found, "launches", before.launches, now.launches);
  compare(found, "grid", before.grid, now.grid);
  compare(found, "block", before.block, now.block);
  compare(found, "registers", before.registers, now.registers);
  compare(found, "shared memory", before.shared_bytes, now.shared_bytes, " B");
  compare(found, "local memory", before.local_bytes, now.local_bytes, " B");
  lines given;
  for (const auto& change : attribute_changes(before, now)) given.push_back(change.text());
  for (const auto& change : argument_changes(before, now)) given.push_back(change.text());
  if (!given.empty()) found.push_back(list_text(given));
  if (!before.code.empty() && !now.code.empty() && before.code != now.code)
    found.push_back(code_difference(before, now));
  return found;
}

void compare(lines& found, const profile& before, const profile& now) {
  constexpr std::size_t most_kernels = 12;
  std::size_t changed = 0;
  auto pairs = match_kernels(before, now);
  const auto growth_us = [](const kernel_pair& pair) {
    return std::abs((pair.now ? pair.now->time_us : 0) - (pair.before ? pair.before->time_us : 0));
  };
  if (pairs.size() > most_kernels)
    std::stable_sort(pairs.begin(), pairs.end(),
                     [&](const auto& a, const auto& b) { return growth_us(a) > growth_us(b); });
  for (const auto& [earlier, later] : pairs) {
    const auto changes = later == nullptr     ? lines{"no longer launched"}
                         : earlier == nullptr ? lines{"new, takes " + duration_text(later->time_us)}
                                              : kernel_differences(*earlier, *later);
    if (!changes.empty() && ++changed <= most_kernels)
      found.push_back(formatted("{}: {}", (later != nullptr ? later : earlier)->title(), join(changes, ", ")));
  }
  if (changed > most_kernels) found.push_back(counted(changed - most_kernels, "more kernel"));
  for (const auto& [kind, calls] : before.calls) compare(found, kind, calls, value_in(now.calls, kind).value_or(calls));
}

// Other tools tell their work only through rates, so it counts only where both sides could recover it.
bool is_same_imported_work(const description& before, const description& now) {
  if (!before.work.is_declared() || !now.work.is_declared()) return true;
  if (now.setup.harness != harness::google_benchmark) return false;
  if (!before.work.iterations || !now.work.iterations) return true;
  const auto earlier = amounts_of(before.work);
  const auto later = amounts_of(now.work);
  return std::all_of(later.begin(), later.end(), [&](const auto& item) {
    const auto was = value_in(earlier, item.first);
    return !was || was == item.second || *was * *before.work.iterations == item.second * *now.work.iterations;
  });
}

std::string text_of(const quantity& measured) {
  const auto unit = measured.unit();
  return formatted("{}{}{}{}", title_of(measured), unit.empty() ? "" : " in ", unit,
                   measured.better == better::higher ? ", higher is better" : "");
}

}  // namespace

std::vector<std::string> incomparable_differences(const description& before, const description& now) {
  lines found;
  compare(found, "quantity", text_of(before.headline), text_of(now.headline));
  auto earlier = before.setup;
  // Version 1 did not read them from nvbench's files.
  if (now.is_imported() && !(earlier.multiprocessors && now.setup.multiprocessors)) {
    earlier.multiprocessors = now.setup.multiprocessors;
  }
  compare(found, words_of(earlier), words_of(now.setup));
  if (!now.is_imported() || !is_same_imported_work(before, now)) {
    compare(found, amounts_of(before.work), amounts_of(now.work));
  }
  return found;
}

std::vector<std::string> explaining_differences(const description& before, const description& now) {
  lines found;
  if (before.profile && now.profile) compare(found, *before.profile, *now.profile);
  compare(found, words_of(before.software), words_of(now.software));
  return found;
}

std::vector<std::string> assertion_differences(const assertion& before, const assertion& now) {
  lines found;
  compare(found, "asserted tolerance", before.tolerance, now.tolerance);
  compare(found, "host time factor", before.host_factor, now.host_factor);
  compare(found, "host time growth", before.host_growth_us, now.host_growth_us, " us");
  if (before.each_kernel != now.each_kernel)
    found.emplace_back(now.each_kernel ? "gates each kernel" : "no longer gates each kernel");
  if (before.each_range != now.each_range)
    found.emplace_back(now.each_range ? "gates each range" : "no longer gates each range");
  if (before.advisory.has_value() != now.advisory.has_value()) {
    found.emplace_back(now.advisory ? "made advisory" : "no longer advisory");
  }
  return found;
}

}  // namespace cugate::core

#include "core/explanation/argument_changes.hpp"

#include <algorithm>
#include <cmath>

#include "core/explanation/compared_kernels.hpp"
#include "core/model/description.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

bool is_whole_number(const argument& one) {
  return one.kind == argument_kind::integer || one.kind == argument_kind::mean;
}

bool is_round(double number) { return std::fmod(number, 16) == 0 || std::fmod(number, 50) == 0; }

// Whether it is unlike a seed, a clock or a process's number. One process alone, as of a graph, cannot show it steady.
bool looks_chosen(const argument& one, bool is_confirmed) {
  if (one.is_pointer()) return true;
  if (!is_whole_number(one)) return is_confirmed || round_to_digits(one.value, 3) == one.value;
  const double size = std::abs(one.value);
  if (size > 0x1p40) return false;  // an address that was freed
  if (is_confirmed) return size < 1 << 27 || std::fmod(size, 1024) == 0 || std::fmod(size, 1000) == 0;
  return size < 1000 || is_round(size);
}

// PyTorch passes room for 25 dimensions, and leaves the unused ones as the stack had them. That is the same in every
// process, and differs once any host code does. Only the machine code tells such members from those that nothing reads.
bool is_partly_uninitialised(const kernel_profile& kernel, int position) {
  const auto& all = kernel.given->arguments;
  return !kernel.classes.empty() && std::any_of(all.begin(), all.end(), [position](const argument& one) {
    return one.position == position && one.kind == argument_kind::stray;
  });
}

bool looks_like_a_size(const argument& one) { return is_whole_number(one) && one.value >= 1024 && is_round(one.value); }

bool can_be_compared(const argument& before, const argument& now, bool has_same_launches) {
  if (!before.has_value() || !now.has_value()) return false;
  if (before.kind == argument_kind::mean || now.kind == argument_kind::mean)
    return has_same_launches && is_whole_number(before) && is_whole_number(now);
  const auto may_point = [](const argument& one) {
    return one.is_pointer() || (one.kind == argument_kind::integer && one.value == 0);
  };
  return before.kind == now.kind || (may_point(before) && may_point(now));
}

std::string argument_text(const argument& one) {
  if (one.kind == argument_kind::device_pointer) return "a pointer to device memory";
  if (one.kind == argument_kind::managed_pointer) return "a pointer to managed memory";
  if (one.kind == argument_kind::host_pointer) return "a pointer to host memory";
  return one.kind == argument_kind::real ? shortest(one.value) : count_text(one.value);
}

// Part of a launch's time is fixed, and cards differ a little.
bool is_followed_by(double factor, double slowdown) {
  return factor > 1 && slowdown - 1 >= 0.4 * (factor - 1) && slowdown - 1 <= 1.3 * (factor - 1) + 0.01;
}

}  // namespace

std::string argument_change::text() const {
  const auto place = now.member < 0 ? formatted("argument {}", now.position)
                                    : formatted("the member at byte {} of argument {}", now.member, now.position);
  if (now.kind == argument_kind::bits) return place + " changed";
  if (now.is_pointer() && is_alike()) {
    const auto bytes = [](const argument& one) {
      return count_text(one.value) + (one.value < sector_bytes ? " B" : " B or more");
    };
    return formatted("the alignment of {} went from {} to {}", place, bytes(before), bytes(now));
  }
  if (before.is_pointer() || now.is_pointer())
    return formatted("{} went from {} to {}", place, argument_text(before), argument_text(now));
  const bool is_mean = before.kind == argument_kind::mean || now.kind == argument_kind::mean;
  return formatted("{} went {} -> {}{}", place, argument_text(before), argument_text(now),
                   is_mean ? " on average" : "");
}

std::vector<argument_change> argument_changes(const kernel_profile& before, const kernel_profile& now) {
  std::vector<argument_change> changes;
  if (!before.given || !now.given) return changes;
  // Only the machine code tells a struct's members from its padding.
  const bool knows_members = !before.classes.empty() || !now.classes.empty();
  for (const auto& later : now.given->arguments) {
    for (const auto& earlier : before.given->arguments) {
      if (!earlier.has_place_of(later) || (later.member >= 0 && !knows_members) ||
          !can_be_compared(earlier, later, before.launches == now.launches) ||
          !looks_chosen(earlier, before.given->is_confirmed) || !looks_chosen(later, now.given->is_confirmed)) {
        continue;
      }
      if (earlier.value == later.value && (earlier.kind == later.kind || !later.is_pointer())) continue;
      const bool may_be_garbage =
          is_partly_uninitialised(before, later.position) || is_partly_uninitialised(now, later.position);
      if (!may_be_garbage || (looks_like_a_size(earlier) && looks_like_a_size(later)))
        changes.push_back({earlier, later});
    }
  }
  return changes;
}

std::string values_text(const kernel_profile& before, const kernel_profile& now) {
  std::vector<std::string> texts;
  for (const auto& change : argument_changes(before, now)) {
    if (change.is_of_value()) texts.push_back(change.text());
  }
  return list_text(texts);
}

std::string attribute_change::text() const {
  constexpr std::array titles = {"the carve-out for shared memory", "the cache preference",
                                 "the blocks in a cluster",         "programmatic dependent launch",
                                 "the launch's priority",           "the window that persists in L2"};
  const auto value = [this](const std::optional<double>& set) -> std::string {
    constexpr std::array preferences = {"unset", "shared memory", "L1", "equal"};
    if (which == attribute::programmatic) return set ? "on" : "off";
    if (!set) return "unset";
    if (which == attribute::cache_preference && *set >= 0 && *set < preferences.size())
      return preferences.at(static_cast<std::size_t>(*set));
    if (which == attribute::persisting_bytes) return size_text(*set);
    return count_text(*set) + (which == attribute::carveout ? "%" : "");
  };
  return formatted("{} went {} -> {}", titles.at(static_cast<std::size_t>(which)), value(before), value(now));
}

std::vector<attribute_change> attribute_changes(const kernel_profile& before, const kernel_profile& now) {
  std::vector<attribute_change> changes;
  for (std::size_t i = 0; before.given && now.given && i < attribute_names.size(); ++i) {
    const auto which = static_cast<attribute>(i);
    const attribute_change one{which, value_in(before.given->attributes, which),
                               value_in(now.given->attributes, which)};
    if (one.before != one.now) changes.push_back(one);
  }
  return changes;
}

std::optional<asked_work> more_asked_of(const kernel_profile& before, const kernel_profile& now) {
  // A smaller number that doubles is as likely a stride or a mode.
  constexpr double least_amount = 8;
  const double launches = quotient(static_cast<double>(now.launches), static_cast<double>(before.launches));
  const double slowdown = quotient(now.time_us, before.time_us * launches);
  const double threads = quotient(static_cast<double>(now.threads), static_cast<double>(before.threads) * launches);
  const bool by_grid = before.threads > 0 && before.block == now.block && is_followed_by(threads, slowdown);
  for (const auto& change : argument_changes(before, now)) {
    if (!is_whole_number(change.before) || !is_whole_number(change.now) || change.before.value < least_amount) continue;
    const double factor = change.now.value / change.before.value;
    if (is_followed_by(factor, slowdown))
      return asked_work{factor, formatted("{} ({})", change.text(), change_text(factor - 1))};
  }
  // Other code may share out the same work among more blocks.
  if (!by_grid || before.code != now.code) return std::nullopt;
  return asked_work{threads,
                    formatted("its threads went {} ({})",
                              amounts_text(static_cast<double>(before.threads), static_cast<double>(now.threads)),
                              change_text(threads - 1))};
}

}  // namespace cugate::core

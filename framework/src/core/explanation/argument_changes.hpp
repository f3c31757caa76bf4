// What a kernel is given now that it was not given in the baseline.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/model/profile.hpp"

namespace cugate::core {

struct argument_change {
  argument before;
  argument now;

  bool loses_alignment() const { return before.is_pointer() && now.is_pointer() && now.value < before.value; }
  bool leaves_device() const { return before.kind == argument_kind::device_pointer && now.is_pointer() && !is_alike(); }
  /// Of a number or a flag, or a pointer that is no longer or now null. Mere bits may be a seed that passed for steady.
  bool is_of_value() const { return !(before.is_pointer() && now.is_pointer()) && now.kind != argument_kind::bits; }
  bool is_alike() const { return before.kind == now.kind; }
  /// "argument 2 went 6400 -> 6592"
  std::string text() const;
};

/// Only of those that both sides know to be steady.
std::vector<argument_change> argument_changes(const kernel_profile& before, const kernel_profile& now);

/// The changes of value among them; empty if there are none.
std::string values_text(const kernel_profile& before, const kernel_profile& now);

struct attribute_change {
  attribute which;
  std::optional<double> before;
  std::optional<double> now;

  std::string text() const;
};

std::vector<attribute_change> attribute_changes(const kernel_profile& before, const kernel_profile& now);

struct asked_work {
  double factor;
  std::string text;
};

/// A number among its arguments, or else its grid, that grew about as much as the time of a launch did.
std::optional<asked_work> more_asked_of(const kernel_profile& before, const kernel_profile& now);

}  // namespace cugate::core

// What a call does, as further evidence, for a time that could be the card's doing.
#pragma once

#include "core/model/profile.hpp"

namespace cugate::core {

enum class work_change {
  unknown,  // nothing differs, but a side has neither counts nor a hash of the code
  same,     // the code, shapes, arguments and calls, and the counts too where both sides have them
  more,
  less,
  other,  // something differs, but not clearly one way, or in too small a part of the call to matter
};

work_change compare_work(const kernel_profile& before, const kernel_profile& now);
/// Each kernel, and the copies and memsets, weigh as much as their share of the time.
work_change compare_work(const profile& before, const profile& now);

struct work_difference {
  work_change change;
  double added_us = 0;           // what it would cost if time followed work
  double changed_growth_us = 0;  // of the kernels that differ in anything, as they were traced
};

work_difference weigh_work(const profile& before, const profile& now);

/// Without counts on both sides, `same` cannot rule out data that asks the same code for more.
bool has_counts(const profile& seen);

}  // namespace cugate::core

// What a body does, as evidence for or against what its time shows.
#pragma once

#include "core/model/verdict.hpp"

namespace cugate::core {

/// Whether a time on the device is beyond its tolerance by no more than an unseen card explains, if the work is the
/// same.
bool may_be_left_open(const comparison& numbers);

/// Makes such a time inconclusive if nothing that can be seen has changed. `least_change` is that of its best run.
void leave_open_for_the_card(comparison& numbers, double least_change, const profile& before, const profile& now);

/// Settles a time that could be the card's doing, or is otherwise in doubt, by the work of the two profiles. Returns
/// what settled it, if anything did. Work alone never fails a time.
std::optional<std::string> settle_by_work(comparison& numbers, const profile& before, const profile& now);

/// Whether it has the counts or arguments against which more work would show.
bool can_be_settled(const baseline_entry& baseline);

/// Why the body seems to have stopped doing the work that its baseline did, if it does.
std::optional<std::string> why_idle(const comparison& time, const profile& before, const profile& now);

}  // namespace cugate::core

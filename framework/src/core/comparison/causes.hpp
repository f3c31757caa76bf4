#pragma once

#include "core/model/verdict.hpp"

namespace cugate::core {

/// Adds where the time went and why, to a verdict that regressed or fails, if both sides have a profile.
void add_causes(judged& item, evidence source);

/// Whether a process that counts the body's work could settle the verdict, explain it, or complete a future baseline.
bool wants_diagnosis(const judged& item);

}  // namespace cugate::core

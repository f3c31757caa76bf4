// From a stack of this process to the place in the user's code that is responsible for it.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/model/activity.hpp"
#include "measure/cuda/profiling/host_frames.hpp"

namespace cugate::core {

/// An interpreter in which bodies are written. Its frames stand in for the interpreter's own.
struct language {
  /// The user's, on the calling thread, the innermost first; none if they cannot be had.
  std::function<std::vector<frame>()> frames{};
  /// Runs in a signal handler. It is to have take_language_sample() called as soon as that is safe.
  void (*ask_for_sample)() = nullptr;
};

void set_language(language given);
const language& current_language();
/// Null if the language has no frames now.
std::shared_ptr<const code_place> place_in_language();

/// Of return addresses, the innermost first.
std::shared_ptr<const code_place> place_of(const std::vector<void*>& stack);
/// From within a listener to the driver. `kernel` is the symbol of what the call launches, if it does.
std::shared_ptr<const code_place> place_of_driver_call(const std::string& kernel);

}  // namespace cugate::core

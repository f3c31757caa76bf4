// Which GPU a process is to use, what it is, and whose turn it is.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "drive/supervisor/cuda_driver.hpp"
#include "io/settings/settings.hpp"
#include "support/files.hpp"

namespace cugate::core {

/// The GPU that CTest's resource spec assigned, if it did: an index among the visible ones, or an id.
std::optional<std::string> assigned_gpu(const settings& given);
/// The value of CUDA_VISIBLE_DEVICES that leaves only that one. Throws input_error if there is none such.
std::string only_visible(const std::string& gpu, const settings& given);

/// Waits until no other cugate process, of any build tree or user, measures on this card. Null if an ancestor, which is
/// waiting for us, holds the lock.
std::unique_ptr<file_lock> wait_for_gpu(const std::string& card, const settings& given);

struct gpu_identity {
  std::string model;
  std::string card;  // as a test executable gives it, so that both take one lock
  int multiprocessors = 0;
  int device = 0;  // the driver's handle
};

/// Asks the driver, for a program that does not link CUDA. It creates no context. Throws no_gpu.
gpu_identity identify_gpu(int index);

/// The driver takes 0.15 s to set a GPU up for the first process that uses it, and to tear that down after the last.
/// This makes us such a process for good, without a context, so that those we start are spared it.
void hold_gpu_driver();
/// The same in a process of its own, which ends with the process `owner`. For a caller with one thread.
void hold_gpu_driver_for(long owner);

}  // namespace cugate::core

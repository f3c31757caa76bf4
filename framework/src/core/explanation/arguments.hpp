// From the bytes that launches were given to what is steady in them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/model/profile.hpp"

namespace cugate::core {

struct parameter {
  std::size_t offset = 0;
  std::size_t size = 0;
};

/// The kind of pointer that a value is in this process, if it is one.
using pointer_test = std::function<std::optional<argument_kind>(std::uint64_t)>;

/// For all of a kernel's launches in one call. Each holds the parameters at their offsets.
std::vector<argument> arguments_of(const std::string& symbol, const std::vector<parameter>& parameters,
                                   const std::vector<std::string_view>& launches, const pointer_test& as_pointer);

/// Marks those that were otherwise in another call or process of the same build.
void mark_unsteady(std::vector<argument>& arguments, const std::vector<argument>& elsewhere);
void mark_unsteady(profile& seen, const profile& in_another_process);

/// Those for which arguments and machine code are kept, the longest first.
std::vector<kernel_profile*> heaviest_kernels(profile& seen);

}  // namespace cugate::core

// CUPTI's activity records, as plain data.
#pragma once

#include <cupti.h>

#include <array>

#include "core/model/activity.hpp"

namespace cugate::core {

constexpr std::array activity_kinds = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                                       CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET};

/// For cuptiActivityRegisterCallbacks, together with a function that passes each buffer to take_activities().
void CUPTIAPI lend_activity_buffer(std::uint8_t** buffer, std::size_t* bytes, std::size_t* most_records);
/// Frees the buffer.
std::vector<activity> take_activities(std::uint8_t* buffer, std::size_t used);
/// Of the records that CUPTI had no room for since the last call.
std::size_t take_dropped_count(CUcontext context, std::uint32_t stream);
std::string dropped_text(std::size_t count);

/// From now on, in a process that times nothing and has managed memory, adds records of its moves if the platform can.
void record_page_faults();

}  // namespace cugate::core

// What a call of the driver's API amounts to.
#pragma once

#include <cupti.h>

#include <cstdint>
#include <map>
#include <string_view>
#include <utility>

#include "core/model/activity.hpp"

namespace cugate::core {

/// Without the suffix of a version or of the per-thread default stream, whose leading parameters are the same.
std::string_view name_of(const CUpti_CallbackData& call);

/// "synchronisations" or "allocations", as a profile counts them; otherwise null.
const char* kind_of(const CUpti_CallbackData& call);

driver_call::kind role_of(const CUpti_CallbackData& call);

/// The graph that the call launches, if it does.
CUgraphExec graph_launched_by(const CUpti_CallbackData& call);

/// The kernel that the call launches, if it does.
CUfunction launched_by(const CUpti_CallbackData& call);

/// The event that the call records, and the start and stop whose time apart it reads. Null for any other call.
CUevent recorded_by(const CUpti_CallbackData& call);
std::pair<CUevent, CUevent> timed_by(const CUpti_CallbackData& call);

/// Whether the call may destroy a context.
bool ends_a_context(const CUpti_CallbackData& call);

/// Follows device memory from cudaMalloc, pools and the virtual-memory API, in the order of the host's calls. Memory
/// from before it began is not known, so freeing that changes nothing.
class memory_ledger {
 public:
  void note(const CUpti_CallbackData& call);

  double bytes() const { return bytes_; }
  /// The most that bytes() has been since the last call of this.
  double take_peak();

 private:
  // Physical memory lives until its handle is released and its last mapping is gone.
  struct physical {
    std::size_t bytes = 0;
    int references = 0;
  };

  void allocate(CUdeviceptr address, std::size_t bytes);
  void free(CUdeviceptr address);
  void map(CUdeviceptr address, CUmemGenericAllocationHandle handle);
  void unmap(CUdeviceptr address, std::size_t bytes);
  void release(CUmemGenericAllocationHandle handle);
  void grow(std::size_t bytes);

  std::map<CUdeviceptr, std::size_t> blocks_;
  std::map<CUmemGenericAllocationHandle, physical> handles_;
  std::map<CUdeviceptr, CUmemGenericAllocationHandle> mappings_;
  double bytes_ = 0;
  double peak_ = 0;
};

}  // namespace cugate::core

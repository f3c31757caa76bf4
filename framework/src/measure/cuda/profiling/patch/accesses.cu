// Runs before each load and store of a patched kernel, on the threads that execute it. A patch may vote and match, but
// it may not use redux, shared memory or barriers.
#include "tally.hpp"

namespace cugate::core {
namespace {

constexpr std::uint64_t followed_blocks = 16;
constexpr unsigned sector_bytes = 32;
constexpr unsigned wavefront_bytes = 128;
constexpr unsigned read_and_write = 3;  // in the Sanitizer API's flags

__device__ unsigned lane() {
  unsigned id = 0;
  asm("mov.u32 %0, %%laneid;" : "=r"(id));
  return id;
}

__device__ bool leads(unsigned lanes) { return static_cast<unsigned>(__ffs(lanes)) == lane() + 1; }

/// One lane for each distinct value.
__device__ unsigned distinct(unsigned lanes, std::uint64_t value) {
  return __ballot_sync(lanes, leads(__match_any_sync(lanes, value)));
}

/// How many blocks this one stands for, or zero. The step is odd, so that the followed blocks do not share a column.
__device__ double weight_of_block() {
  const std::uint64_t blocks = std::uint64_t{gridDim.x} * gridDim.y * gridDim.z;
  const auto block = (std::uint64_t{blockIdx.z} * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const auto step = static_cast<unsigned>(min(blocks / followed_blocks, std::uint64_t{1} << 27)) | 1U;
  if (static_cast<unsigned>(block) % step != 0) return 0;
  return static_cast<float>(blocks) / static_cast<float>(static_cast<unsigned>(blocks - 1) / step + 1);
}

struct request {
  std::uint64_t data;
  std::uint64_t pc;
  double weight;
  unsigned lanes;

  __device__ void add(access_kind kind, unsigned needed, unsigned ideal) const {
    if (!leads(lanes)) return;
    auto* const table = reinterpret_cast<access_tally*>(data - data % most_patched_kernels);
    const unsigned long long key = data % most_patched_kernels << key_kernel_shift |
                                   static_cast<std::uint64_t>(kind) << key_kind_shift | (pc & key_address_mask);
    // So many tries do not fail until the table is over half full, which the host refuses.
    for (std::uint64_t tries = 0, at = key * 0x9e3779b97f4a7c15ULL >> 32; tries < 64; ++tries) {
      auto& row = table[(at + tries) % tally_slots];
      if (row.key != key && atomicCAS(&row.key, 0, key) != 0 &&
          *static_cast<volatile unsigned long long*>(&row.key) != key)
        continue;
      atomicAdd(&row.requests, weight);
      atomicAdd(&row.threads, weight * __popc(lanes));
      atomicAdd(&row.needed, weight * needed);
      atomicAdd(&row.ideal, weight * ideal);
      return;
    }
  }

  __device__ void global(std::uint64_t address, unsigned bytes) const {
    add(access_kind::global, __popc(distinct(lanes, address / sector_bytes)),
        (__popc(distinct(lanes, address)) * bytes + sector_bytes - 1) / sector_bytes);
  }

  // A wide access is served for a half or a quarter of the warp at a time. Lanes that read the same word let the
  // hardware merge those parts in ways that it does not document, so then only the whole warp's conflicts count.
  __device__ void shared(unsigned address, unsigned bytes, bool always_in_parts) const {
    const unsigned shift = __ffs(max(bytes, 4U)) - 1;
    const unsigned banks = wavefront_bytes >> shift;
    const unsigned word = address >> shift;
    const bool in_parts = always_in_parts || distinct(lanes, word) == lanes;
    const unsigned part = in_parts ? lane() >> (7 - shift) : 0;
    const unsigned words = distinct(lanes, word * 4 + part);
    const unsigned in_my_bank = __match_any_sync(lanes, (word & (banks - 1)) * 4 + part) & words;
    // Each word of a bank goes in a wavefront of its own.
    const unsigned turn = __popc(in_my_bank & ((1U << lane()) - 1));
    const bool has_word = (words >> lane() & 1) != 0;
    add(access_kind::shared, __popc(distinct(lanes, (has_word ? turn : 0) * 4 + part)),
        in_parts ? __popc(distinct(lanes, part)) : (__popc(words) + banks - 1) >> (7 - shift));
  }
};

template <class Action>
__device__ int follow(void* data, std::uint64_t pc, bool takes_part, Action count) {
  if (data == nullptr) return 0;
  const double weight = weight_of_block();
  if (weight == 0) return 0;
  const unsigned lanes = __ballot_sync(__activemask(), takes_part);
  if (takes_part) count(request{reinterpret_cast<std::uint64_t>(data), pc, weight, lanes});
  return 0;
}

}  // namespace

#define CUGATE_PATCH extern "C" __device__ __noinline__ int

CUGATE_PATCH cugate_global(void* data, std::uint64_t pc, std::uint64_t address, unsigned bytes, unsigned flags,
                           const void*) {
  return follow(data, pc, true, [=](const request& made) {
    if ((flags & read_and_write) != read_and_write) return made.global(address, bytes);
    made.add(access_kind::atomic, 0, 0);
  });
}

CUGATE_PATCH cugate_shared(void* data, std::uint64_t pc, std::uint64_t address, unsigned bytes, unsigned flags,
                           const void*) {
  return follow(data, pc, true, [=](const request& made) {
    if ((flags & read_and_write) != read_and_write) return made.shared(static_cast<unsigned>(address), bytes, false);
    made.add(access_kind::shared_atomic, 0, 0);
  });
}

CUGATE_PATCH cugate_async_copy(void* data, std::uint64_t pc, std::uint64_t from, unsigned to, unsigned bytes) {
  return follow(data, pc, from != 0, [=](const request& made) {
    made.global(from, bytes);
    made.shared(to, bytes, false);
  });
}

// ldmatrix and stmatrix take the rows of each matrix from eight lanes.
CUGATE_PATCH cugate_matrix(void* data, std::uint64_t pc, unsigned address, unsigned bytes, unsigned, unsigned matrices,
                           const void*) {
  return follow(data, pc, lane() < 8 * matrices, [=](const request& made) { made.shared(address, bytes, true); });
}

}  // namespace cugate::core

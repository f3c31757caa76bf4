#include "measure/cuda/profiling/activity_trace.hpp"

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <utility>

#include "measure/cuda/profiling/activity_record.hpp"
#include "measure/cuda/profiling/attachment.hpp"
#include "measure/cuda/runtime/owners.hpp"

namespace cugate::core {
namespace {

// CUPTI's callbacks carry no pointer of ours, and come on its own thread too.
std::mutex guard;
struct unread_records {
  std::vector<activity> records;
  std::size_t dropped = 0;
};
std::map<const activity_trace*, unread_records> unread;
std::atomic<int> lent_buffers = 0;

void CUPTIAPI lend_buffer(std::uint8_t** buffer, std::size_t* bytes, std::size_t* most_records) {
  ++lent_buffers;
  lend_activity_buffer(buffer, bytes, most_records);
}

void CUPTIAPI take_buffer(CUcontext context, std::uint32_t stream, std::uint8_t* buffer, std::size_t /*bytes*/,
                          std::size_t used) {
  const std::lock_guard lock(guard);
  --lent_buffers;
  const auto taken = take_activities(buffer, used);
  if (std::any_of(taken.begin(), taken.end(), [](const activity& record) { return record.graph_node != 0; }))
    note_traced_graph();
  const auto dropped = take_dropped_count(context, stream);
  for (auto& [reader, its] : unread) {
    its.records.insert(its.records.end(), taken.begin(), taken.end());
    its.dropped += dropped;
  }
}

}  // namespace

std::shared_ptr<activity_trace> activity_trace::shared() {
  static std::weak_ptr<activity_trace> running;
  auto trace = running.lock();
  if (!trace) running = trace = std::make_shared<activity_trace>();
  return trace;
}

activity_trace::activity_trace() {
  wait_for_device();
  attached_ = attachment::shared();
  if (unread.empty()) {
    CUGATE_CUPTI_CALL(cuptiActivityRegisterCallbacks, lend_buffer, take_buffer);
    for (const auto kind : activity_kinds) CUGATE_CUPTI_CALL(cuptiActivityEnable, kind);
  } else {
    CUGATE_CUPTI_CALL(cuptiActivityFlushAll, 0);
  }
  const std::lock_guard lock(guard);
  unread[this] = {};
}

activity_trace::~activity_trace() {
  {
    const std::lock_guard lock(guard);
    unread.erase(this);
    if (!unread.empty()) return;
  }
  try {
    cudaDeviceSynchronize();
    // The first CUPTI of CUDA 13.0 can deadlock in disabling kernel records. Detaching ends them too, where it can be
    // had.
    constexpr std::uint32_t of_cuda_13_0 = 130000;
    const bool detaches = cupti_version() == of_cuda_13_0 && attached_->detach_at_end();
    if (!detaches) {
      for (const auto kind : activity_kinds) CUGATE_CUPTI(cuptiActivityDisable)(kind);
    }
    // Another profiler must not be given a buffer of ours. But forcing them out costs the next trace 0.4 ms.
    if (detaches || lent_buffers > 0) CUGATE_CUPTI(cuptiActivityFlushAll)(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  } catch (const error&) {
    return;  // a function that this CUPTI lacks leaves nothing to undo
  }
}

std::vector<activity> activity_trace::collect() {
  CUGATE_CUPTI_CALL(cuptiActivityFlushAll, 0);
  const std::lock_guard lock(guard);
  auto [records, dropped] = std::exchange(unread.at(this), {});
  dropped += take_dropped_count(nullptr, 0);
  if (dropped > 0) throw error(dropped_text(dropped));
  std::sort(records.begin(), records.end(),
            [](const activity& a, const activity& b) { return a.start_ns < b.start_ns; });
  return std::move(records);
}

}  // namespace cugate::core

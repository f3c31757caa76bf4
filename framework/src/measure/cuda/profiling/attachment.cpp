#include "measure/cuda/profiling/attachment.hpp"

#include <atomic>
#include <cugate/error.hpp>
#include <mutex>

#include "core/model/description.hpp"
#include "measure/cuda/profiling/collectors.hpp"
#include "measure/cuda/profiling/module_log.hpp"
#include "measure/cuda/profiling/nvtx_injection.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

struct heard {
  std::recursive_mutex guard;  // a listener may call the driver
  driver_listener::callback listener;
  driver_listener::callback before;
  driver_listener::callback watcher;
  driver_listener::callback failed;
  std::function<void()> context_ends;
  module_log modules;
  std::mutex node_guard;  // of its own, since a listener may wait for the thread that reads records
  std::map<std::uint64_t, std::string> node_ranges;
  std::weak_ptr<attachment> current;
  std::shared_ptr<attachment> for_good;
  bool lingers = false;
  bool has_managed_memory = false;
  std::atomic<bool> has_traced_graph = false;
};

// Never destroyed: callbacks can come while the process exits, and detaching then would call into a driver that is
// gone.
heard& state() {
  static auto* const only = new heard;
  return *only;
}

std::uint64_t id_of_node(CUgraphNode node) {
  static const auto get_id = CUGATE_CUPTI(cuptiGetGraphNodeId);
  std::uint64_t id = 0;
  return get_id(node, &id) == CUPTI_SUCCESS ? id : 0;
}

// Instantiating clones each node, and records name the clones.
void note_range_of(CUgraphNode node, CUgraphNode original) {
  const auto range = original != nullptr ? range_of_node(id_of_node(original)) : open_ranges();
  const auto id = id_of_node(node);
  const std::lock_guard lock(state().node_guard);
  state().node_ranges.erase(id);
  if (id != 0 && !range.empty()) state().node_ranges[id] = range;
}

void CUPTIAPI on_callback(void* /*user*/, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  const std::lock_guard lock(state().guard);
  if (domain == CUPTI_CB_DOMAIN_DRIVER_API) {
    const auto& call = *static_cast<const CUpti_CallbackData*>(data);
    if (call.callbackSite == CUPTI_API_ENTER && state().before) state().before(call);
    if (call.callbackSite != CUPTI_API_EXIT) return;
    const auto* status = static_cast<const CUresult*>(call.functionReturnValue);
    if (status != nullptr && *status != CUDA_SUCCESS) return state().failed ? state().failed(call) : void();
    state().has_managed_memory |= id == CUPTI_DRIVER_TRACE_CBID_cuMemAllocManaged;
    if (state().for_good) state().modules.hear(call);
    if (state().watcher) state().watcher(call);
    if (state().listener) state().listener(call);
  } else if (domain == CUPTI_CB_DOMAIN_RESOURCE && id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
    if (state().context_ends) state().context_ends();
  } else if (domain == CUPTI_CB_DOMAIN_RESOURCE &&
             (id == CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED || id == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED)) {
    const auto* made =
        static_cast<const CUpti_GraphData*>(static_cast<const CUpti_ResourceData*>(data)->resourceDescriptor);
    note_range_of(made->node, id == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED ? made->originalNode : nullptr);
  } else if (domain == CUPTI_CB_DOMAIN_RESOURCE && id == CUPTI_CBID_RESOURCE_MODULE_LOADED) {
    const auto* loaded =
        static_cast<const CUpti_ModuleResourceData*>(static_cast<const CUpti_ResourceData*>(data)->resourceDescriptor);
    if (loaded != nullptr && loaded->pCubin != nullptr)
      state().modules.add(std::string(loaded->pCubin, loaded->cubinSize));
  }
}

}  // namespace

std::shared_ptr<attachment> attachment::shared() {
  auto attached = state().current.lock();
  if (!attached) state().current = attached = std::make_shared<attachment>();
  return attached;
}

// Subscribing first shows whether a profiler has CUPTI, which must then be left as it is.
attachment::attachment() { CUGATE_CUPTI_CALL(cuptiSubscribe, &subscriber_, on_callback, nullptr); }

attachment::~attachment() {
  unsubscribe_(subscriber_);
  if (finalise_ != nullptr) finalise_();
  state().lingers = finalise_ == nullptr;
}

bool attachment::detach_at_end() {
  if (is_watching_machine_code() || state().has_traced_graph) return false;
  finalise_ = CUGATE_CUPTI(cuptiFinalize);
  return true;
}

void note_traced_graph() { state().has_traced_graph = true; }

bool detach_cupti() try {
  if (state().has_traced_graph) return false;
  // Before CUDA 12.6, detaching can crash a process that uses graphs.
  if (!state().lingers || !state().current.expired() || !cupti_is_recent()) return false;
  attachment::shared().reset();
  CUGATE_CUPTI(cuptiActivityFlushAll)(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  CUGATE_CUPTI(cuptiFinalize)();
  state().lingers = false;
  return true;
} catch (const error&) {
  return false;  // the user's own code has subscribed since
}

driver_listener::driver_listener(callback hear, callback before, callback failed) {
  check_cupti(enable_(1, attached_->subscriber(), CUPTI_CB_DOMAIN_DRIVER_API), "cuptiEnableDomain");
  const std::lock_guard lock(state().guard);
  state().listener = std::move(hear);
  state().before = std::move(before);
  state().failed = std::move(failed);
}

driver_listener::~driver_listener() {
  if (!state().watcher) enable_(0, attached_->subscriber(), CUPTI_CB_DOMAIN_DRIVER_API);
  const std::lock_guard lock(state().guard);
  state().listener = state().before = state().failed = nullptr;
}

void watch_machine_code() {
  const auto attached = attachment::shared();
  for (const auto id :
       {CUPTI_CBID_RESOURCE_MODULE_LOADED, CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED})
    CUGATE_CUPTI_CALL(cuptiEnableCallback, 1, attached->subscriber(), CUPTI_CB_DOMAIN_RESOURCE, id);
  follow_ranges();
  state().for_good = attached;
}

void watch_driver_calls(driver_listener::callback hear) {
  CUGATE_CUPTI_CALL(cuptiEnableDomain, 1, attachment::shared()->subscriber(), CUPTI_CB_DOMAIN_DRIVER_API);
  const std::lock_guard lock(state().guard);
  state().watcher = std::move(hear);
}

void before_a_context_ends(std::function<void()> action) {
  CUGATE_CUPTI_CALL(cuptiEnableCallback, 1, attachment::shared()->subscriber(), CUPTI_CB_DOMAIN_RESOURCE,
                    CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING);
  const std::lock_guard lock(state().guard);
  state().context_ends = std::move(action);
}

std::string range_of_node(std::uint64_t id) {
  const std::lock_guard lock(state().node_guard);
  return value_in(state().node_ranges, id).value_or("");
}

bool has_managed_memory() {
  const std::lock_guard lock(state().guard);
  return is_watching_machine_code() && state().has_managed_memory;
}

bool is_watching_machine_code() { return state().for_good != nullptr; }

void require_untimed_process() {
  if (!is_watching_machine_code()) throw error("CUPTI was not attached when this process started");
}

const cubin* module_of(const std::string& symbol) {
  const std::lock_guard lock(state().guard);
  return state().modules.module_of(symbol);
}

std::string code_hash(const std::string& symbol) {
  const auto* module = module_of(symbol);
  return module != nullptr ? fingerprint(module->code_of(symbol)) : "";
}

}  // namespace cugate::core

#include "measure/cuda/profiling/launch_log.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>

#include "measure/cuda/profiling/attachment.hpp"
#include "measure/cuda/profiling/driver_calls.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

using signatures = std::map<void*, std::shared_ptr<const launch_log::signature>>;

template <class Parameters>
const Parameters& asked_in(const CUpti_CallbackData& call) {
  return *static_cast<const Parameters*>(call.functionParams);
}

// A launch names its kernel by either kind of handle. Null if the driver does not tell.
std::shared_ptr<const launch_log::signature> signature_of(void* handle) try {
  launch_log::signature found;
  const auto read = [&found](auto kernel, auto get_name, auto get_parameter) {
    const char* name = nullptr;
    if (get_name(&name, kernel) != CUDA_SUCCESS || name == nullptr) return false;
    found.symbol = name;
    for (parameter one; get_parameter(kernel, found.parameters.size(), &one.offset, &one.size) == CUDA_SUCCESS;)
      found.parameters.push_back(one);
    return !found.parameters.empty();
  };
  if (!read(static_cast<CUfunction>(handle), CUGATE_DRIVER(cuFuncGetName), CUGATE_DRIVER(cuFuncGetParamInfo)))
    read(static_cast<CUkernel>(handle), CUGATE_DRIVER(cuKernelGetName), CUGATE_DRIVER(cuKernelGetParamInfo));
  return found.symbol.empty() ? nullptr : std::make_shared<const launch_log::signature>(std::move(found));
} catch (const error&) {
  return nullptr;
}

// Arguments come one by one, or in a buffer that `extra` names.
launch_log::launch launch_of(signatures& known, void* handle, void** each, void** extra) {
  const auto [at, is_new] = known.try_emplace(handle);
  if (is_new) at->second = signature_of(handle);
  launch_log::launch made{at->second, {}};
  if (made.of == nullptr) return made;
  for (std::size_t i = 0; each != nullptr && i < made.of->parameters.size(); ++i) {
    made.bytes.resize(made.of->parameters[i].offset);
    made.bytes.append(static_cast<const char*>(each[i]), made.of->parameters[i].size);
  }
  const char* buffer = nullptr;
  std::size_t size = 0;
  for (; each == nullptr && extra != nullptr && *extra != nullptr; extra += 2) {
    const auto key = reinterpret_cast<std::uintptr_t>(extra[0]);
    if (key == CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT) buffer = static_cast<const char*>(extra[1]);
    if (key == CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT) size = *static_cast<const std::size_t*>(extra[1]);
  }
  if (buffer != nullptr) made.bytes.assign(buffer, size);
  return made;
}

launch_log::launch launch_of(signatures& known, const CUDA_KERNEL_NODE_PARAMS& node) {
  return launch_of(known, node.func != nullptr ? static_cast<void*>(node.func) : node.kern, node.kernelParams,
                   node.extra);
}

std::map<attribute, double> attributes_in(const CUlaunchConfig& config) {
  std::map<attribute, double> found;
  const auto add = [&found](attribute which, auto value) {
    if (value != 0) found[which] = static_cast<double>(value);
  };
  for (unsigned i = 0; i < config.numAttrs; ++i) {
    const auto& [id, padding, value] = config.attrs[i];
    if (id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION)
      add(attribute::programmatic, value.programmaticStreamSerializationAllowed);
    if (id == CU_LAUNCH_ATTRIBUTE_PRIORITY) add(attribute::priority, value.priority);
    if (id == CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW)
      add(attribute::persisting_bytes, value.accessPolicyWindow.num_bytes);
  }
  return found;
}

void add_nodes(launch_log::graph& found, CUgraph graph, signatures& known) {
  std::size_t count = 0;
  const auto get_nodes = CUGATE_DRIVER(cuGraphGetNodes);
  get_nodes(graph, nullptr, &count);
  std::vector<CUgraphNode> nodes(count);
  if (count == 0 || get_nodes(graph, nodes.data(), &count) != CUDA_SUCCESS) return;
  const auto get_type = CUGATE_DRIVER(cuGraphNodeGetType);
  const auto get_kernel = CUGATE_DRIVER(cuGraphKernelNodeGetParams_v2);
  for (auto* const node : nodes) {
    auto type = CU_GRAPH_NODE_TYPE_EMPTY;
    get_type(node, &type);
    if (CUDA_KERNEL_NODE_PARAMS kernel{};
        type == CU_GRAPH_NODE_TYPE_KERNEL && get_kernel(node, &kernel) == CUDA_SUCCESS)
      found.push_back(launch_of(known, kernel));
    if (CUgraph child = nullptr;
        type == CU_GRAPH_NODE_TYPE_GRAPH && CUGATE_DRIVER(cuGraphChildGraphNodeGetGraph)(node, &child) == CUDA_SUCCESS)
      add_nodes(found, child, known);
  }
}

// Never destroyed, since the driver is called while the process exits.
auto& known_graphs() {
  static auto* const all = new std::map<CUgraphExec, std::shared_ptr<const launch_log::graph>>;
  return *all;
}

std::atomic<bool> is_tracing = false;

void note_graph(const CUpti_CallbackData& call) {
  const std::string_view name = call.functionName;
  signatures known;
  // Reading a whole graph would count as the time of a body that makes one in each call.
  const auto read = [&known](CUgraphExec ready, CUgraph graph) {
    known_graphs().erase(ready);
    if (is_tracing) return;
    launch_log::graph found;
    add_nodes(found, graph, known);
    known_graphs()[ready] = std::make_shared<const launch_log::graph>(std::move(found));
  };
  if (starts_with(name, "cuGraphInstantiate")) {  // every version starts with these two parameters
    const auto& asked = asked_in<cuGraphInstantiateWithFlags_params>(call);
    read(*asked.phGraphExec, asked.hGraph);
  } else if (starts_with(name, "cuGraphExecUpdate")) {
    const auto& asked = asked_in<cuGraphExecUpdate_v2_params>(call);
    read(asked.hGraphExec, asked.hGraph);
  } else if (name == "cuGraphExecDestroy" ||
             (starts_with(name, "cuGraphExec") && contains(name, "NodeSetParams") && !contains(name, "Mem"))) {
    known_graphs().erase(asked_in<cuGraphExecDestroy_params>(call).hGraphExec);
  }
}

// The driver no longer knows what a call has freed, but the range stays reserved. Two small integers can look like a
// low address too.
std::optional<argument_kind> pointer_kind_of(std::uint64_t value) {
  if (value >> 32 == 0 || value >> 57 != 0) return std::nullopt;
  std::array names = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED};
  unsigned type = 0, is_managed = 0;
  std::array<void*, 2> answers = {&type, &is_managed};
  static const auto ask = CUGATE_DRIVER(cuPointerGetAttributes);
  ask(static_cast<unsigned>(names.size()), names.data(), answers.data(), value);
  if (is_managed != 0) return argument_kind::managed_pointer;
  if (type != 0) return type == CU_MEMORYTYPE_HOST ? argument_kind::host_pointer : argument_kind::device_pointer;
  const auto page = value - value % static_cast<std::uint64_t>(getpagesize());
  const bool may_be_two_integers = value >> 44 == 0 && static_cast<std::uint32_t>(value) >> 20 == 0;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it fails unless the page is mapped, and touches nothing
  const bool is_address = !may_be_two_integers && msync(reinterpret_cast<void*>(page), 1, MS_ASYNC) == 0;
  return is_address ? std::optional(argument_kind::device_pointer) : std::nullopt;
}

}  // namespace

void watch_graphs() { watch_driver_calls(note_graph); }

launch_log::launch_log() { is_tracing = true; }
launch_log::~launch_log() { is_tracing = false; }

void launch_log::hear(const CUpti_CallbackData& call) {
  if (auto* const ready = graph_launched_by(call)) graphs_[call.correlationId] = known_graphs()[ready];
  if (launched_by(call) == nullptr) return;
  auto& made = launches_[call.correlationId];
  if (starts_with(call.functionName, "cuLaunchKernelEx")) {
    const auto& asked = asked_in<cuLaunchKernelEx_params>(call);
    made = launch_of(signatures_, asked.f, asked.kernelParams, asked.extra);
    made.attributes = attributes_in(*asked.config);
  } else {
    const auto& asked = asked_in<cuLaunchKernel_params>(call);  // a cooperative launch has all but `extra`
    made = launch_of(signatures_, asked.f, asked.kernelParams,
                     starts_with(call.functionName, "cuLaunchKernel") ? asked.extra : nullptr);
  }
}

std::optional<launch_values> launch_log::values_in(const traced_call& call, const kernel_profile& kernel,
                                                   const pointer_test& as_pointer) const {
  std::vector<const launch*> heard;
  const activity* first = nullptr;
  bool is_in_graph = false;
  for (const auto& record : call.records) {
    if (record.name != kernel.symbol || record.range != kernel.range) continue;
    if (first == nullptr) first = &record;
    const auto found = launches_.find(record.step);
    is_in_graph |= record.graph_node != 0;
    if (record.graph_node == 0 && found != launches_.end()) heard.push_back(&found->second);
  }
  for (auto at = graphs_.upper_bound(call.after_step); is_in_graph && at != graphs_.upper_bound(call.last_step); ++at) {
    if (at->second == nullptr) return std::nullopt;
    for (const auto& node : *at->second) {
      if (node.of != nullptr && node.of->symbol == kernel.symbol) heard.push_back(&node);
    }
  }
  if (heard.empty() || heard.front()->of == nullptr) return std::nullopt;
  std::vector<std::string_view> bytes;
  bytes.reserve(heard.size());
  for (const auto* one : heard) bytes.emplace_back(one->bytes);
  launch_values found{arguments_of(kernel.symbol, heard.front()->of->parameters, bytes, as_pointer),
                      heard.front()->attributes};
  if (first->carveout_percent >= 0 && first->carveout_percent <= 100)
    found.attributes[attribute::carveout] = first->carveout_percent;
  if (first->cache_preference != 0) found.attributes[attribute::cache_preference] = first->cache_preference;
  if (first->cluster_blocks > 1) found.attributes[attribute::cluster_blocks] = first->cluster_blocks;
  return found;
}

void launch_log::describe(profile& seen, const std::vector<traced_call>& calls) const {
  std::map<std::uint64_t, std::optional<argument_kind>> known;
  const pointer_test as_pointer = [&known](std::uint64_t value) {
    const auto [at, is_new] = known.try_emplace(value);
    if (is_new) at->second = pointer_kind_of(value);
    return at->second;
  };
  for (auto* kernel : heaviest_kernels(seen)) {
    kernel->given = values_in(calls.back(), *kernel, as_pointer);
    const auto earlier = calls.size() > 1 ? values_in(calls[calls.size() - 2], *kernel, as_pointer) : std::nullopt;
    if (kernel->given && earlier) mark_unsteady(kernel->given->arguments, earlier->arguments);
  }
}

}  // namespace cugate::core

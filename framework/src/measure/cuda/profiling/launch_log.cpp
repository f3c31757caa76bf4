#include "measure/cuda/profiling/launch_log.hpp"

#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>

#include "core/explanation/arguments.hpp"
#include "measure/cuda/profiling/attachment.hpp"
#include "measure/cuda/profiling/driver_calls.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

template <class Parameters>
const Parameters& asked_in(const CUpti_CallbackData& call) {
  return *static_cast<const Parameters*>(call.functionParams);
}

// A launch names its kernel by either kind of handle.
launch_reader::signature signature_of(void* handle) try {
  std::string symbol;
  std::vector<parameter> parameters;
  const auto read = [&](auto kernel, auto get_name, auto get_parameter) {
    const char* name = nullptr;
    if (get_name(&name, kernel) != CUDA_SUCCESS || name == nullptr) return;
    symbol = name;
    for (parameter one; get_parameter(kernel, parameters.size(), &one.offset, &one.size) == CUDA_SUCCESS;)
      parameters.push_back(one);
  };
  read(static_cast<CUfunction>(handle), CUGATE_DRIVER(cuFuncGetName), CUGATE_DRIVER(cuFuncGetParamInfo));
  auto* function = static_cast<CUfunction>(handle);
  if (parameters.empty()) {
    read(static_cast<CUkernel>(handle), CUGATE_DRIVER(cuKernelGetName), CUGATE_DRIVER(cuKernelGetParamInfo));
    if (!parameters.empty()) CUGATE_DRIVER(cuKernelGetFunction)(&function, static_cast<CUkernel>(handle));
  }
  if (symbol.empty()) return {};
  int carveout = -1;  // which a launch's record does not always tell
  CUGATE_DRIVER(cuFuncGetAttribute)(&carveout, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, function);
  return {symbol, std::make_shared<const std::vector<parameter>>(std::move(parameters)), carveout};
} catch (const error&) {
  return {};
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

// Never destroyed, since the driver is called while the process exits.
auto& known_graphs() {
  static auto* const all = new std::map<CUgraphExec, std::shared_ptr<const launch_reader::graph_launches>>;
  return *all;
}

std::atomic<bool> is_tracing = false;

void note_graph(const CUpti_CallbackData& call) {
  const std::string_view name = call.functionName;
  // Reading a whole graph would count as the time of a body that makes one in each call.
  const auto read = [](CUgraphExec ready, CUgraph graph) {
    known_graphs().erase(ready);
    if (is_tracing) return;
    launch_reader::graph_launches found;
    launch_reader().add_nodes(found, graph);
    known_graphs()[ready] = std::make_shared<const launch_reader::graph_launches>(std::move(found));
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

}  // namespace

// Arguments come one by one, or in a buffer that `extra` names.
std::shared_ptr<raw_launch> launch_reader::launch_of(void* handle, void** each, void** extra) {
  const auto [at, is_new] = signatures_.try_emplace(handle);
  if (is_new) at->second = signature_of(handle);
  if (at->second.parameters == nullptr) return nullptr;
  auto made = std::make_shared<raw_launch>(raw_launch{at->second.parameters});
  if (at->second.carveout_percent >= 0) made->attributes[attribute::carveout] = at->second.carveout_percent;
  for (std::size_t i = 0; each != nullptr && i < made->parameters->size(); ++i) {
    const auto [offset, size] = (*made->parameters)[i];
    made->bytes.resize(offset);
    made->bytes.append(static_cast<const char*>(each[i]), size);
  }
  const char* buffer = nullptr;
  std::size_t size = 0;
  for (; each == nullptr && extra != nullptr && *extra != nullptr; extra += 2) {
    const auto key = reinterpret_cast<std::uintptr_t>(extra[0]);
    if (key == CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT) buffer = static_cast<const char*>(extra[1]);
    if (key == CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT) size = *static_cast<const std::size_t*>(extra[1]);
  }
  if (buffer != nullptr) made->bytes.assign(buffer, size);
  return made;
}

std::shared_ptr<const raw_launch> launch_reader::launch_in(const CUpti_CallbackData& call) {
  if (launched_by(call) == nullptr) return nullptr;
  if (starts_with(call.functionName, "cuLaunchKernelEx")) {
    const auto& asked = asked_in<cuLaunchKernelEx_params>(call);
    auto made = launch_of(asked.f, asked.kernelParams, asked.extra);
    if (made != nullptr) made->attributes.merge(attributes_in(*asked.config));
    return made;
  }
  const auto& asked = asked_in<cuLaunchKernel_params>(call);  // a cooperative launch has all but `extra`
  return launch_of(asked.f, asked.kernelParams,
                   starts_with(call.functionName, "cuLaunchKernel") ? asked.extra : nullptr);
}

void launch_reader::add_nodes(graph_launches& found, CUgraph graph) {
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
        type == CU_GRAPH_NODE_TYPE_KERNEL && get_kernel(node, &kernel) == CUDA_SUCCESS) {
      void* const handle = kernel.func != nullptr ? static_cast<void*>(kernel.func) : kernel.kern;
      auto made = launch_of(handle, kernel.kernelParams, kernel.extra);
      found.emplace(signatures_[handle].symbol, std::move(made));
    }
    if (CUgraph child = nullptr;
        type == CU_GRAPH_NODE_TYPE_GRAPH && CUGATE_DRIVER(cuGraphChildGraphNodeGetGraph)(node, &child) == CUDA_SUCCESS)
      add_nodes(found, child);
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
  if (!is_address) return std::nullopt;
  // Device memory that the body has freed stays reserved, and the host cannot read it.
  char byte = 0;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const iovec from{reinterpret_cast<void*>(value), 1}, to{&byte, 1};
  return process_vm_readv(getpid(), &to, 1, &from, 1, 0) == 1 ? argument_kind::stray : argument_kind::device_pointer;
}

void watch_graphs() { watch_driver_calls(note_graph); }

launch_log::launch_log() { is_tracing = true; }
launch_log::~launch_log() { is_tracing = false; }

void launch_log::hear(const CUpti_CallbackData& call) {
  if (auto* const ready = graph_launched_by(call)) graphs_[call.correlationId] = known_graphs()[ready];
  if (auto made = reader_.launch_in(call)) launches_.emplace_hint(launches_.end(), call.correlationId, std::move(made));
}

void launch_log::add_to_records(traced_call& call) const {
  launch_reader::graph_launches nodes;
  for (auto at = graphs_.upper_bound(call.after_step); at != graphs_.upper_bound(call.last_step); ++at) {
    if (at->second != nullptr) nodes.insert(at->second->begin(), at->second->end());
  }
  std::map<std::string, std::vector<activity*>> in_graphs;
  for (auto& record : call.records) {
    if (record.graph_node != 0) in_graphs[record.name].push_back(&record);
    if (record.graph_node == 0 && launches_.count(record.step) != 0) record.given = launches_.at(record.step);
  }
  // A kernel's nodes run in the order in which they were made, unless they lie on several branches.
  for (const auto& [symbol, records] : in_graphs) {
    const auto all_share = [&records = records](auto member) {
      return std::all_of(records.begin(), records.end(), [&](auto* it) { return it->*member == records[0]->*member; });
    };
    if (nodes.count(symbol) != records.size() || !(all_share(&activity::stream) || all_share(&activity::range)))
      continue;
    auto node = nodes.lower_bound(symbol);
    for (auto* record : records) record->given = (node++)->second;
  }
}

void launch_log::describe(profile& seen, std::vector<traced_call>& calls) const {
  for (auto i = std::max<std::size_t>(calls.size(), 2) - 2; i < calls.size(); ++i) add_to_records(calls[i]);
  add_arguments(seen, calls, pointer_kind_of);
}

}  // namespace cugate::core

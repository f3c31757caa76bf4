#include "measure/cuda/profiling/nvtx_injection.hpp"

#include <dlfcn.h>
#include <link.h>
#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cwchar>
#include <mutex>
#include <set>
#include <utility>

#include "core/model/account.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

constexpr const char* injection_variable = "NVTX_INJECTION64_PATH";
constexpr std::size_t longest_range_name = 80;
// Code that opens ranges and never closes them must not slow everything else.
constexpr std::size_t most_open_ranges = 256;

struct open_range {
  nvtx_range range;
  nvtxDomainHandle_t domain = nullptr;  // each has a stack of its own
  nvtxRangeId_t id = 0;                 // unless it was pushed
};

struct range_state {
  std::mutex guard;
  std::set<std::string> texts;  // the handle of a domain or a registered string points to one
  std::vector<open_range> open;
  std::vector<nvtx_range> closed;
  bool follows = false;
  bool keeps = false;
};

// Never destroyed, since ranges close while the process exits.
range_state& all_ranges() {
  static auto* const only = new range_state;
  return *only;
}

std::atomic<bool> is_listening = false;
std::atomic<nvtxRangeId_t> last_range_id = 0;
bool is_injected = false;

std::string message_text(const char* text) { return text != nullptr ? text : ""; }

std::string message_text(const wchar_t* text) {
  std::string narrow;
  for (; text != nullptr && *text != 0; ++text) narrow += *text > 0 && *text < 128 ? static_cast<char>(*text) : '?';
  return narrow;
}

std::string message_text(const nvtxEventAttributes_t* event) {
  if (event == nullptr) return "";
  if (event->messageType == NVTX_MESSAGE_TYPE_ASCII) return message_text(event->message.ascii);
  if (event->messageType == NVTX_MESSAGE_TYPE_UNICODE) return message_text(event->message.unicode);
  const bool is_registered = event->messageType == NVTX_MESSAGE_TYPE_REGISTERED && event->message.registered != nullptr;
  return is_registered ? *reinterpret_cast<const std::string*>(event->message.registered) : "";
}

template <class Handle, class Text>
Handle handle_of(Text text) {
  const std::lock_guard lock(all_ranges().guard);
  return reinterpret_cast<Handle>(const_cast<std::string*>(&*all_ranges().texts.insert(message_text(text)).first));
}

// A name is one step of a path, on one line.
std::string range_name(const std::string& text) {
  const auto name = join(split(one_line(text.substr(0, longest_range_name)), ' '), " ");
  const auto step = replace_all(replace_all(' ' + name + ' ', " > ", " / "), " > ", " / ");
  return name.empty() ? "unnamed" : step.substr(1, step.size() - 2);
}

template <class Message>
void open_range_in(nvtxDomainHandle_t domain, Message message, nvtxRangeId_t id) {
  if (!is_listening.load(std::memory_order_relaxed)) return;
  nvtx_range range{range_name(message_text(message)), steady_us(), 0, id == 0 ? thread_number() : 0};
  const std::lock_guard lock(all_ranges().guard);
  auto& open = all_ranges().open;
  if (open.size() == most_open_ranges) open.erase(open.begin());
  open.push_back({std::move(range), domain, id});
}

void close_range_in(nvtxDomainHandle_t domain, nvtxRangeId_t id) {
  if (!is_listening.load(std::memory_order_relaxed)) return;
  auto& state = all_ranges();
  const std::lock_guard lock(state.guard);
  const auto found = std::find_if(state.open.rbegin(), state.open.rend(), [&](const open_range& one) {
    return one.id == id && (id != 0 || (one.domain == domain && one.range.thread == thread_number()));
  });
  if (found == state.open.rend()) return;  // it was opened before anyone listened
  found->range.end_us = steady_us();
  if (state.keeps) state.closed.push_back(std::move(found->range));
  state.open.erase(std::next(found).base());
}

template <class Message>
int push_in(nvtxDomainHandle_t domain, Message message) {
  open_range_in(domain, message, 0);
  return NVTX_NO_PUSH_POP_TRACKING;
}

int pop_in(nvtxDomainHandle_t domain) {
  close_range_in(domain, 0);
  return NVTX_NO_PUSH_POP_TRACKING;
}

template <class Message>
nvtxRangeId_t start_in(nvtxDomainHandle_t domain, Message message) {
  const auto id = ++last_range_id;
  open_range_in(domain, message, id);
  return id;
}

void end_in(nvtxDomainHandle_t domain, nvtxRangeId_t id) {
  if (id != 0) close_range_in(domain, id);
}

template <auto InDomain, class... Arguments>
auto without_domain(Arguments... arguments) {
  return InDomain(nullptr, arguments...);
}

template <class Text>
nvtxStringHandle_t register_string(nvtxDomainHandle_t /*domain*/, Text text) {
  return handle_of<nvtxStringHandle_t>(text);
}

// NVTX makes no-ops of the functions that are left alone.
int attach_to_nvtx(NvtxGetExportTableFunc_t export_table) {
  const auto* callbacks = static_cast<const NvtxExportTableCallbacks*>(export_table(NVTX_ETID_CALLBACKS));
  if (callbacks == nullptr) return 0;
  NvtxFunctionTable table = nullptr;
  unsigned size = 0;
  const auto set = [&](unsigned slot, auto* function) {
    if (slot < size && table[slot] != nullptr) *table[slot] = reinterpret_cast<NvtxFunctionPointer>(function);
  };
  using event = const nvtxEventAttributes_t*;
  if (callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &table, &size) == 0) return 0;
  set(NVTX_CBID_CORE_RangePushA, &without_domain<push_in<const char*>, const char*>);
  set(NVTX_CBID_CORE_RangePushW, &without_domain<push_in<const wchar_t*>, const wchar_t*>);
  set(NVTX_CBID_CORE_RangePushEx, &without_domain<push_in<event>, event>);
  set(
      NVTX_CBID_CORE_RangePop, +[] { return pop_in(nullptr); });
  set(NVTX_CBID_CORE_RangeStartA, &without_domain<start_in<const char*>, const char*>);
  set(NVTX_CBID_CORE_RangeStartW, &without_domain<start_in<const wchar_t*>, const wchar_t*>);
  set(NVTX_CBID_CORE_RangeStartEx, &without_domain<start_in<event>, event>);
  set(
      NVTX_CBID_CORE_RangeEnd, +[](nvtxRangeId_t id) { end_in(nullptr, id); });
  if (callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &table, &size) == 0) return 1;
  set(NVTX_CBID_CORE2_DomainRangePushEx, &push_in<event>);
  set(NVTX_CBID_CORE2_DomainRangePop, &pop_in);
  set(NVTX_CBID_CORE2_DomainRangeStartEx, &start_in<event>);
  set(NVTX_CBID_CORE2_DomainRangeEnd, &end_in);
  set(NVTX_CBID_CORE2_DomainRegisterStringA, &register_string<const char*>);
  set(NVTX_CBID_CORE2_DomainRegisterStringW, &register_string<const wchar_t*>);
  set(NVTX_CBID_CORE2_DomainCreateA, &handle_of<nvtxDomainHandle_t, const char*>);
  set(NVTX_CBID_CORE2_DomainCreateW, &handle_of<nvtxDomainHandle_t, const wchar_t*>);
  return 1;
}

// Before any static initialiser of the program can use NVTX. The loader's name for the executable itself is empty,
// which dlopen takes too; one that a parent process left behind is therefore no profiler's.
[[gnu::constructor(101)]] void inject_into_nvtx() {
  Dl_info info{};
  link_map* object = nullptr;
  if (dladdr1(&is_injected, &info, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) == 0) return;
  const char* given = std::getenv(injection_variable);
  if (given != nullptr && *given != 0 && std::string_view(given) != object->l_name) return;
  is_injected = setenv(injection_variable, object->l_name, 1) == 0;
}

}  // namespace

std::int64_t thread_number() {
  static std::atomic<std::int64_t> last = 0;
  thread_local const std::int64_t number = ++last;
  return number;
}

bool hears_ranges() { return is_injected; }

void follow_ranges() {
  const std::lock_guard lock(all_ranges().guard);
  is_listening = all_ranges().follows = true;
}

std::string open_ranges() {
  const std::lock_guard lock(all_ranges().guard);
  std::string path;
  for (const auto& one : all_ranges().open) {
    if (one.id != 0 || one.range.thread == thread_number()) path = path_of(path, one.range.name);
  }
  return path;
}

range_log::range_log() {
  const std::lock_guard lock(all_ranges().guard);
  is_listening = all_ranges().keeps = true;
}

range_log::~range_log() {
  auto& state = all_ranges();
  const std::lock_guard lock(state.guard);
  is_listening = state.follows;
  state.keeps = false;
  state.closed.clear();
  if (!state.follows) state.open.clear();
}

std::vector<nvtx_range> range_log::take() {
  const std::lock_guard lock(all_ranges().guard);
  return std::exchange(all_ranges().closed, {});
}

}  // namespace cugate::core

extern "C" [[gnu::visibility("default")]] int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t export_table) {
  return cugate::core::attach_to_nvtx(export_table);
}

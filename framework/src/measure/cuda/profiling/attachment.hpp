// This process's one subscription to CUPTI.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "measure/cuda/profiling/cupti_library.hpp"

namespace cugate::core {

class cubin;

/// The subscription ends with its last owner. CUPTI stays attached until detach_cupti(), since attaching takes longer
/// than a whole cold measurement.
class attachment {
 public:
  static std::shared_ptr<attachment> shared();

  attachment();
  attachment(const attachment&) = delete;
  attachment& operator=(const attachment&) = delete;
  ~attachment();

  CUpti_SubscriberHandle subscriber() const { return subscriber_; }
  /// Has CUPTI detached as soon as the subscription ends. False if it has to stay.
  bool detach_at_end();

 private:
  decltype(&cuptiUnsubscribe) unsubscribe_ = CUGATE_CUPTI(cuptiUnsubscribe);
  decltype(&cuptiFinalize) finalise_ = nullptr;
  CUpti_SubscriberHandle subscriber_ = nullptr;
};

/// Hears each call of the driver's API, through which the runtime and every library go, once it has succeeded. Calls
/// come one at a time, on the thread that made them. There is one listener at most.
class driver_listener {
 public:
  using callback = std::function<void(const CUpti_CallbackData&)>;

  /// `before` hears each call as it is made, and `failed` each that did not succeed, as a query does until the work is
  /// done.
  explicit driver_listener(callback hear, callback before = nullptr, callback failed = nullptr);
  driver_listener(const driver_listener&) = delete;
  driver_listener& operator=(const driver_listener&) = delete;
  ~driver_listener();

 private:
  std::shared_ptr<attachment> attached_ = attachment::shared();
  decltype(&cuptiEnableDomain) enable_ = CUGATE_CUPTI(cuptiEnableDomain);
};

/// A graph with a conditional node fails at its next launch once the CUPTI that traced it is detached, and a record
/// does not say what else its graph holds. So after any graph's record, CUPTI stays.
void note_traced_graph();

/// For a process that watches machine code: `hear` gets each call of the driver that succeeds, from now on.
void watch_driver_calls(driver_listener::callback hear);
/// The ranges that were open when a graph's node was captured or added, if watch_machine_code saw that.
std::string range_of_node(std::uint64_t id);
/// Whether such a process has allocated any.
bool has_managed_memory();

bool is_watching_machine_code();
/// Throws unless it is.
void require_untimed_process();
/// For such a process. It replaces any earlier action.
void before_a_context_ends(std::function<void()> action);
/// The module from which a kernel was last launched, if watch_machine_code saw it being loaded.
const cubin* module_of(const std::string& symbol);
/// Of only the kernel's instructions, which hold no names or paths. Empty without its module.
std::string code_hash(const std::string& symbol);

}  // namespace cugate::core

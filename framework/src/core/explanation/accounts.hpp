// Two profiles as one account, whose rows add up to the time that was measured on each side.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/explanation/kernel_match.hpp"
#include "core/model/profile.hpp"

namespace cugate::core {

struct quantity_change {
  double before = 0;
  double now = 0;
  bool regressed = false;

  double growth() const { return now - before; }
};

struct timing_change {
  std::optional<quantity_change> call_us;
  std::optional<quantity_change> host_us;
  std::optional<quantity_change> peak_bytes;
  std::optional<quantity_change> kept_bytes;
  bool bound_by_launches = false;
  // Of a body that depends on the host; see time_split.
  std::optional<quantity_change> host_code_us{};
  std::optional<quantity_change> driver_us{};
  std::optional<quantity_change> graph_bytes{};
  // Whether the call's time includes the host's, which the blocking kernel otherwise hides.
  bool waited_for_host = false;
  bool waits_for_host = false;
  bool is_device_alone = false;  // the rest of the call stayed within what hosts differ by
  std::string kernel{};          // or range, if that is what failed
  std::string range{};
};

struct compared_calls {
  const profile& before;
  const profile& now;
  const timing_change& change;

  /// Of a key of profile::calls. What one side does not know has not grown.
  bool makes_more(const std::string& kind) const;
  std::string calls_text(const std::string& kind) const;
};

/// A row, and what was traced of it.
struct account_entry : account_row {
  kernel_pair kernels{};
  cost before{};
  cost now{};

  bool is_on_device() const { return kind <= part_kind::overlap; }
};

/// Of the call's time. The device's parts are as traced. The host's count as far as the device waited for them, less
/// what tracing added to each call of the driver, and idle gaps take the rest.
std::vector<account_entry> account_of_call(const compared_calls& both);
/// Of the time for which a call keeps the CPU.
std::vector<account_entry> account_of_host(const compared_calls& both);

/// How long any kernel, copy or memset runs.
double busy_us(const profile& seen);

}  // namespace cugate::core

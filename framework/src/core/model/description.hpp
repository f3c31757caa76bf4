// What results and baselines both say about a measurement, apart from its runs.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>

#include "core/model/identity.hpp"
#include "core/model/policy.hpp"
#include "core/model/profile.hpp"
#include "core/model/quantity.hpp"
#include "core/model/setup.hpp"

namespace cugate::core {

/// What the test's source asks for.
struct assertion {
  core::tolerance tolerance;
  std::optional<double> host_factor;     // host time fails when it grows by this factor
  std::optional<double> host_growth_us;  // and by this much
  std::optional<std::string> advisory;   // why it does not gate
  bool each_kernel = false;
  bool each_range = false;

  bool gates_a_part() const { return each_kernel || each_range; }
  /// Whether it asks that this quantity alone can fail the measurement.
  bool gates_alone(const quantity& of) const {
    return (each_kernel && of.kind == quantity_kind::kernel_time) ||
           (each_range && of.kind == quantity_kind::range_time);
  }

  auto fields() const { return std::tie(tolerance, host_factor, host_growth_us, advisory, each_kernel, each_range); }
  bool operator==(const assertion& other) const { return fields() == other.fields(); }
};

struct description {
  std::string name;  // for people; never used to match
  identity id;
  quantity headline;  // the quantity that has samples, and stands for the measurement; runs may hold others
  core::setup setup;
  core::work work;
  core::software software;
  core::assertion assertion;
  std::optional<core::profile> profile;
  std::string commit;
  bool dirty = false;

  bool is_time() const { return headline.kind == quantity_kind::time; }
  bool is_on_gpu() const { return setup.processor == processor::gpu; }
  /// Whether another benchmark tool measured it.
  bool is_imported() const { return setup.harness.has_value(); }
};

template <class Key, class Value>
std::optional<Value> value_in(const std::map<Key, Value>& values, const typename std::map<Key, Value>::key_type& key) {
  const auto found = values.find(key);
  return found == values.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace cugate::core

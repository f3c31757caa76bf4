// What results and baselines both say about a measurement, apart from its times.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "model/identity.hpp"
#include "model/profile.hpp"

namespace cugate::core {

/// A slowdown is tolerated up to the larger of the two. An unset part is inherited.
struct tolerance {
  std::optional<double> percent;
  std::optional<double> us;

  bool operator==(const tolerance& other) const { return percent == other.percent && us == other.us; }
};

/// What the test's source asks for.
struct assertion {
  core::tolerance tolerance;
  std::optional<double> host_factor;     // host time fails when it grows by this factor
  std::optional<double> host_growth_us;  // and by this much
  std::optional<std::string> advisory;   // why it does not gate

  auto fields() const { return std::tie(tolerance, host_factor, host_growth_us, advisory); }
  bool operator==(const assertion& other) const { return fields() == other.fields(); }
};

struct description {
  std::string name;  // for people; never used to match
  identity id;
  std::map<std::string, std::string> setup;     // method, cache, flush, build, ...: a change is not comparable
  std::map<std::string, double> work;           // elements, bytes_read, bytes_written, flops: likewise
  std::map<std::string, std::string> software;  // driver, toolkit, compiler, synchronises: a change is shown
  core::assertion assertion;
  std::optional<core::profile> profile;
  std::string commit;
  bool dirty = false;
};

inline bool is_on_gpu(const description& measured) { return measured.software.count("driver") != 0; }

template <class Value>
Value value_or(const std::map<std::string, Value>& values, const std::string& key, const Value& otherwise = {}) {
  const auto found = values.find(key);
  return found == values.end() ? otherwise : found->second;
}

}  // namespace cugate::core

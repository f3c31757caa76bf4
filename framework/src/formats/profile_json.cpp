#include "formats/profile_json.hpp"

namespace cugate::core {
namespace {

std::array<std::int64_t, 3> read_shape(const field& list) {
  const auto sides = list.items();
  if (sides.size() != 3) list.fail("expected three numbers");
  return {sides[0].integer(), sides[1].integer(), sides[2].integer()};
}

}  // namespace

json json_of(const profile& seen, bool /*for_baseline*/) {
  auto kernels = json::array();
  for (const auto& kernel : seen.kernels) {
    kernels.push_back({{"name", kernel.name},
                       {"launches", kernel.launches},
                       {"time_us", json_number(kernel.time_us, 4)},
                       {"grid", kernel.grid},
                       {"block", kernel.block},
                       {"registers", kernel.registers},
                       {"shared_bytes", kernel.shared_bytes},
                       {"local_bytes", kernel.local_bytes}});
  }
  return {{"calls", core::json_of(seen.calls)}, {"kernels", kernels}};
}

profile read_profile(const field& object) {
  object.allow_only({"calls", "kernels"});
  profile seen{{}, object.numbers_by_key("calls")};
  for (const auto& kernel : object.at("kernels").items()) {
    kernel.allow_only({"name", "launches", "time_us", "grid", "block", "registers", "shared_bytes", "local_bytes"});
    seen.kernels.push_back({kernel.at("name").text(), kernel.at("launches").integer(),
                            kernel.at("time_us").non_negative(), read_shape(kernel.at("grid")),
                            read_shape(kernel.at("block")), kernel.at("registers").integer(),
                            kernel.at("shared_bytes").integer(), kernel.at("local_bytes").integer()});
  }
  return seen;
}

}  // namespace cugate::core

// A compiled kernel as a measurement. Its device is an architecture and a compiler, and its one run is what the machine
// code shows. Its label is made from its first symbol, and passes to its successors.
#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "core/model/description.hpp"

namespace cugate::core {

/// Of a kernel, a quantity that is left out is zero.
using kernel_values = std::map<quantity, double>;

/// Whether it counts instructions. Such a quantity has a second value, in_loops().
constexpr bool is_instruction_class(quantity_kind of) {
  return of >= quantity_kind::fp32 && of <= quantity_kind::system_calls;
}

/// The other two only say how many addresses could be worked out.
constexpr bool is_worth_showing(quantity_kind of) {
  return of != quantity_kind::coalesced && of != quantity_kind::conflict_free;
}

inline quantity in_loops(quantity_kind of) { return {of, "in_loops"}; }

/// An instruction in a loop weighs as much as this many outside it.
constexpr double loop_weight = 8;

/// In the order of a baseline's line. The first is the headline.
constexpr auto kernel_quantities = [] {
  constexpr auto first = static_cast<std::size_t>(quantity_kind::registers);
  std::array<quantity_kind, static_cast<std::size_t>(quantity_kind::system_calls) - first + 1> all{};
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = static_cast<quantity_kind>(first + i);
  return all;
}();

/// Keys of software::versions. The symbol is a hash of the kernel's name with its template arguments, and one of its
/// parameters. A kernel that has none was read by cugate 1.1, which knew fewer classes.
constexpr const char* machine_code_key = "code";
constexpr const char* symbol_key = "symbol";
constexpr const char* origin_key = "origin";  // the file that it was compiled from or found in

inline std::string kernel_detail(const description& kernel, const char* key) {
  return value_in(kernel.software.versions, key).value_or("");
}

/// What CTest and `record -R` call a target's kernel check.
inline std::string kernel_check_name(const std::string& target) { return target + kernel_test; }

inline description describe_kernel(const std::string& target, const std::string& label, const std::string& name) {
  description described;
  described.name = kernel_check_name(target) + '/' + name;
  described.id = {target, kernel_test, {}, label, ""};
  described.headline = kernel_quantities.front();
  return described;
}

/// Without its target.
inline std::string kernel_name(const description& kernel) {
  return kernel.name.substr(kernel.name.find('/', kernel.id.target.size()) + 1);
}

/// sm_90a, of the device "sm_90a nvcc 13.0.88".
inline std::string architecture_of(const std::string& device) { return device.substr(0, device.find(' ')); }

}  // namespace cugate::core

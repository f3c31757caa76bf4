// The parts of the model that more than one file format holds.
#pragma once

#include "core/model/baseline.hpp"
#include "io/formats/json.hpp"

namespace cugate::core {

/// Units are in the keys of a time, and in "quantity" for anything else.
struct value_keys {
  const char *value, *values, *samples, *reference, *now;
};
const value_keys& keys_for(const quantity& headline);

void write_hand_settings(json& object, const hand_settings& by_hand);
hand_settings hand_settings_in(const field& object);

json json_of(const tolerance& allowed);
/// The "tolerance" of `parent`.
tolerance tolerance_in(const field& parent);

json json_of(const axis_value& value);
std::map<std::string, axis_value> read_axes(const field& axes);

/// Adds the name, the identity's fields and the headline quantity to `object`.
void write_identity(json& object, const description& described);
/// Adds the remaining fields of a description.
void write_details(json& object, const description& described, bool for_baseline);
/// The reverse of each, and of both.
void read_identity(description& described, const field& object);
void read_details(description& described, const field& object);
description read_description(const field& object);

json json_of(const baseline_entry& entry);
baseline_entry read_baseline_entry(const field& object);

}  // namespace cugate::core

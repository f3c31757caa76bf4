// The parts of the model that more than one file format holds.
#pragma once

#include "formats/json.hpp"
#include "model/baseline.hpp"

namespace cugate::core {

json json_of(const tolerance& allowed);
/// The "tolerance" of `parent`.
tolerance tolerance_in(const field& parent);

json json_of(const axis_value& value);
std::map<std::string, axis_value> read_axes(const field& axes);

/// Adds the name and the identity's fields to `object`.
void write_identity(json& object, const description& described);
/// Adds the remaining fields of a description.
void write_details(json& object, const description& described);
description read_description(const field& object);

json json_of(const baseline_entry& entry);
baseline_entry read_baseline_entry(const field& object);

}  // namespace cugate::core

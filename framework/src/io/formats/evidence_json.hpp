// A launched kernel's arguments, classes of instruction and source lines. Each is a list of rows, so that the kernel
// takes one line of a baseline.
#pragma once

#include "core/model/profile.hpp"
#include "io/formats/json.hpp"

namespace cugate::core {

constexpr std::array evidence_keys = {"arguments", "attributes", "confirmed", "classes", "class_lines", "source"};

json json_of_classes(const kernel_profile& kernel);
void read_classes(const std::vector<field>& rows, kernel_profile& kernel);

void write_evidence(json& object, const kernel_profile& kernel, bool for_baseline);
void read_evidence(const field& object, kernel_profile& kernel);

}  // namespace cugate::core

// Pivot tables as text. Each function returns the text of a file.
#pragma once

#include <string>
#include <vector>

#include "presentation/pivot.hpp"

namespace cugate::core {

std::string tables_text(const std::vector<pivot_table>& tables);
std::string tables_markdown(const std::vector<pivot_table>& tables);
/// All tables under one header, with plain numbers, so that any CSV reader takes it.
std::string tables_csv(const std::vector<pivot_table>& tables);

}  // namespace cugate::core

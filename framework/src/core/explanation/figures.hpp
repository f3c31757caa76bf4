// Figures as a cause's sentence gives them.
#pragma once

#include <string>
#include <vector>

namespace cugate::core {

std::string amount_text(double amount);               // 17.9 M
std::string amounts_text(double before, double now);  // 1.51 M -> 17.9 M
std::string sizes_text(double before, double now);    // 128 MiB -> 256 MiB
std::string times_text(double before_us, double now_us);
std::string list_text(std::vector<std::string> items);  // a, b, c and 2 more

}  // namespace cugate::core

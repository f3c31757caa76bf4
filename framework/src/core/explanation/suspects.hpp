// The parts of an account that grew, each with its causes.
#pragma once

#include <string>
#include <vector>

#include "core/explanation/accounts.hpp"

namespace cugate::core {

/// One kernel, function or sort of copy, in all the ranges where it grew.
struct suspect {
  std::string title;
  double before_us = 0;
  double now_us = 0;
  std::vector<account_entry*> rows{};  // the one that grew most first
  std::vector<cause> causes{};
  double weight = 0;  // its growth, less what noise explains unless it has a cause

  double growth_us() const { return now_us - before_us; }
};

/// The heaviest first. They point into `account`.
std::vector<suspect> suspects_in(std::vector<account_entry>& account, const compared_calls& both);

}  // namespace cugate::core

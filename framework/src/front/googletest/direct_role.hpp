#pragma once

#include "front/roles/role.hpp"

namespace cugate::core {

/// Run by a person, an executable is a whole gate: it takes the first run of each test itself, and starts workers for
/// the others.
std::unique_ptr<role> direct_role(session& tests, const detail::target_info& built, const detail::program_info& program,
                                  std::vector<detail::test_info> all);

}  // namespace cugate::core

#pragma once

namespace cugate::core {

/// From now on, this process cannot exit with 0 unless `status` is 0. A test that calls exit(0), or a main() that drops
/// what run_all_tests returns, would otherwise look like a pass.
void owe_exit_status(int status);

}  // namespace cugate::core

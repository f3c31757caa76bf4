#include "gtest/exit_guard.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>

namespace cugate::core {
namespace {

pid_t debtor = 0;  // a death test's child owes nothing
int owed = 0;

void collect(int status, void* /*unused*/) {
  if (status != 0 || owed == 0 || getpid() != debtor) return;
  std::fputs("cugate: the process tried to exit with 0, although its tests have not all passed\n", stderr);
  std::fflush(nullptr);
  std::_Exit(owed);
}

}  // namespace

void owe_exit_status(int status) {
  if (debtor == 0) on_exit(collect, nullptr);
  debtor = getpid();
  owed = status;
}

}  // namespace cugate::core

#include "support/signals.hpp"

#include <atomic>
#include <csignal>
#include <initializer_list>

namespace cugate::core {
namespace {

std::atomic<int> holders = 0;
std::atomic<int> pending = 0;

void defer(int number) { pending = number; }

void replace_handlers(void (*from)(int), void (*to)(int)) {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction current {};
    sigaction(number, nullptr, &current);
    if (current.sa_handler == from) std::signal(number, to);
  }
}

}  // namespace

deferred_signals::deferred_signals() {
  if (holders++ == 0) replace_handlers(SIG_DFL, defer);
}

deferred_signals::~deferred_signals() {
  if (--holders > 0) return;
  replace_handlers(defer, SIG_DFL);
  if (pending != 0) std::raise(pending);
}

bool deferred_signals::is_pending() { return pending != 0; }

}  // namespace cugate::core

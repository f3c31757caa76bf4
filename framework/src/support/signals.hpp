#pragma once

namespace cugate::core {

/// While any of these lives, SIGINT, SIGTERM and SIGHUP wait, so that children can be ended and folders removed. The
/// last one to be destroyed lets the signal end the process. A signal that the program handles itself is left alone.
class deferred_signals {
 public:
  deferred_signals();
  deferred_signals(const deferred_signals&) = delete;
  deferred_signals& operator=(const deferred_signals&) = delete;
  ~deferred_signals();

  static bool is_pending();
};

}  // namespace cugate::core

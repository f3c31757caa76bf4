#pragma once

#include <chrono>
#include <cstdlib>
#include <future>
#include <iostream>
#include <string>

namespace cugate::core {

/// Ends the process unless it is destroyed in time. Nothing gentler can stop a kernel or a body that never returns.
class watchdog {
 public:
  watchdog(std::string what, std::chrono::seconds limit)
      : watching_(std::async(std::launch::async, [what = std::move(what), limit, ended = ended_.get_future()] {
          if (ended.wait_for(limit) == std::future_status::ready) return;
          std::cerr << "cugate: " << what << " did not end within " << limit.count()
                    << " s; CUGATE_TIMEOUT sets the limit\n";
          std::_Exit(1);
        })) {}
  watchdog(const watchdog&) = delete;
  watchdog& operator=(const watchdog&) = delete;
  ~watchdog() { const auto broken = std::move(ended_); }  // abandoning the promise wakes the thread

 private:
  std::promise<void> ended_;
  std::future<void> watching_;
};

}  // namespace cugate::core

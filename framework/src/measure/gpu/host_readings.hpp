#pragma once

#include <map>
#include <vector>

#include "core/model/quantity.hpp"
#include "measure/backend/backend.hpp"
#include "measure/gpu/gpu_body.hpp"

namespace cugate::core {

/// How fast and how busy the host was while a body was sampled. Readings are taken between its rounds, since both
/// change within milliseconds.
class host_readings {
 public:
  explicit host_readings(gpu_body& body) : body_(body) {}

  void read_load();
  /// The device must be idle.
  void read_references();
  /// A round that was kept, and how much of it the thread had no core for.
  void note_round(double length_us, double preempted_us);

  /// The quantities of a run. Call it after the last round, since it may evict the body's data from the CPU's caches.
  std::map<quantity, double> finish(double host_us);

 private:
  gpu_body& body_;
  std::map<quantity, std::vector<double>> readings_;
  std::size_t reference_turns_ = 0;
  double rounds_us_ = 0;
  double preempted_us_ = 0;
};

/// Gives a traced call, and each of its phases, the references of its transfers. It does nothing for one that has none.
void read_bus(observation& seen, device& gpu, host_machine& host);
/// For an untimed process, which alone can tell that a graph's kernel reaches into the host's memory.
void read_mapped_references(observation& seen, device& gpu);

/// Whether so much of a stretch of time was lost that it shows in a measurement.
inline bool was_preempted(double length_us, double preempted_us) { return preempted_us > 0.02 * length_us; }

}  // namespace cugate::core

#include "measure/gpu/probe.hpp"

#include <algorithm>
#include <cugate/error.hpp>

#include "core/statistics/summary.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

// Waiting for an idle device takes a microsecond or two.
constexpr double escaped_us = 12;
// A hiccup of the host can fake either finding once, but not each time.
constexpr int attempts = 3;
constexpr double quick_call_us = 20'000;

double time_of_wait(gpu_body& body) {
  const double start = body.host().now_us();
  body.gpu().wait();
  return body.host().now_us() - start;
}

// How long the device stays busy after the stream has finished.
double time_beyond(gpu_body& body) {
  body.gpu().wait_for(body.stream());
  const double waited = time_of_wait(body);
  return waited - time_of_wait(body);
}

// Returns the wait for the device that remained when the call returned.
double plain_call(gpu_body& body, body_traits& traits) {
  body.reset_alone();
  traits.host_us = body.call_as_sample();
  const double remaining_us = time_of_wait(body);
  const auto phases = body.watch().read(1).phases;
  traits.synchronises =
      std::any_of(phases.begin(), phases.end(), [](const auto& phase) { return phase.second.on_host; });
  return remaining_us;
}

// The first wait after some calls is slow with the device idle, as when the driver cleans up after pageable copies.
// That cost is still there once `stray_us` of work would have ended, and stray work is not.
double idle_wait_us(gpu_body& body, double stray_us) {
  std::vector<double> waits;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    body.reset_alone();
    body.call_as_sample();
    body.gpu().wait_for(body.stream());
    const double ended = body.host().now_us() + 1.5 * stray_us + 100;
    while (body.host().now_us() < ended) {
    }
    waits.push_back(time_beyond(body));
    body.watch().read(1);
  }
  return median(waits);
}

bool reset_escapes(gpu_body& body) {
  for (int attempt = 0; attempt < attempts; ++attempt) {
    body.queue_reset();
    if (time_beyond(body) < escaped_us) return false;
  }
  return true;
}

std::size_t bytes_taken_by_a_call(gpu_body& body) {
  const auto before = body.gpu().free_bytes();
  body_traits ignored;
  plain_call(body, ignored);
  return before - std::min(before, body.gpu().free_bytes());
}

// With the whole device held, a body that waits for a kernel on any stream at all outlasts the blocking kernel, and a
// kernel that it leaves on another stream cannot finish unnoticed while the body is still running.
struct held_call {
  bool gave_up = false;
  double beyond_us = 0;
};

held_call call_with_device_held(gpu_body& body, const body_traits& traits) {
  const auto patience = patience_for(traits.host_us);
  for (int attempt = 1;; ++attempt) {
    body.reset_alone();
    body.host().take_preempted_us();
    const auto hold =
        body.may_be_held() && !traits.synchronises ? body.gpu().hold(body.stream(), patience, true) : nullptr;
    body.call_as_sample();
    const held_call made{hold && !hold->release_and_wait(), time_beyond(body)};
    body.watch().read(1);
    if (!made.gave_up || attempt == attempts || !may_have_given_up_for(body.host().take_preempted_us(), patience))
      return made;
  }
}

}  // namespace

std::size_t bytes_kept_for_each_stream(gpu_body& body) {
  constexpr std::size_t notable_bytes = 4 << 20;
  if (body.spec().stream) return 0;
  body.next_stream();
  const auto on_new_stream = bytes_taken_by_a_call(body);
  // A leak takes as much again on a stream that it knows.
  if (on_new_stream < notable_bytes || bytes_taken_by_a_call(body) >= on_new_stream / 2) return 0;
  if (!body.gpu().traits().shares_host_memory) return on_new_stream;
  // Any process could have taken it, but would not take as much again just when the body meets its next stream.
  body.next_stream();
  const auto again = bytes_taken_by_a_call(body);
  return again > on_new_stream / 2 && again < 2 * on_new_stream ? on_new_stream : 0;
}

duration patience_for(double host_us) { return duration(std::min(1000 + 2 * host_us, 100'000.0)); }

body_traits probe(gpu_body& body, bool under_a_tool) {
  body_traits traits;
  traits.first_call_us = plain_call(body, traits);
  if (!body.is_timed_on_stream()) return traits;
  if (traits.first_call_us < quick_call_us && traits.host_us < 10 * quick_call_us) plain_call(body, traits);
  const auto& spec = body.spec();
  traits.reset_stands_alone = spec.reset && (spec.resets_on_host || reset_escapes(body));

  bool always_waited = body.may_be_held() && !traits.synchronises;
  bool always_escaped = !under_a_tool;  // there every wait is long
  // A hiccup can outlast a short patience once. A long one is dear, as for a step that overfills the launch queue.
  const int waits_to_see = patience_for(traits.host_us) < duration(20'000) ? 2 : 1;
  double least_beyond_us = 0;
  for (int attempt = 0; attempt < attempts && (always_escaped || (always_waited && attempt < waits_to_see));
       ++attempt) {
    const auto [gave_up, beyond_us] = call_with_device_held(body, traits);
    always_waited &= gave_up;
    always_escaped &= beyond_us >= escaped_us;
    least_beyond_us = attempt == 0 ? beyond_us : std::min(least_beyond_us, beyond_us);
  }
  if (always_escaped && least_beyond_us >= escaped_us + 3 * idle_wait_us(body, least_beyond_us)) {
    throw error(
        formatted("work escaped the timer: the device stayed busy for {} after the measurement stream had finished. "
                  "Launch on that stream, or make it wait for the other, as on.join(stream) or wait_stream() does",
                  duration_text(least_beyond_us)));
  }
  traits.synchronises |= always_waited;
  return traits;
}

}  // namespace cugate::core

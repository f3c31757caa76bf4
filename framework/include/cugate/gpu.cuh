// Measuring CUDA code. Each function takes a cugate::workload, or the body alone.
#pragma once

#include <utility>
#include <vector>

#include <cugate/launch.cuh>
#include <cugate/measurement.hpp>
#include <cugate/workload.hpp>

namespace cugate {
namespace detail {

backend& gpu_backend();

template <cache State, class... Works>
series_handle on_gpu(Works... works) {
  return measure_on(gpu_backend(), State, {checked_spec<State, true>(std::move(works))...});
}

}  // namespace detail

/// Times each call alone, after flushing the L2 cache.
template <class Work>
measurement cold(Work work) {
  return measurement(detail::on_gpu<detail::cache::cold>(std::move(work)));
}

/// Times batches of back-to-back calls.
template <class Work>
measurement hot(Work work) {
  return measurement(detail::on_gpu<detail::cache::hot>(std::move(work)));
}

/// Like hot, but only after calling it without pause until the clock has settled, as under a power limit. That takes
/// seconds.
template <class Work>
measurement sustained(Work work) {
  return measurement(detail::on_gpu<detail::cache::sustained>(std::move(work)));
}

/// Cold, and hot too unless the workload has a reset or a stopwatch.
template <class Work>
cold_and_hot measure(Work work) {
  const auto made = cugate::workload(std::move(work));
  return cold_and_hot(detail::measure_both_on(detail::gpu_backend(), made.spec(), decltype(made)::can_batch));
}

template <class First, class Second>
contest cold(First first, Second second) {
  return contest(detail::on_gpu<detail::cache::cold>(std::move(first), std::move(second)));
}

template <class First, class Second>
contest hot(First first, Second second) {
  return contest(detail::on_gpu<detail::cache::hot>(std::move(first), std::move(second)));
}

}  // namespace cugate

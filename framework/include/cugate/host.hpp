// Measuring CPU code. It needs no CUDA.
#pragma once

#include <utility>
#include <vector>

#include <cugate/measurement.hpp>
#include <cugate/workload.hpp>

namespace cugate {
namespace detail {

backend& host_backend();

template <cache State, class... Works>
series_handle on_host(Works... works) {
  return measure_on(host_backend(), State, {checked_spec<State, false>(std::move(works))...});
}

}  // namespace detail

namespace host {

/// Times each call alone, after evicting the CPU's caches.
template <class Work>
measurement cold(Work work) {
  return measurement(detail::on_host<detail::cache::cold>(std::move(work)));
}

/// Times batches of back-to-back calls.
template <class Work>
measurement hot(Work work) {
  return measurement(detail::on_host<detail::cache::hot>(std::move(work)));
}

/// Cold, and hot too unless the workload has a reset or a stopwatch.
template <class Work>
cold_and_hot measure(Work work) {
  const auto made = cugate::workload(std::move(work));
  const auto spec = detail::checked_spec<detail::cache::cold, false>(made);
  return cold_and_hot(detail::measure_both_on(detail::host_backend(), spec, decltype(made)::can_batch));
}

template <class First, class Second>
contest cold(First first, Second second) {
  return contest(detail::on_host<detail::cache::cold>(std::move(first), std::move(second)));
}

template <class First, class Second>
contest hot(First first, Second second) {
  return contest(detail::on_host<detail::cache::hot>(std::move(first), std::move(second)));
}

}  // namespace host

/// Makes the compiler compute `value`, and assume that any memory it can reach was read and changed.
template <class T>
inline void do_not_optimise(T&& value) {
  asm volatile("" : : "r"(std::addressof(value)) : "memory");
}

}  // namespace cugate

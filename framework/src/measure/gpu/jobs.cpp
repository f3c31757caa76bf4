#include "measure/gpu/jobs.hpp"

#include <cugate/error.hpp>
#include <deque>
#include <map>
#include <utility>

#include "core/statistics/summary.hpp"
#include "measure/gpu/gpu_source.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

// A millisecond of the shortest kernels, and still well inside the launch queue.
constexpr std::size_t largest_batch = 256;
// About what flushing the L2 takes.
constexpr double flush_us = 40;

void fit_to(const device& gpu, job& asked) {
  const bool cold = asked.described.setup.cache == cache_state::cold;
  asked.rules.largest_batch = cold ? 1 : largest_batch;
  asked.rules.overhead_us = cold ? flush_us : 0;
  asked.described.setup.without_blocking_kernel |= gpu.traits().is_confidential;
  for (auto& spec : asked.specs) {
    // Where times are not the purpose, a method that needs CUPTI would only compete for it.
    if (spec.method == method::cupti && asked.rules.one_call) spec.method = method::events;
  }
}

// Another method's own waits and marks would be counted as the body's.
detail::workload_spec timed_by_events(detail::workload_spec spec) {
  spec.timer = nullptr;
  spec.method = method::events;
  return spec;
}

samples one_call(gpu_body& body, bool for_profiler) {
  const auto call = [&body] {
    body.call_as_sample();
    body.gpu().wait();
  };
  body.prepare_alone();
  if (for_profiler) {
    body.gpu().profile(call);
  } else {
    call();
  }
  return body.watch().read(1);
}

void require_possible(const detail::workload_spec& spec, double time_us, const physical_peak& peak) {
  if (spec.takes_stopwatch || spec.timer) return;  // they may time a part of the declared work
  const work declared{spec.elements, spec.bytes_read, spec.bytes_written, spec.flops, std::nullopt};
  if (const auto why = why_impossible(declared, time_us, peak)) throw error(*why);
}

class named_range {
 public:
  named_range(recorder::annotator ranges, const char* name) : ranges_(ranges) { ranges_.push(name); }
  named_range(const named_range&) = delete;
  named_range& operator=(const named_range&) = delete;
  ~named_range() { ranges_.pop(); }

 private:
  recorder::annotator ranges_;
};

// The jobs of one call of cold, hot or measure. They share streams, so that a pool for each is filled only once.
class job_runner {
 public:
  job_runner(const std::vector<job>& jobs, const settings& given, device& gpu, host_machine& host)
      : jobs_(jobs), given_(given), gpu_(gpu) {
    for (const auto& asked : jobs) {
      auto& context = contexts_.emplace_back(timing_context{gpu, host, managed_access_, nullptr});
      if (asked.described.setup.cache == cache_state::cold)
        context.flush = gpu.make_flush(asked.specs.front().flush.value_or(flush::read));
      seen_.insert(seen_.end(), asked.specs.size(), {asked.described, {}});
    }
  }

  std::vector<observation> run() {
    // A diagnosis is to see the body's first call. Otherwise CUPTI comes last, so that it disturbs no timing.
    // Patches are to see a later one.
    const bool inspects_first = given_.is_diagnosing() && given_.purpose != purpose::patch;
    if (inspects_first) inspect();
    auto* next = seen_.data();
    for (std::size_t i = 0; i < jobs_.size(); ++i)
      time(jobs_[i], contexts_[i], std::exchange(next, next + jobs_[i].specs.size()));
    if (given_.times_are_the_purpose() || given_.purpose == purpose::patch) inspect();
    for (const auto& [seen, warnings] : first_call_warnings_) {
      // A pool that grows makes a first call slow too. A diagnosis tells that from more work.
      auto& described = seen->described;
      if (described.profile && value_in(described.profile->calls, "allocations") > 0.0) continue;
      warn(described.warnings, warnings);
    }
    return std::move(seen_);
  }

 private:
  // `seen` points to the job's observations.
  void time(const job& asked, const timing_context& context, observation* seen) {
    const named_range range(gpu_.ranges(), name_of(*asked.described.setup.cache));
    std::deque<gpu_body> bodies;
    for (const auto& spec : asked.specs) bodies.emplace_back(spec, context);
    if (given_.purpose == purpose::profile || given_.is_diagnosing()) {
      for (std::size_t i = 0; i < bodies.size(); ++i) seen[i].taken = one_call(bodies[i], !given_.is_diagnosing());
      return;
    }

    std::vector<body_traits> traits;
    std::deque<gpu_source> sources;
    std::vector<sample_source*> pointers;
    for (auto& body : bodies) {
      traits.push_back(probe(body, given_.tool_is_attached));
      if (stream_bytes_ == 0 && !given_.tool_is_attached) stream_bytes_ = bytes_kept_for_each_stream(body);
      pointers.push_back(&sources.emplace_back(body, traits.back()));
    }
    for (auto& body : bodies) {
      if (stream_bytes_ > 0) body.keep_first_stream();
    }
    auto time = real_time();
    time.now_us = [&context] { return context.host.now_us(); };
    auto taken = collect(pointers, asked.rules, time);
    for (std::size_t i = 0; i < bodies.size(); ++i) {
      const auto& spec = asked.specs[i];
      const double typical_us = median(taken[i].us);
      if (!spec.reset && !spec.takes_stopwatch && !spec.timer && spec.method != method::cupti) {
        check_first_call(first_call_warnings_[seen + i], traits[i].first_call_us, typical_us, first_launch_us);
      }
      if (stream_bytes_ > 0) {
        taken[i].warnings.push_back(
            {formatted(
                 "the body keeps {} for each stream, so it was timed on one in place of eight; give it yours with "
                 ".stream(...)",
                 size_text(static_cast<double>(stream_bytes_))),
             warning_code::memory_per_stream});
      }
      require_possible(spec, typical_us, gpu_.traits().peak);
      seen[i].described.runs_to_change().front().values.merge(sources[i].host().finish(median(taken[i].host_us)));
      seen[i].described.software.synchronises = sources[i].synchronises();
      waits_for_host_ |= sources[i].waits_for_host();
      seen[i].taken = std::move(taken[i]);
    }
  }

  void inspect() {
    auto* seen = seen_.data();
    for (std::size_t i = 0; i < jobs_.size(); ++i) {
      for (const auto& spec : jobs_[i].specs) {
        gpu_body body(timed_by_events(spec), contexts_[i]);
        const auto collecting = gpu_.make_collector(body, waits_for_host_ || takes_counts(given_.purpose));
        seen->of_phases = core::inspect(*collecting, spec, given_.purpose, seen->described);
        if (given_.times_are_the_purpose()) read_bus(*seen, gpu_, contexts_[i].host);
        if (given_.is_diagnosing()) read_mapped_references(*seen, gpu_);
        ++seen;
      }
    }
  }

  const std::vector<job>& jobs_;
  const settings& given_;
  device& gpu_;
  managed_access_guard managed_access_{gpu_};
  std::deque<timing_context> contexts_;  // for each job
  std::vector<observation> seen_;
  std::map<observation*, std::vector<warning>> first_call_warnings_;
  std::size_t stream_bytes_ = 0;
  bool waits_for_host_ = false;
};

}  // namespace

std::vector<observation> run_jobs(std::vector<job> jobs, const settings& given, device& gpu, host_machine& host) {
  for (auto& asked : jobs) fit_to(gpu, asked);
  return job_runner(jobs, given, gpu, host).run();
}

}  // namespace cugate::core

// A GPU and its host on a clock of their own, which only the script moves.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <set>

#include "measure/gpu/host_machine.hpp"
#include "measure/gpu/marking_method.hpp"

namespace cugate::core {

/// Work runs in the order of its launches. A launch takes the host `launch_us`.
class scripted_device final : public device, public host_machine {
 public:
  static constexpr double launch_us = 4;

  // What a body can do.
  void kernel(double us) {
    spend(launch_us);
    queue({us, nullptr});
    if (queued_.size() > queue_length) wait_for(nullptr);
  }
  void stray_kernel(double us) { stray_until_ = now_ + us; }
  void spend(double us) { now_ += us; }
  void lose_core(double us) {
    spend(us);
    preempted_us_ += us;
  }

  // The script.
  device_traits own_traits;
  std::size_t queue_length = 1024;
  std::size_t memory = std::size_t{1} << 30;
  double slowness = 1;  // of the references
  double others_load = 0;
  bool persisting_window = false;
  bool cupti_is_attached = false;
  bool loses_times = false;  // of the next round that is read
  call_trace traced;
  std::function<void()> on_kernel_start = [] {};  // of the harness's own
  std::function<void()> on_idle = [] {};

  // What it saw.
  stream_handle bodys_stream = nullptr;
  std::set<time_source> sources;
  int holds = 0;
  int references_read = 0;
  int demotions = 0;

  const device_traits& traits() const override { return own_traits; }
  stream_handle stream(std::size_t number) const override { return reinterpret_cast<stream_handle>(&streams_[number]); }
  std::size_t free_bytes() override { return memory; }

  void wait_for(stream_handle /*stream*/) override {
    if (patience_us_) end_hold(true, last_beat_ + *patience_us_);
    now_ = std::max(now_, idle_at_);
  }
  void wait() override {
    wait_for(nullptr);
    now_ = std::max(now_, stray_until_) + 1;
    on_idle();
  }
  void drain() noexcept override {
    if (patience_us_) end_hold(true, now_);
    wait();
  }

  std::unique_ptr<stream_hold> hold(stream_handle /*stream*/, duration patience, bool /*whole_device*/) override {
    ++holds;
    on_kernel_start();
    patience_us_ = patience.count();
    last_beat_ = now_;
    gave_up_ = false;
    return std::make_unique<scripted_hold>(*this);
  }

  std::unique_ptr<launcher> make_launcher() override { return std::make_unique<scripted_launcher>(*this); }
  std::unique_ptr<timing_method> make_method(time_source source, const stream_state& /*on*/) override {
    sources.insert(source);
    return std::make_unique<scripted_method>(*this, source == time_source::host_clock);
  }
  queued_work make_flush(flush /*kind*/) override {
    return [this](stream_handle /*stream*/) { kernel(40); };
  }
  queued_work capture(stream_handle /*stream*/, const std::function<void()>& calls) override {
    captured_us_ = 0;
    calls();
    return [this, us = *std::exchange(captured_us_, std::nullopt)](stream_handle /*stream*/) { kernel(us); };
  }
  void launch_empty(stream_handle /*stream*/) override { spend(launch_us * slowness); }
  std::map<route, double> time_transfers(crossing by, std::size_t most_bytes) override {
    ++references_read;
    return {{{by, true, most_bytes}, 100 * slowness}};
  }
  bool has_persisting_window(stream_handle /*stream*/) override { return persisting_window; }
  void demote_persisting() override { ++demotions; }
  void queue_clock_reading(stream_handle /*stream*/) override {}
  double clock_mhz() override { return 1000; }
  recorder::annotator ranges() const override {
    return {[](const char* /*name*/) {}, [] {}};
  }
  void profile(const std::function<void()>& work) override { work(); }
  std::unique_ptr<collector> make_collector(gpu_body& /*body*/, bool /*decides*/) override {
    return std::make_unique<scripted_collector>(*this);
  }
  bool detach_cupti() override { return std::exchange(cupti_is_attached, false); }

  double now_us() override { return now_ += 0.01; }
  double take_preempted_us() override { return std::exchange(preempted_us_, 0); }
  double load() override { return others_load; }
  std::map<std::string, double> time_cpu() override {
    ++references_read;
    return {{"arithmetic", 10 * slowness}};
  }
  double time_memory() override { return 200 * slowness; }

 private:
  struct step {
    double us;
    double* ends_at;
  };

  struct scripted_hold final : stream_hold {
    explicit scripted_hold(scripted_device& of) : gpu(of) {}
    ~scripted_hold() override { gpu.end_hold(false, gpu.now_); }
    void beat() override {
      if (gpu.patience_us_ && gpu.now_ > gpu.last_beat_ + *gpu.patience_us_) gpu.end_hold(true, gpu.now_);
      gpu.last_beat_ = gpu.now_;
    }
    bool release_and_wait() override {
      beat();
      gpu.end_hold(false, gpu.now_);
      gpu.wait_for(nullptr);
      return !gpu.gave_up_;
    }
    scripted_device& gpu;
  };

  struct scripted_launcher final : launcher {
    explicit scripted_launcher(scripted_device& of) : gpu(of) {}
    void run(const std::function<void(launch*)>& code, stream_handle stream, const char* /*what*/) override {
      gpu.bodys_stream = stream;
      code(nullptr);
    }
    std::size_t temporary_bytes() const override { return 0; }
    scripted_device& gpu;
  };

  struct scripted_method final : marking_method {
    scripted_method(scripted_device& of, bool waiting) : gpu(of), waits(waiting) {}
    void mark(std::size_t number) override {
      if (waits) gpu.wait();
      if (number == times.size()) times.emplace_back();
      gpu.queue({0, &times[number]});
    }
    void fetch(std::size_t marks) override {
      if (marks > 0 && std::exchange(gpu.loses_times, false)) times.front() = std::nan("");
    }
    double between(std::size_t from, std::size_t to) override { return times[to] - times[from]; }
    scripted_device& gpu;
    bool waits;
    std::deque<double> times;
  };

  struct scripted_collector final : collector {
    explicit scripted_collector(scripted_device& of) : gpu(of) {}
    call_trace trace(bool /*explains*/) override {
      gpu.cupti_is_attached = true;
      return gpu.traced;
    }
    void add_counts(core::profile& /*seen*/) override {}
    void add_lines(core::profile& /*seen*/) override {}
    std::map<std::string, double> hardware_counters(const core::profile& /*seen*/) override { return {}; }
    scripted_device& gpu;
  };

  void queue(step next) {
    if (captured_us_) {
      *captured_us_ += next.us;
    } else if (patience_us_) {
      queued_.push_back(next);
    } else {
      idle_at_ = std::max(idle_at_, now_) + next.us;
      if (next.ends_at != nullptr) *next.ends_at = idle_at_;
    }
  }

  void end_hold(bool gives_up, double at_us) {
    if (!std::exchange(patience_us_, std::nullopt)) return;
    gave_up_ = gives_up;
    now_ = std::max(now_, at_us);
    for (const auto& next : std::exchange(queued_, {})) queue(next);
  }

  mutable std::array<char, rotation> streams_{};
  double now_ = 0;
  double idle_at_ = 0;
  double stray_until_ = 0;
  double preempted_us_ = 0;
  std::optional<double> patience_us_;  // while the stream is held
  double last_beat_ = 0;
  bool gave_up_ = false;
  std::vector<step> queued_;
  std::optional<double> captured_us_;
};

}  // namespace cugate::core

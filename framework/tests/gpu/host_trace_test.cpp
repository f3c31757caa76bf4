// The host's side of a trace, which needs no GPU.
#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <nvtx3/nvtx3.hpp>
#include <random>
#include <thread>

#include "measure/cuda/profiling/host_stacks.hpp"
#include "measure/cuda/profiling/nvtx_injection.hpp"
#include "measure/cuda/profiling/stack_sampler.hpp"
#include "measure/cuda/runtime/nvtx.hpp"

namespace core = cugate::core;

namespace {

using names = std::vector<std::string>;

struct library {
  static constexpr const char* name = "library";
};

names closed_ranges() {
  names closed;
  for (const auto& range : core::range_log::take()) closed.push_back(range.name);
  return closed;
}

TEST(Nvtx, EveryKindOfRangeIsHeardButCugatesOwn) {
  nvtxRangePushA("opened before");
  const core::range_log log;
  core::push_range("cugate's");
  nvtxRangePushW(L"wide");
  const auto started = nvtxRangeStartA("started");
  {
    const nvtx3::scoped_range_in<library> own_stack(nvtx3::registered_string_in<library>("registered"));
    EXPECT_EQ(core::open_ranges(), "wide > started > registered");
    nvtxRangePop();
  }
  std::thread([started] { nvtxRangeEnd(started); }).join();
  core::pop_range();
  nvtxRangePop();
  nvtxRangePushA("a > b\n");
  nvtxRangePop();
  EXPECT_EQ(closed_ranges(), (names{"wide", "registered", "started", "a / b"}));
}

// Repeats `work` until a sample is in `callee`.
template <class Work>
core::code_place sampled_in(const std::string& callee, Work work) {
  const core::stack_sampler sampler;
  for (int tries = 0; tries < 1000; ++tries) {
    work();
    for (const auto& sample : core::stack_sampler::take()) {
      if (sample.place->callee == callee) return *sample.place;
    }
  }
  return {};
}

constexpr int sorting_line = __LINE__ + 3;
[[gnu::noinline]] void order_requests(std::vector<unsigned>& lengths) {
  std::generate(lengths.begin(), lengths.end(), std::minstd_rand());
  std::sort(lengths.begin(), lengths.end());
}

TEST(Sampler, NamesTheUsersFunctionItsLineAndWhatItCalls) {
  if (core::frames_at(__builtin_return_address(0)).empty()) GTEST_SKIP() << "cugate was built without libbacktrace";
  std::vector<unsigned> lengths(20'000);
  const auto place = sampled_in("std::sort", [&lengths] { order_requests(lengths); });
  EXPECT_EQ(place.function, "order_requests");
  EXPECT_EQ(place.line, sorting_line);
}

TEST(Sampler, LetsASleepRunToItsEnd) {
  const core::stack_sampler sampler;
  const double start_us = core::steady_us();
  EXPECT_EQ(usleep(20'000), 0);
  EXPECT_GE(core::steady_us() - start_us, 20'000);
}

TEST(Sampler, TakesALanguagesFramesInPlaceOfTheInterpreters) {
  core::set_language({[] {
                        return std::vector<core::frame>{{"forward", {"model.py", 12}}, {"step", {"src/train.py", 80}}};
                      },
                      [] {}});
  const auto place = sampled_in("", [] { usleep(1000); });
  core::set_language({});
  EXPECT_EQ(place.function + " from " + place.called_from, "forward from train.py:80");
}

}  // namespace

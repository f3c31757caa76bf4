// Whole steps, from a made-up trace to the account of a change and to a baseline.
#include <gtest/gtest.h>

#include <functional>

#include "core/explanation/benchmark_calls.hpp"
#include "core/explanation/call_costs.hpp"
#include "core/explanation/explain.hpp"
#include "core/explanation/ranges.hpp"
#include "core/explanation/traced_calls.hpp"
#include "core/explanation/work.hpp"
#include "io/formats/model_json.hpp"
#include "io/formats/trace_file.hpp"
#include "made_up.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

// Plays a body on one stream: each call of the driver takes the host 4 us, and work starts 1 us after it can.
class made_up_step {
 public:
  explicit made_up_step(int call_number)
      : number(call_number), host_us_(1e6 * (call_number + 1)), step_(100'000 * call_number) {
    call_.body.first.us = host_us_;
  }

  driver_call& driver(const char* name, double us = 4, const char* function = "step", int line = 1) {
    const auto place = std::make_shared<code_place>(code_place{function, "/src/model.cu", line});
    call_.driver_calls.push_back({driver_call::kind::other, host_us_, host_us_ + us, ++step_, 0, name, "", place});
    host_us_ += us;
    return call_.driver_calls.back();
  }
  activity& queue(activity::kind what, const std::string& name, double us) {
    const double start_us = std::max(host_us_, device_us_) + 1;
    device_us_ = start_us + us;
    auto& record = call_.records.emplace_back(activity{what, nanoseconds(start_us), nanoseconds(device_us_)});
    record.name = name;
    record.step = step_;
    record.grid = record.block = {128, 1, 1};
    return record;
  }
  activity& launch(const std::string& kernel, double us, int line = 1) {
    driver("cuLaunchKernel", 4, "step", line);
    return queue(activity::kind::kernel, kernel, us);
  }
  void wait(const char* function = "step", int line = 1, double after_us = 3) {
    auto& made = driver("cuStreamSynchronize", std::max(0.0, device_us_ - host_us_) + after_us, function, line);
    made.what = driver_call::kind::wait;
    made.counted_as = "synchronisations";
  }
  void compute(const code_place& place, double us) {
    for (int tens = 0; tens < static_cast<int>(us / 10); ++tens)
      call_.samples.push_back({host_us_ + 10 * tens + 5, 10, std::make_shared<code_place>(place)});
    host_us_ += us;
  }
  void range(const std::string& name, const std::function<void()>& inside, std::int64_t thread = 0) {
    const double start_us = host_us_ += 0.01;
    host_us_ += 0.01;
    inside();
    call_.ranges.push_back({name, start_us, host_us_ += 0.01, thread});
  }
  void fault_during(const activity& kernel, double us) {
    call_.page_faults.push_back(
        {activity::kind::page_faults, kernel.start_ns, kernel.start_ns + nanoseconds(us), 2 << 20});
  }
  traced_call finish() {
    call_.body.second.us = host_us_;
    call_.finished_us = std::max(host_us_, device_us_);
    return std::move(call_);
  }

  const int number;

 private:
  static std::uint64_t nanoseconds(double us) { return static_cast<std::uint64_t>(std::llround(us * 1e3)); }

  traced_call call_;
  double host_us_;
  double device_us_ = 0;
  std::int64_t step_;
};

using step_body = std::function<void(made_up_step&)>;

struct traced_step {
  profile seen;
  double call_us;
  double host_us;
  std::map<quantity, double> parts;
};

traced_step trace_of(const step_body& body) {
  std::vector<traced_call> calls;
  for (int number = 0; number < 2; ++number) {
    made_up_step step(number);
    body(step);
    calls.push_back(step.finish());
  }
  prepare_calls(calls);
  const auto& last = calls.back();
  traced_step traced{profile_of(calls, [](const auto& launches) { return kernel_of(*launches.front()); }),
                     last.finished_us - last.body.first.us,
                     last.body.second.us - last.body.first.us,
                     {}};
  for (auto& kernel : traced.seen.kernels) kernel.code = fingerprint(kernel.name);
  traced.seen.costs = costs_of(calls, calls, traced.seen);
  traced.seen.callers = callers_of(last, traced.seen);
  traced.seen.spans = spans_of(last, calls, traced.seen);
  for (const auto& [name, us] : kernel_times(calls))
    traced.parts[{quantity_kind::kernel_time, std::string(name)}] = us.back();
  for (const auto& [name, us] : range_times(calls)) traced.parts[{quantity_kind::range_time, name}] = us.back();
  return traced;
}

result measured_step(const step_body& body, const assertion& asked = {}) {
  const auto traced = trace_of(body);
  auto measured = result_of(ten_around(traced.call_us));
  measured.profile = traced.seen;
  measured.assertion = asked;
  for (auto& taken : measured.runs_to_change()) {
    for (const auto& [of, us] : traced.parts)
      taken.values[of] = round_to_digits(us * taken.samples[0] / traced.call_us, 6);
  }
  return measured;
}

baseline_entry through_a_file(const baseline_entry& entry) {
  const auto stored = parse_json(readable_json(json_of(entry)), "baseline");
  return read_baseline_entry(field(stored, "baseline"));
}

// `body` is told whether to make the mistake.
explanation explained(const std::function<void(made_up_step&, bool)>& body, bool on_host = false) {
  const auto without = [&body](made_up_step& step) { body(step, false); };
  const auto before = trace_of(without);
  const auto now = trace_of([&body](made_up_step& step) { body(step, true); });
  timing_change change{quantity_change{before.call_us, now.call_us, !on_host},
                       quantity_change{before.host_us, now.host_us, on_host},
                       {},
                       {}};
  change.waited_for_host = change.waits_for_host = true;
  auto found = explain(*through_a_file(entry_from(measured_step(without))).profile, now.seen, change);
  quantity_change sum;
  for (const auto& row : found.account) sum = {sum.before + row.before_us, sum.now + row.now_us};
  const auto total = on_host ? *change.host_us : *change.call_us;
  EXPECT_NEAR(sum.before, total.before, 0.001);
  EXPECT_NEAR(sum.now, total.now, 0.001);
  return found;
}

std::string place_of(const explanation& found) { return found.where.at(0).substr(0, found.where[0].rfind(": ")); }

using texts = std::vector<std::string>;

texts titles_of(const step_body& body) {
  texts titles;
  for (const auto& kernel : trace_of(body).seen.kernels) titles.push_back(kernel.title());
  return titles;
}

void layers(made_up_step& step, int count, const std::function<double(int)>& mlp_us) {
  for (int layer = 0; layer < count; ++layer) {
    step.range(formatted("layer {}", layer), [&] {
      step.range("attention", [&] { step.launch("gemm", 100); });
      step.range("mlp", [&] { step.launch("gemm", mlp_us(layer)); });
    });
  }
}

TEST(Ranges, KeepNumbersUnlessTheyCountCallsOrAreTooMany) {
  const auto in_layers = [](int count) {
    return titles_of([count](made_up_step& step) {
      step.range(formatted("step {}", step.number), [&] { layers(step, count, [](int) { return 50; }); });
    });
  };
  EXPECT_EQ(in_layers(1), (texts{"step # > layer 0 > attention > gemm", "step # > layer 0 > mlp > gemm"}));
  EXPECT_EQ(in_layers(96), (texts{"step # > layer # > attention > gemm", "step # > layer # > mlp > gemm"}));
}

TEST(Ranges, KeepNumbersThatArePartOfAName) {
  const auto found = explained([](made_up_step& step, bool mistake) {
    step.range("gpt2", [&] { layers(step, 96, [mistake](int) { return mistake ? 90 : 50; }); });
  });
  EXPECT_EQ(place_of(found), "gpt2 > layer # > mlp > gemm");
}

TEST(Ranges, OfTheBodyComeBeforeThoseOfAnotherThreadAndOfACapture) {
  const auto titles = titles_of([](made_up_step& step) {
    step.range("backward", [&] {
      step.range(
          "worker",
          [&] {
            step.launch("own", 5);
            step.driver("cuLaunchKernel").thread = 2;
            step.queue(activity::kind::kernel, "other", 5);
          },
          2);
      step.driver("cuGraphLaunch");
      auto& node = step.queue(activity::kind::kernel, "node", 5);
      node.graph_node = 1;
      node.range = "mlp";
    });
  });
  EXPECT_EQ(titles, (texts{"backward > own", "backward > worker > other", "backward > mlp > node"}));
}

TEST(Ranges, ThatComeOrGoAreNoChangeOfTheWork) {
  const auto plain = trace_of([](made_up_step& step) {
    for (int i = 0; i < 3; ++i) step.launch("gemm", 10);
  });
  const auto annotated = trace_of([](made_up_step& step) {
    step.launch("gemm", 10);
    for (const char* name : {"a", "b"}) step.range(name, [&] { step.launch("gemm", 10); });
  });
  EXPECT_EQ(compare_work(plain.seen, annotated.seen), work_change::same);
  EXPECT_EQ(compare_work(annotated.seen, plain.seen), work_change::same);
}

TEST(Account, NamesTheRangeOfAKernelThatServesSeveral) {
  const auto slowing = [](int first, int last) {
    return explained([=](made_up_step& step, bool mistake) {
      layers(step, 12, [=](int layer) { return mistake && layer >= first && layer <= last ? 150 : 50; });
    });
  };
  EXPECT_EQ(slowing(0, 11).where, texts{"layer # > mlp > gemm: 600.0 us -> 1.800 ms, all of the change"});
  const auto found = slowing(7, 7);
  EXPECT_EQ(place_of(found), "layer 7 > mlp > gemm");
  EXPECT_EQ(std::count_if(found.account.begin(), found.account.end(), [](const auto& row) { return row.guilty; }), 1);
}

TEST(Account, NamesTheRangeThatHoldsAChangeOfManyKernels) {
  const auto found = explained([](made_up_step& step, bool mistake) {
    step.launch("forward", 500);
    step.range("optimiser", [&] {
      for (int i = 0; i < 20; ++i) step.launch(formatted("update{}", i), mistake ? 20 : 10);
    });
  });
  EXPECT_EQ(place_of(found), "optimiser");
}

TEST(Account, NamesTheHostsFunctionAndLineWhereTheDeviceWaitsForIt) {
  const auto found = explained([](made_up_step& step, bool mistake) {
    step.compute({"tokenise", "/src/input.cpp", 7}, 300);
    step.compute({"prepare", "/src/input.cpp", 41, "std::sort"}, mistake ? 500 : 100);
    step.launch("gemm", 2000);
    step.compute({"log", "/src/log.cpp", 3}, mistake ? 1500 : 100);  // hidden behind the kernel
    step.wait();
  });
  EXPECT_EQ(found.where,
            texts{"host code in prepare, while the device is idle: 100.0 us -> 500.0 us, all of the change"});
  ASSERT_EQ(found.causes.size(), 1U);
  EXPECT_EQ(found.causes[0].text,
            "slower host code: std::sort, called from prepare, takes 500.0 us of each call, where it took 100.0 us");
  EXPECT_EQ(found.causes[0].line, 41);
}

TEST(Account, BlamesAnAddedWaitAndNotTheHostCodeThatItLaysBare) {
  const auto found = explained([](made_up_step& step, bool mistake) {
    step.launch("gemm", 1000);
    if (mistake) step.wait("check", 12);
    step.compute({"load_next", "/src/input.cpp", 7}, 800);
    step.launch("gemm", 1000);
    step.wait("step", 30);
  });
  EXPECT_EQ(found.causes.at(0).text, "added synchronisations: 1 -> 2 in each call, called from check at model.cu:12");
  EXPECT_EQ(found.causes[0].line, 12);
}

TEST(Account, DoesNotBlameHostCodeThatSlowsWithTheDriver) {
  const auto body = [](double code_us) {
    return trace_of([code_us](made_up_step& step) {
      step.compute({"matmul", "/src/model.cu", 5, "cublasLtMatmul"}, code_us);
      step.launch("gemm", 100);
    });
  };
  timing_change change{quantity_change{1100, 1700, true}, {}, {}, {}};
  change.waited_for_host = change.waits_for_host = true;
  change.driver_us = {5000, 5000};
  EXPECT_EQ(explain(body(1000).seen, body(1600).seen, change).causes.at(0).kind, "host_code");
  change.driver_us = {5000, 8000};
  EXPECT_EQ(explain(body(1000).seen, body(1600).seen, change).causes.at(0).kind, "not_found");
}

TEST(Account, NamesAnAddedCallOfTheDriverAndItsCaller) {
  const auto found = explained(
      [](made_up_step& step, bool mistake) {
        if (mistake) step.driver("cuGraphInstantiateWithFlags", 120, "replay", 55);
        step.launch("gemm", 1000);
      },
      true);
  EXPECT_EQ(place_of(found), "cuGraphInstantiateWithFlags");
  EXPECT_EQ(found.causes.at(0).kind, "added_calls");
  EXPECT_EQ(found.causes[0].line, 55);
}

TEST(Account, SaysWhenAGraphIsNoLongerUsed) {
  const auto found = explained([](made_up_step& step, bool mistake) {
    if (!mistake) step.driver("cuGraphLaunch");
    for (int node = 1; node <= 40; ++node) {
      if (mistake) step.launch("tiny", 1);
      if (!mistake) step.queue(activity::kind::kernel, "tiny", 1).graph_node = node;
    }
  });
  EXPECT_EQ(found.causes.at(0).kind, "lost_graph");
}

TEST(Account, NamesCallsThatTakeLongerThanAnotherHostExplains) {
  const auto slower_by = [](double factor) {
    return explained([factor](made_up_step& step, bool mistake) {
      step.driver("cuMemAllocAsync", mistake ? 20 * factor : 20);
      step.launch("gemm", 100);
      step.wait("step", 1, mistake ? 5 * factor : 5);
    });
  };
  const auto found = slower_by(20);
  ASSERT_EQ(found.causes.size(), 2U);
  EXPECT_TRUE(starts_with(found.causes[0].text, "the same calls of cuMemAllocAsync take longer: 20.00 us -> 400.0 us"));
  EXPECT_TRUE(contains(found.causes[1].text, "cuStreamSynchronize take longer after the device has finished"));
  EXPECT_EQ(slower_by(1.7).causes.at(0).kind, "not_found");
}

TEST(Account, NamesWhereAKernelOrACopyWasAdded) {
  const auto with_kernel = explained([](made_up_step& step, bool mistake) {
    step.launch("gemm", 100);
    if (mistake) step.range("loss", [&] { step.launch("cast", 30, 77); });
  });
  EXPECT_EQ(place_of(with_kernel), "loss > cast");
  EXPECT_EQ(with_kernel.causes.at(0).line, 77);
  const auto with_copy = explained([](made_up_step& step, bool mistake) {
    step.launch("gemm", 100);
    for (const char* function : {"upload", "clone"}) {
      step.driver("cuMemcpyAsync", 4, function, *function);
      step.queue(activity::kind::copy, "copies", 30).bytes = 1 << 20;
      if (!mistake) break;
    }
  });
  EXPECT_EQ(with_copy.causes.at(0).text,
            "more copying: copies went 1 -> 2, and their size 1 MiB -> 2 MiB, called from clone at model.cu:99");
}

TEST(Account, TakesPageFaultsOutOfTheKernelThatWaitsForThem) {
  const auto found = explained([](made_up_step& step, bool mistake) {
    const auto kernel = step.launch("scale", mistake ? 900 : 100);
    if (mistake) step.fault_during(kernel, 790);
  });
  EXPECT_EQ(found.where, texts{"page faults: none -> 790.0 us, all of the change"});
}

TEST(Account, DoesNotCountWhatTracingAddsToLaunches) {
  const auto body = [](double code_us) {
    return trace_of([code_us](made_up_step& step) {
      step.compute({"plan", "/src/model.cu", 5}, code_us);
      for (int i = 0; i < 1000; ++i) step.launch("tiny", 1);
    });
  };
  timing_change change{quantity_change{2100, 2600, true}, {}, {}, {}};
  change.waited_for_host = change.waits_for_host = true;
  EXPECT_EQ(explain(body(100).seen, body(600).seen, change).where,
            texts{"host code in plan, while the device is idle: 100.0 us -> 600.0 us, all of the change"});
}

step_body long_step(double first_kernel_us, double factor = 1) {
  return [=](made_up_step& step) {
    for (int layer = 0, at = 0; layer < 50; ++layer) {
      step.range(formatted("layer {}", layer), [&] {
        for (int i = 0; i < 200; ++i, at = (at + 1) % 300)
          step.launch(formatted("vectorized_elementwise_kernel<stage_{}>", at),
                      at == 0 ? first_kernel_us : factor * (5 + at / 7.0));
      });
    }
  };
}

TEST(LongStep, HasASmallBaselineThatHidesNoKernelAndChangesLittle) {
  auto suite = suite_from(measured_step(long_step(4)));
  auto& entry = suite.entries.begin()->second;
  const auto stored = readable_json(json_of(entry));
  EXPECT_LT(stored.size(), 45'000U);
  EXPECT_EQ(readable_json(json_of(entry = through_a_file(entry))), stored);

  assertion each;
  each.each_kernel = true;
  const auto decided = judge_against(measured_step(long_step(6), each), suite, {}).verdict;
  EXPECT_TRUE(decided.fails) << decided.reason;
  EXPECT_TRUE(
      starts_with(decided.where.at(0), "layer # > vectorized_elementwise_kernel<stage_0>: 136.0 us -> 204.0 us"));

  update_request request;
  ASSERT_EQ(apply_result(suite, measured_step(long_step(6, 1.005), each), request).kind, update_kind::replaced);
  const auto lines = split(readable_json(json_of(entry)), '\n');
  EXPECT_LT(std::count_if(lines.begin(), lines.end(), [&](const auto& line) { return !contains(stored, line); }), 15);
}

TEST(EachRange, FailsForARangeWhileTheCallIsWithinItsTolerance) {
  const auto body = [](double decode_us) {
    return [decode_us](made_up_step& step) {
      step.range("prefill", [&] { step.launch("gemm", 5000); });
      step.range("decode", [&] { step.launch("gemm", decode_us); });
    };
  };
  assertion each;
  each.each_range = true;
  for (const auto& recorded_with : {each, assertion{}}) {
    const auto suite = suite_from(measured_step(body(100), recorded_with));
    EXPECT_FALSE(judge(measured_step(body(125)), suite, {}).fails);
    EXPECT_FALSE(judge(measured_step(body(100), each), suite, {}).fails);
    const auto decided = judge_against(measured_step(body(125), each), suite, {}).verdict;
    EXPECT_TRUE(decided.fails);
    EXPECT_EQ(decided.where, texts{"decode > gemm: 100.0 us -> 125.0 us, all of the change"});
  }
}

TEST(EachRange, WithNoRangeToGateIsNoStrictPass) {
  assertion each;
  each.each_range = true;
  const auto named = [](const char* name) {
    return [name](made_up_step& step) { step.range(name, [&] { step.launch("gemm", 100); }); };
  };
  const auto suite = suite_from(measured_step(named("mlp"), each));
  const auto renamed = measured_step(named("ffn"), each);
  EXPECT_TRUE(contains(judge(renamed, suite, {}).warnings.at(0), "cannot gate mlp"));
  EXPECT_EQ(judge(renamed, suite, strictly()).kind, outcome::error);
}

TEST(Collector, GivesABenchmarksLoopTheSameAccount) {
  std::string file;
  trace_writer writer;
  made_up_step program(0);
  program.range("main \"loop\"", [&] {
    for (int turn = 0; turn < 40; ++turn) {
      program.range("input", [&] { program.compute({"tokenise", "/my src/input.cpp", 7}, 200); });
      program.range("model", [&] { program.launch("gemm", 100); });
      program.wait();
    }
  });
  const auto whole = program.finish();
  for (const auto& record : whole.records) file += activity_line(record);
  const auto trace = parse_trace(file + writer.lines_of(whole));
  ASSERT_EQ(trace.fault, "");
  const auto seen = benchmark_profile(repeated_calls(trace), trace).value();
  EXPECT_EQ(seen.kernels.at(0).title(), "model > gemm");
  EXPECT_EQ(seen.spans.at(1).name, "input");
  const auto& code = seen.costs->back();
  EXPECT_EQ(path_of(code.range, code.name) + " in " + code.file, "input > tokenise in /my src/input.cpp");
  EXPECT_NEAR(code.idle_us, 200, 0.1);

  auto before = result_of(ten_around(310));
  auto now = result_of(ten_around(710));
  before.profile = now.profile = seen;
  now.profile->costs->back().time_us = now.profile->costs->back().idle_us = 600;
  EXPECT_EQ(judge_against(now, suite_from(before), {}).verdict.causes.at(0).line, 7);
}

TEST(Spans, NestAndStartWithTheCall) {
  const auto traced =
      trace_of([](made_up_step& step) { step.range("a", [&] { step.range("b", [&] { step.launch("gemm", 10); }); }); });
  texts spans;
  for (const auto& one : traced.seen.spans)
    spans.push_back(formatted("{} {:.0f}-{:.0f}", path_of(one.range, one.name), one.start_us, one.end_us));
  EXPECT_EQ(spans, (texts{"a 0-4", "a > b 0-4", "a > b > cuLaunchKernel 0-4", "a > b > gemm 5-15"}));
}

}  // namespace
}  // namespace cugate::core

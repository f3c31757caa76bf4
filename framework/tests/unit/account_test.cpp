// The account of a step's change, from a made-up trace.
#include "core/explanation/benchmark_calls.hpp"
#include "core/explanation/explain.hpp"
#include "io/formats/trace_file.hpp"
#include "made_up_step.hpp"

namespace cugate::core {
namespace {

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

TEST(Account, NamesAddedPythonAndNotTheHotterLineThatCallsTheFramework) {
  const auto found = explained([](made_up_step& step, bool mistake) {
    step.file = "model.py";
    if (mistake) step.compute({"step", step.file, 7}, 200);
    step.compute({"step", step.file, 8}, 300);
    step.launch("gemm", 10, 8);
  });
  EXPECT_EQ(found.causes.at(0).line, 7) << found.causes.at(0).text;
}

TEST(Account, NamesAddedPythonOnAHostWhereTheFrameworkIsFasterOrSlower) {
  const auto traced = [](double own_us, double framework_us, double driver_us = 150) {
    return trace_of([=](made_up_step& step) {
             step.file = "model.py";
             step.compute({"step", step.file, 7}, own_us);
             step.compute({"step", step.file, 8}, framework_us);
             step.launch("gemm", 10, 8);
             step.driver("cuCtxGetDevice", driver_us, "step", 8);
           })
        .seen;
  };
  timing_change change{quantity_change{14, 14}, quantity_change{315, 435, true}, {}, {}};
  change.bound_by_launches = true;
  EXPECT_EQ(explain(traced(0, 380), traced(90, 340), change).causes.at(0).line, 7);
  change.host_us->now = 600;
  EXPECT_EQ(explain(traced(0, 380), traced(200, 750, 240), change).causes.at(0).line, 7);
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

// As after an .item() in PyTorch, which also changes the kernels that follow.
TEST(Account, BlamesAnAddedWaitAndNotAKernelThatTookOverAnothersWorkOrASlowerHost) {
  const auto found = explained([](made_up_step& step, bool mistake) {
    const double host = mistake ? 1.9 : 1;
    for (int tensor = 0; tensor < 4; ++tensor) {
      step.launch("norm", 300);
      step.compute({"clip", "/src/model.cu", 11}, 100 * host);
      if (mistake) step.wait("clip", 12);
      step.compute({"clip", "/src/model.cu", 12}, 100 * host);
      for (int query = 0; query < 10; ++query) step.driver("cuCtxGetDevice", 3 * host);
      if (!mistake) step.launch("elementwise<clamp>", 2).grid = {1, 1, 1};
      step.launch(mistake ? "elementwise<scale>" : "broadcast", mistake ? 200 : 210).registers = mistake ? 32 : 16;
      if (!mistake) step.launch("cast", 2);
    }
    step.wait("step", 30);
  });
  for (const auto& place : found.where) EXPECT_EQ(place.find("elementwise"), std::string::npos) << place;
  ASSERT_EQ(found.causes.size(), 1U);
  EXPECT_EQ(found.causes[0].kind, "synchronisations");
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

}  // namespace
}  // namespace cugate::core

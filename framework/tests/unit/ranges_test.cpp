// NVTX ranges: their names, how they nest, and gating one by itself.
#include "core/explanation/work.hpp"
#include "made_up_step.hpp"

namespace cugate::core {
namespace {

texts titles_of(const step_body& body) {
  texts titles;
  for (const auto& kernel : trace_of(body).seen.kernels) titles.push_back(kernel.title());
  return titles;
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

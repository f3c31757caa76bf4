// The baseline of a step with more kernels than it can keep whole.
#include "core/explanation/arguments.hpp"
#include "made_up_step.hpp"

namespace cugate::core {
namespace {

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

TEST(LongStep, ExplainsAKernelThatItKeepsInBrief) {
  const auto measured = [](bool in_double) {
    auto step = measured_step([in_double](made_up_step& made) {
      for (int at = 0; at < 60; ++at) made.launch(formatted("stage_{}", at), at == 20 && in_double ? 400 : 100 + at);
    });
    for (auto* kernel : notable_kernels(*step.profile)) {
      kernel->classes = {{quantity_kind::code_size, 1024}, {quantity_kind::fp32, 40}};
      if (kernel->name != "stage_20" || !in_double) continue;
      kernel->code = "other";
      kernel->classes[quantity_kind::fp64] = kernel->classes[in_loops(quantity_kind::fp64)] = 40;
    }
    return step;
  };
  auto suite = suite_from(measured(false));
  auto& entry = suite.entries.begin()->second;
  entry = through_a_file(entry);
  const auto& kernels = entry.profile->kernels;
  ASSERT_TRUE(
      std::any_of(kernels.begin(), kernels.end(), [](auto& it) { return it.name == "stage_20" && it.is_brief; }));
  EXPECT_EQ(judge_against(measured(true), suite, {}).verdict.causes.at(0).kind, "double_precision");
}

}  // namespace
}  // namespace cugate::core

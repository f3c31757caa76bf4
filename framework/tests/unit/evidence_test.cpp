// Judging by more than the time of a call, and going on without a collector. The values are made up.
#include <gtest/gtest.h>

#include "core/statistics/throughput.hpp"
#include "made_up.hpp"
#include "measure/backend/inspection.hpp"
#include "present/summary.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

struct body {
  double call_us = 100;
  std::map<std::string, double> kernels = {{"first", 70}, {"second", 27}};
  double instructions = 1e6;  // none are counted if zero
  bool synchronises = false;
  std::map<quantity, double> others = {{quantity_kind::peak_memory, 1 << 20}, {quantity_kind::kept_memory, 0}};

  body& slower_by(double factor) {
    call_us *= factor;
    for (auto& kernel : kernels) kernel.second *= factor;
    return *this;
  }

  result on(const char* card, std::size_t runs = 6) const {
    auto made = result_of({});
    made.setup.method = timing::events;
    made.software.synchronises = synchronises;
    made.profile = {{}, {{"launches", static_cast<double>(kernels.size())}}, timeline{}};
    for (const auto& [name, us] : kernels) {
      auto& kernel = made.profile->kernels.emplace_back(kernel_profile{name, 1, us, {8, 1, 1}, {32, 1, 1}, 16, 0, 0});
      kernel.code = name;
      if (instructions > 0)
        kernel.counts = {{count::instructions, instructions}, {count::thread_instructions, 32 * instructions}};
    }
    for (std::size_t i = 0; i < runs; ++i) {
      const double noise = ten_around(1)[i * 7 % 10];
      auto& taken = made.runs_to_change().emplace_back(run_of({call_us * noise}, card));
      taken.values.insert(others.begin(), others.end());
      for (const auto& [name, us] : kernels) {
        taken.values[{quantity_kind::kernel_time, name}] = us * noise;
        taken.values[quantity_kind::device_time] += us * noise;
      }
    }
    return made;
  }
};

class Evidence : public testing::Test {
 protected:
  judged judged_on_new_card(const assertion& asked = {}) const {
    auto measured = now.on("b");
    measured.assertion = asked;
    return judge_against(measured, suite_from(before.on("a", 10)), strictly());
  }
  outcome kind() const { return judged_on_new_card().verdict.kind; }

  body before;
  body now;
};

TEST_F(Evidence, TheSameWorkALittleSlowerOnAnUnseenCardIsLeftOpen) {
  now.slower_by(1.05);
  assertion each;
  each.each_kernel = true;
  for (const auto& asked : {assertion{}, each}) {
    const auto decided = judged_on_new_card(asked).verdict;
    EXPECT_EQ(decided.kind, outcome::inconclusive);
    EXPECT_FALSE(decided.fails);
  }
  now.instructions *= 1.05;
  EXPECT_EQ(kind(), outcome::regressed);
  now = body(before).slower_by(1.07);
  EXPECT_EQ(kind(), outcome::regressed);
}

TEST_F(Evidence, CountsSettleATimeThatCouldBeTheCards) {
  now.slower_by(1.025);
  EXPECT_TRUE(kind() == outcome::pass && contains(judged_on_new_card().verdict.reason, "the card's"));
  now.instructions *= 1.025;
  EXPECT_EQ(kind(), outcome::regressed);
  EXPECT_EQ(judged_on_new_card().verdict.causes.at(0).kind, "more_work");
  now.instructions = 0;
  EXPECT_EQ(kind(), outcome::inconclusive);
}

TEST_F(Evidence, CountsAloneFailNothingAndAcquitNoLargeStep) {
  now.instructions *= 2;
  EXPECT_EQ(kind(), outcome::pass);
  now = body(before).slower_by(1.1);
  EXPECT_EQ(kind(), outcome::regressed);
  EXPECT_EQ(judged_on_new_card().verdict.causes.at(0).kind, "same_work");
}

TEST_F(Evidence, AFasterCardIsNoImprovement) {
  now.slower_by(0.95);
  EXPECT_EQ(kind(), outcome::pass);
  now.instructions *= 0.95;
  EXPECT_EQ(kind(), outcome::improved);
}

TEST_F(Evidence, ABodyThatSynchronisesIsJudgedByItsDeviceTime) {
  before.synchronises = now.synchronises = true;
  before.call_us = 130;
  now.call_us = 105;
  EXPECT_EQ(kind(), outcome::pass);
  now.call_us = 160;
  EXPECT_EQ(kind(), outcome::inconclusive) << "hosts differ";
  now.call_us = 300;
  EXPECT_EQ(kind(), outcome::regressed);
  now = body(before).slower_by(1.07);
  const auto decided = judged_on_new_card().verdict;
  EXPECT_TRUE(decided.kind == outcome::regressed && decided.deciding().of == quantity_kind::device_time);
}

TEST_F(Evidence, DeviceTimeGatesWhereTheBodyWaitsForWorkThatTheTimerMisses) {
  now.kernels["second"] += 1e3;
  EXPECT_EQ(kind(), outcome::pass);
  auto measured = now.on("b");
  measured.profile->calls["synchronisations"] = 1;
  EXPECT_EQ(judge(measured, suite_from(before.on("a", 10)), strictly()).kind, outcome::regressed);
}

TEST_F(Evidence, ASlowerKernelWarnsAndFailsOnRequestUnlessItsWorkOnlyMoved) {
  assertion each;
  each.each_kernel = true;
  before.kernels = now.kernels = {{"large", 92}, {"small", 5}};
  now.kernels["small"] = 6.5;
  const auto warned = judged_on_new_card().verdict;
  EXPECT_TRUE(!warned.fails && contains(warned.warnings.at(0), "the kernel small is slower"));
  EXPECT_TRUE(judged_on_new_card(each).verdict.fails);

  now.kernels = {{"large", 72}, {"small", 25}};
  EXPECT_TRUE(judged_on_new_card().verdict.warnings.empty());
  EXPECT_EQ(judged_on_new_card(each).verdict.kind, outcome::pass);
}

TEST_F(Evidence, OfAnAdvisoryMeasurementOnlyTheKernelsGateOnRequest) {
  assertion asked;
  asked.advisory = "transfers";
  asked.each_kernel = true;
  now.call_us *= 2;
  const auto spared = judged_on_new_card(asked).verdict;
  EXPECT_TRUE(spared.kind == outcome::pass && spared.gating);
  now.kernels["second"] *= 1.2;
  EXPECT_TRUE(judged_on_new_card(asked).verdict.fails);
}

TEST_F(Evidence, MoreMemoryAndALeakFail) {
  now.others[quantity_kind::peak_memory] += 32 << 10;
  EXPECT_EQ(kind(), outcome::pass);
  now.others[quantity_kind::peak_memory] = 2 << 20;
  EXPECT_EQ(judged_on_new_card().verdict.causes.at(0).kind, "peak_memory");
  before.others[quantity_kind::graph_memory] = 32 << 20;
  now = before;
  now.others[quantity_kind::graph_memory] *= 2;
  EXPECT_EQ(judged_on_new_card().verdict.causes.at(0).kind, "peak_memory");
  now = before;
  now.others[quantity_kind::kept_memory] = 256;
  EXPECT_EQ(judged_on_new_card().verdict.causes.at(0).kind, "leak");
}

TEST_F(Evidence, LaunchesGateRelativeToAnEmptyOneWhereTheCallerWaitsForThem) {
  const auto set_host = [](body& which, double us, double launches) {
    which.others[quantity_kind::host_time] = us;
    which.others[quantity_kind::launch_cost] = launches;
  };
  set_host(before, 400, 100);
  set_host(now, 600, 100);
  EXPECT_TRUE(kind() == outcome::pass && contains(judged_on_new_card().verdict.notes.at(0), "bound by launches"));
  set_host(now, 560, 140);
  EXPECT_EQ(judged_on_new_card().verdict.causes.at(0).kind, "launch_bound");
  set_host(before, 40, 10);
  set_host(now, 56, 14);
  EXPECT_EQ(kind(), outcome::pass) << "the device hides it";
}

TEST_F(Evidence, AQuantityThatOneSideLacksIsNotJudged) {
  before.others.clear();
  now.others[quantity_kind::peak_memory] = 1e9;
  EXPECT_EQ(kind(), outcome::pass);
}

TEST_F(Evidence, ABodyThatStoppedIsAnErrorAndALargeSpeedupLeadsTheSummary) {
  now.slower_by(0.2).instructions *= 0.2;
  gate_report report;
  report.results = {judged_on_new_card()};
  EXPECT_TRUE(contains(summary_text(report), "improved\n\nToo good to be true?\n"));
  now.instructions = 100;
  EXPECT_EQ(kind(), outcome::error);
  now.kernels.clear();
  EXPECT_TRUE(contains(judged_on_new_card().verdict.reason, "stopped doing its work"));

  auto suite = suite_from(before.on("a", 10));
  update_request request;
  EXPECT_EQ(apply_result(suite, now.on("a"), request).kind, update_kind::refused);
  request.force = true;
  EXPECT_EQ(apply_result(suite, now.on("a"), request).kind, update_kind::replaced);
}

TEST(PhysicalPeak, CannotBeBeatenExceptFromTheCache) {
  const physical_peak peak{3e12, 50e6, 1e15};
  const auto bytes = [](double count) { return work{{}, count, {}, {}, {}}; };
  EXPECT_FALSE(why_impossible(bytes(300e6), 100, peak));
  EXPECT_FALSE(why_impossible(bytes(40e6), 1, peak));
  EXPECT_TRUE(why_impossible(bytes(1e9), 100, peak));
  EXPECT_TRUE(why_impossible({{}, {}, {}, 1e12, {}}, 100, peak));
  EXPECT_FALSE(why_impossible(bytes(1e9), 100, {}));
}

class Inspection : public testing::Test, public collector {
 protected:
  call_trace trace(bool /*explains*/) override {
    if (!has_cupti) throw unavailable("no CUPTI");
    return {{{"", {{97}, {97}, {97}}}}, {97, 97, 97}, {{"first", {97, 97, 97}}}, 97, 1024, 0, {{{"first"}}, {}}};
  }
  void add_counts(profile& seen) override {
    asked.emplace_back("counts");
    if (!is_allowed) throw unavailable("denied");
    seen.kernels.at(0).counts[count::instructions] = 1;
  }
  void add_lines(profile& /*seen*/) override {
    asked.emplace_back("lines");
    if (!is_allowed) throw unavailable("denied");
  }
  std::map<std::string, double> hardware_counters(const profile& /*seen*/) override { return {}; }

  result inspected(purpose aim) {
    auto described = result_of({100});
    described.setup.method = timing::events;
    inspect(*this, {}, aim, described);
    return described;
  }

  bool has_cupti = true;
  bool is_allowed = true;
  std::vector<std::string> asked;
};

TEST_F(Inspection, ATimedProcessTracesAndCountsNothing) {
  const auto values = inspected(purpose::measure).runs().front().values;
  EXPECT_EQ(values.at(quantity_kind::device_time), 97);
  EXPECT_EQ(values.at({quantity_kind::kernel_time, "first"}), 97);
  EXPECT_EQ(values.at(quantity_kind::peak_memory), 1024);
  EXPECT_TRUE(asked.empty());
  EXPECT_TRUE(inspected(purpose::count).profile->kernels.at(0).has_counts());
  EXPECT_EQ(asked, std::vector<std::string>{"counts"});
}

TEST_F(Inspection, WithoutPermissionTheProfileStaysAndTheLackIsSaidOnce) {
  is_allowed = false;
  const auto described = inspected(purpose::explain);
  EXPECT_EQ(described.profile->kernels.size(), 1U);
  EXPECT_EQ(described.missing_evidence, std::vector<std::string>{"hardware counts are unavailable: denied"});
}

TEST_F(Inspection, WithoutCuptiAStrictRunDoesNotPassWithMemoryUnjudged) {
  has_cupti = false;
  const auto suite = suite_from(body().on("a", 10));
  gate_report report;
  report.results.assign(3, judge_against(inspected(purpose::explain), suite, strictly()));
  EXPECT_TRUE(report.results.front().verdict.kind == outcome::error && !report.holds());
  const auto untraced = report.results.front().result;
  EXPECT_EQ(judge(untraced, suite, {}).kind, outcome::pass);
  EXPECT_EQ(judge(result_of({100}), suite_from(result_of(ten_around(100))), strictly()).kind, outcome::pass);
  EXPECT_TRUE(asked.empty());
  const auto text = summary_text(report);
  EXPECT_TRUE(contains(text, "no CUPTI") && text.find("no CUPTI") == text.rfind("no CUPTI")) << text;
}

}  // namespace
}  // namespace cugate::core

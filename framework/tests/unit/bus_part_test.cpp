// Bodies with transfers, over buses of chosen speeds. The values are made up, but for those of RecordedTransfers.
#include <gtest/gtest.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "core/comparison/noise_advice.hpp"
#include "core/explanation/time_split.hpp"
#include "core/explanation/transfers.hpp"
#include "made_up.hpp"

namespace cugate::core {
namespace {

// It uploads, and then computes.
struct upload {
  crossing by = crossing::pinned;
  double bytes = 16 << 20;
  double kernel_us = 100;
  double hidden_share = 0;  // of the kernel, by the upload
  double slowness = 1;      // of the bus
  double unseen_slowness = 1;
  double load = 0;
  bool has_references = true;

  result on(const char* card, std::size_t runs) const {
    const auto way = route_of(by, true, bytes).name();
    const double us_per_byte = slowness / (by == crossing::pinned ? 50'000 : 10'000);
    auto made = result_of({});
    made.setup.method = timing::events;
    made.profile = {
        {{"work", 1, kernel_us}}, {{"launches", 1}}, timeline{bytes * us_per_byte * unseen_slowness, bytes}};
    for (std::size_t i = 0; i < runs; ++i) {
      const double copy_us = bytes * us_per_byte * unseen_slowness * ten_around(1, 0.01)[(4 + i * 7) % 10];
      const double device_us = copy_us + kernel_us - std::min(copy_us, hidden_share * kernel_us);
      auto& values = made.runs_to_change().emplace_back(run_of({device_us + 4}, card)).values;
      values[quantity_kind::device_time] = device_us;
      values[quantity_kind::compute_time] = kernel_us * ten_around(1)[(4 + i * 7) % 10];
      values[quantity_kind::overlap_time] = copy_us + kernel_us - device_us;
      values[quantity_kind::host_load] = load;
      values[{quantity_kind::transfer_time, way}] = copy_us;
      values[{quantity_kind::transfer_bytes, way}] = bytes;
      if (has_references) values[{quantity_kind::bus_reference, way}] = (4 << 20) * us_per_byte;
    }
    return made;
  }
};

class BusPart : public testing::Test {
 protected:
  verdict judged_on(const char* card = "new", std::size_t runs = 6) const {
    auto rules = strictly();
    rules.evidence = source;
    return judge(now.on(card, runs), suite_from(before.on("a", 10)), rules);
  }
  outcome kind(const char* card = "new") const { return judged_on(card).kind; }
  void expect_red_over_every_bus(const std::string& words) {
    for (const double slowness : {0.7, 1.0, 1.4}) {
      now.slowness = slowness;
      const auto decided = judged_on();
      EXPECT_EQ(decided.kind, outcome::regressed) << slowness << ": " << decided.reason;
      EXPECT_NE(decided.reason.find(words), std::string::npos) << decided.reason;
    }
  }

  upload before;
  upload now;
  evidence source = evidence::live;
};

TEST_F(BusPart, UnchangedCodePassesAtItsFirstRunOverAnyBus) {
  for (const double hidden_share : {0.0, 0.9}) {
    for (const double slowness : {0.4, 0.8, 1.0, 1.27, 2.4}) {
      before.hidden_share = now.hidden_share = hidden_share;
      now.slowness = slowness;
      now.unseen_slowness = 1.04;
      const auto decided = judged_on("new", 1);
      EXPECT_EQ(decided.kind, outcome::pass) << slowness << ": " << decided.reason;
      EXPECT_LE(decided.comparison->change, decided.comparison->tolerance);
      EXPECT_EQ(decided.notes.size(), slowness == 1 ? 0U : 1U) << "a scaled baseline is said to be so";
    }
  }
}

TEST_F(BusPart, WhatTheReferencesDoNotExplainIsLeftOpenUntilNoHostCould) {
  for (const double unseen : {1.2, 1.3}) {
    now.unseen_slowness = unseen;
    const auto decided = judged_on();
    EXPECT_EQ(decided.kind, outcome::inconclusive) << unseen;
    EXPECT_FALSE(decided.fails);
  }
  now.unseen_slowness = 1.8;
  EXPECT_EQ(kind(), outcome::regressed);
  now.load = 1;
  EXPECT_EQ(kind(), outcome::inconclusive);
  now.load = 0;
  now.has_references = false;
  EXPECT_EQ(kind(), outcome::inconclusive);
}

TEST_F(BusPart, ABaselineThatKnowsOnlyItsBytesLeavesASlowerBusOpen) {
  auto suite = suite_from(before.on("a", 10));
  auto& values = suite.entries.begin()->second.cards.front().values;
  values.erase(values.lower_bound(quantity_kind::bus_reference), values.upper_bound(quantity_kind::compute_time));
  now.slowness = 1.6;
  EXPECT_EQ(judge(now.on("new", 6), suite, {}).kind, outcome::inconclusive);
  now.bytes *= 2;
  EXPECT_EQ(judge(now.on("new", 6), suite, {}).kind, outcome::regressed);
}

TEST_F(BusPart, ATransferThatOnlyTheBaselinesDiagnosisSawLeavesASlowerBusOpen) {
  before.by = now.by = crossing::mapped;
  before.has_references = false;
  const auto kind_over = [this](double slowness) {
    now.slowness = slowness;
    auto measured = now.on("new", 6);
    for (auto& taken : measured.runs_to_change()) taken.values = {{measured.headline, taken.samples.front()}};
    return judge(measured, suite_from(before.on("a", 10)), strictly()).kind;
  };
  EXPECT_EQ(kind_over(1.1), outcome::pass);
  EXPECT_EQ(kind_over(2), outcome::inconclusive);
  EXPECT_EQ(kind_over(4), outcome::regressed);
}

TEST_F(BusPart, TimeAloneMovesNoCallThatTakesAsLongAsItDid) {
  now.slowness = 0.5;
  now.unseen_slowness = 2;
  EXPECT_EQ(kind(), outcome::inconclusive);
  std::swap(now.slowness, now.unseen_slowness);
  EXPECT_EQ(kind(), outcome::pass);
}

TEST_F(BusPart, PageableMemoryFailsEvenOnABusyHost) {
  now.by = crossing::pageable;
  now.load = 1;
  expect_red_over_every_bus("16 MiB of its copies went from pinned memory to pageable");
}

TEST_F(BusPart, AFewMoreBytesFail) {
  now.bytes *= 1.0625;
  expect_red_over_every_bus("it copies 17 MiB, up from 16 MiB");
}

TEST_F(BusPart, LostOverlapFails) {
  before.hidden_share = 0.9;
  expect_red_over_every_bus("overlap saves 0%");
}

TEST_F(BusPart, ASlowerKernelDoesNotHideInTheBussAllowance) {
  now.kernel_us = 118;
  expect_red_over_every_bus("compute time");
  now.unseen_slowness = 1.07;
  const auto where = judge_against(now.on("new", 6), suite_from(before.on("a", 10)), {}).verdict.where;
  EXPECT_EQ(where.size(), 1U);
  EXPECT_EQ(where.at(0).rfind("work: ", 0), 0U) << where.at(0);
  before.hidden_share = now.hidden_share = 1;
  EXPECT_EQ(kind(), outcome::pass) << "nobody waits for it beside the upload";
}

TEST_F(BusPart, TransfersBehindALongKernelBluntNothing) {
  before.kernel_us = 2000;
  before.hidden_share = now.hidden_share = 1;
  now.kernel_us = 2100;
  expect_red_over_every_bus("slower");
}

TEST_F(BusPart, UnderAbTheBusGetsNoAllowance) {
  source = evidence::interleaved;
  now.slowness = 1.5;  // of the references alone, which is then noise
  now.unseen_slowness = 1 / 1.5;
  EXPECT_EQ(kind("a"), outcome::pass);
  now.unseen_slowness *= 1.08;
  EXPECT_EQ(kind("a"), outcome::regressed);
}

TEST_F(BusPart, RecordingClaimsNoMoreThanTheGateCatches) {
  const auto suite = suite_from(before.on("a", 10));
  const auto& entry = suite.entries.begin()->second;
  EXPECT_NEAR(sensitivity_of(entry, suite).detectable_on_new, judged_on().comparison->detectable, 0.02);
  EXPECT_FALSE(noise_problem_of(entry, suite));
}

// Runs of Transfers.* in gpu/subject.cu, and of some of perf_tests/, on several machines.
std::vector<std::pair<result, bool>> recorded_transfers() {
  std::vector<std::pair<result, bool>> all;
  std::ifstream file(FIXTURES "/transfers.jsonl");
  for (std::string line; std::getline(file, line);) {
    const auto given = nlohmann::json::parse(line);
    auto made = result_of(given.at("time"), given.at("card"));
    made.name = given.at("name");
    made.setup.method = timing::events;
    made.software.synchronises = given.at("synchronises");
    for (const auto& [key, values] : given.at("quantities").items()) {
      for (std::size_t i = 0; i < values.size(); ++i)
        made.runs_to_change().at(i).values[quantity_with_key(key).value()] = values[i];
    }
    all.emplace_back(std::move(made), given.at("mistake"));
  }
  return all;
}

TEST(RecordedTransfers, FailOnAnyMachineForAMistakeAndOnNoneWithout) {
  const auto all = recorded_transfers();
  std::map<bool, std::map<outcome, int>> verdicts;
  for (const auto& [recorded, was_mistaken] : all) {
    for (const auto& [now, is_mistaken] : all) {
      if (was_mistaken || now.name != recorded.name || &now == &recorded) continue;
      const auto decided = judge(now, suite_from(recorded), strictly());
      ++verdicts[is_mistaken][decided.kind];
      EXPECT_EQ(decided.fails, is_mistaken) << now.name << ": " << decided.reason;
    }
  }
  EXPECT_GE(verdicts[true][outcome::regressed], 16);
  EXPECT_GT(verdicts[false][outcome::pass], 3 * verdicts[false][outcome::inconclusive]);
  EXPECT_EQ(verdicts[false][outcome::improved], 0);
}

class Transfers : public testing::Test {
 protected:
  activity& add(activity::kind what, std::uint64_t start_us, std::uint64_t end_us) {
    auto& record = call.records.emplace_back(activity{what, start_us * 1000, end_us * 1000});
    record.step = static_cast<std::int64_t>(call.records.size());
    return record;
  }
  void copy(std::uint64_t start_us, std::uint64_t end_us, std::uint64_t bytes) {
    auto& record = add(activity::kind::copy, start_us, end_us);
    record.bytes = bytes;
    record.way = route_of(crossing::pinned, true, static_cast<double>(bytes));
  }
  std::vector<bool> kernels_on_the_bus(const host_block& given, bool pages_return) const {
    auto routed = call;
    route_kernels(
        routed, [&given](const activity& /*kernel*/) { return std::vector{given}; }, pages_return);
    return {routed.records[0].way.has_value(), routed.records[1].way.has_value()};
  }

  traced_call call;
};

TEST_F(Transfers, AreToldFromComputingButAScalarIsNone) {
  add(activity::kind::kernel, 1, 101);
  copy(50, 52, 4);
  EXPECT_TRUE(split_times(call).at("").transfers.empty());
  copy(81, 181, 4 << 20);
  const auto values = split_times(call).at("").transfers;
  EXPECT_EQ(values.at({quantity_kind::transfer_time, "pinned_in_4096K"}), 100);
  EXPECT_EQ(values.at({quantity_kind::transfer_bytes, "pinned_in_16K"}), 4);
  EXPECT_EQ(values.at(quantity_kind::compute_time), 100);
  EXPECT_EQ(values.at(quantity_kind::overlap_time), 22);
}

TEST_F(Transfers, IncludeOnlyTheKernelsThatWaitForTheHostsMemory) {
  add(activity::kind::kernel, 1, 101);
  add(activity::kind::kernel, 101, 201);
  const host_block managed{1, 1 << 20, true};
  EXPECT_EQ(kernels_on_the_bus({1, 1 << 20, false}, false), (std::vector{true, true}));
  EXPECT_EQ(kernels_on_the_bus({1, 4, false}, false), (std::vector{false, false})) << "a flag";
  EXPECT_EQ(kernels_on_the_bus(managed, true), (std::vector{true, false}));
  EXPECT_EQ(kernels_on_the_bus(managed, false), (std::vector{false, false})) << "it stays on the device";
  auto& prefetch = call.prefetches.emplace_back();
  prefetch.bytes = managed.bytes;
  prefetch.way = route{crossing::prefetched};
  EXPECT_EQ(kernels_on_the_bus(managed, true), (std::vector{false, false}));
}

}  // namespace
}  // namespace cugate::core

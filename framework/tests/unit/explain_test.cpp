// The fixtures were recorded on two H100s, the baseline on one and the mistake on the other, from the tests of the same
// names in gpu/mistakes.cu, gpu/subtle_mistakes.cu and an outside project.
#include "core/explanation/explain.hpp"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "core/explanation/kernel_match.hpp"
#include "core/explanation/kernel_names.hpp"
#include "core/explanation/work.hpp"
#include "io/formats/profile_json.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

using names = std::vector<std::string>;

struct recording {
  profile before;
  profile now;
  timing_change change;

  explanation explained() const { return explain(before, now, change); }
  cause first_cause() const { return explained().causes.at(0); }
  work_change work() const { return compare_work(before, now); }
};

recording recorded(const std::string& name) {
  std::ifstream file(FIXTURES "/profiles.jsonl");
  for (std::string line; std::getline(file, line);) {
    if (!starts_with(line, formatted(R"({{"name":"{}")", name))) continue;
    const auto parsed = parse_json(line, name);
    const field entry(parsed, name);
    const auto quantity = [&entry](const char* key, double tolerated_factor) {
      const auto values = entry.at(key).numbers();
      return quantity_change{values.at(0), values.at(1), values.at(1) > tolerated_factor * values.at(0)};
    };
    const bool bound_by_launches = name == "LaunchBound";
    return {read_profile(entry.at("before")),
            read_profile(entry.at("now")),
            {quantity("call_us", 1.02),
             quantity("host_us", bound_by_launches ? 1.2 : 3),
             quantity("peak_bytes", 1.1),
             {},
             bound_by_launches}};
  }
  throw std::runtime_error("no recording is named " + name);
}

recording without_counts(recording both) {
  for (auto* side : {&both.before, &both.now}) {
    for (auto& kernel : side->kernels) {
      kernel.counts.clear();
      kernel.lines.clear();
    }
  }
  return both;
}

struct mistake {
  const char* name;
  const char* kind;
  std::int64_t line = 0;
};

constexpr mistake mistakes[] = {
    {"BankConflicts", "bank_conflicts", 33},
    {"Uncoalesced", "uncoalesced_access", 43},
    {"DoubleLiteral", "double_precision", 50},
    {"Spill", "spills", 69},
    {"Divergence", "divergence", 87},
    {"Occupancy", "occupancy"},
    {"ThreePercentMoreWork", "more_work", 95},
    {"SmallStageOfAPipeline", "more_work", 95},
    {"TwiceTheMemory", "peak_memory"},
    {"AddedSynchronisation", "synchronisations"},
    {"SynchronisingBody", "more_work", 95},
    {"OtherAlgorithm", "other_kernels"},
    {"LaunchBound", "launch_bound"},
    {"OneOfTwoTransforms", "more_work", 111},
    {"GlobalAtomics", "atomics", 27},
    {"NarrowedCopy", "narrowed_access", 40},
    {"MisalignedRows", "misaligned_access", 45},
    {"LocalArray", "spills", 55},
    {"LostTensorCores", "tensor_cores"},
    {"BarrierInALoop", "barriers", 85},
    {"Division", "slower_instructions", 93},
    {"StridedTable", "bank_conflicts", 102},
    {"SmallGrid", "launch_shape"},
    {"AddedMemset", "memsets"},
    {"DoubleInAFunctor", "double_precision", 108},
    {"ForgottenAllocator", "allocations", 194},
    {"ArrayOfStructs", "uncoalesced_access", 27},
    {"DoubleElements", "double_precision", 27},
    {"TinyBlocks", "launch_shape"},
    {"LargerInput", "more_work", 30},
    {"LostTiling", "more_accesses", 36},
    {"AtomicForEachThread", "atomics", 70},
    {"FewerBins", "atomics", 77},
    {"Modulo", "more_work", 81},
    {"Imbalance", "imbalance", 87},
    {"ScatteredGather", "uncoalesced_access", 55},
    {"WiderScan", "dram_traffic"},
    {"ExtraKernel", "new_kernels"},
    {"DefensiveCopy", "copies"},
    {"PageableUpload", "pageable_memory"},
    {"OneStream", "lost_overlap"},
    {"CublasWithoutTf32", "tensor_cores"},
};

TEST(Explain, EachMistakeHasItsCauseFirst) {
  for (const auto& made : mistakes) {
    const auto found = recorded(made.name).first_cause();
    EXPECT_EQ(found.kind, made.kind) << made.name;
    EXPECT_EQ(found.line, made.line) << made.name;
  }
}

TEST(Explain, StrayDramTrafficIsNoCause) {
  auto both = recorded("SynchronisingBody");
  both.before.kernels.at(0).counts[count::dram_bytes] = 2'304;
  both.now.kernels.at(0).counts[count::dram_bytes] = 417'540;
  EXPECT_EQ(both.first_cause().kind, "more_work");
}

TEST(Explain, WithoutCountsItIsRightOrSaysNotFound) {
  for (const auto& made : mistakes) {
    const auto kind = without_counts(recorded(made.name)).first_cause().kind;
    const bool replaces_kernels = made.name == std::string("CublasWithoutTf32");
    EXPECT_TRUE(kind == (replaces_kernels ? "other_kernels" : made.kind) || kind == "not_found")
        << made.name << ": " << kind;
  }
  EXPECT_EQ(without_counts(recorded("Spill")).first_cause().kind, "spills");
  EXPECT_EQ(without_counts(recorded("Occupancy")).first_cause().kind, "occupancy");
}

TEST(Explain, SaysWhereAndWhyInFigures) {
  const auto found = recorded("BankConflicts").explained();
  ASSERT_EQ(found.where.size(), 1U);
  EXPECT_TRUE(starts_with(found.where[0], "transpose: 4") && contains(found.where[0], "all of the change"))
      << found.where[0];
  ASSERT_EQ(found.causes.size(), 1U);
  EXPECT_EQ(found.causes[0].text,
            "shared-memory bank conflicts: wavefronts went 1.51 M -> 17.9 M; this line needs 32 times the ideal");
  EXPECT_EQ(found.causes[0].file, "regressions.cu");
  EXPECT_EQ(recorded("OneOfTwoTransforms").first_cause().kernel, "transform_kernel<decayed>");
  EXPECT_TRUE(starts_with(recorded("AddedMemset").explained().where.at(0), "memsets: none -> "));
  EXPECT_TRUE(
      contains(recorded("AddedSynchronisation").first_cause().text, "called from Mistake_AddedSynchronisation"));
}

TEST(Explain, NamesTheFlagThatGivesLines) {
  auto both = recorded("Uncoalesced");
  for (auto& hot : both.now.kernels[0].lines) hot = {hot.of, "", 0, hot.actual, hot.ideal};
  EXPECT_TRUE(contains(both.first_cause().text, "-lineinfo"));
  EXPECT_EQ(both.first_cause().line, 0);
}

TEST(Explain, TheSameWorkPointsToTheCard) {
  auto both = recorded("UnchangedOtherAlgorithm");
  for (auto& kernel : both.now.kernels) kernel.time_us *= 1.1;
  EXPECT_EQ(both.first_cause().kind, "same_work");
  both.now.kernels[2].code = "00000000";
  EXPECT_EQ(both.first_cause().kind, "not_found");
}

TEST(Explain, ASlowerHostOrCardDoesNotHideTheCause) {
  auto waiting = recorded("SynchronisingBody");
  waiting.change.call_us->now += 20;
  EXPECT_EQ(waiting.first_cause().kind, "more_work");
  auto pipeline = recorded("SmallStageOfAPipeline");
  pipeline.now.kernels[0].time_us *= 1.015;
  EXPECT_EQ(pipeline.first_cause().kernel, "chains");
}

TEST(Explain, ALeakNeedsNoSlowdown) {
  auto both = recorded("UnchangedBankConflicts");
  both.change.kept_bytes = {0, 1 << 20, true};
  EXPECT_EQ(both.first_cause().text, "a leak: the device memory that each call keeps went 0 B -> 1 MiB");
}

TEST(Explain, AnEmptyProfileHasNoCause) { EXPECT_EQ(explain({}, {}, {}).causes.at(0).kind, "not_found"); }

TEST(Work, IsTheSameOnAnotherCard) {
  for (const char* name : {"UnchangedOtherAlgorithm", "UnchangedBankConflicts", "UnchangedWiderScan"}) {
    EXPECT_EQ(recorded(name).work(), work_change::same) << name;
  }
}

TEST(Work, SeesTwoAndAHalfPercent) {
  auto both = recorded("UnchangedThreePercentMoreWork");
  both.now.kernels[0].counts[count::instructions] *= 1.025;
  EXPECT_EQ(both.work(), work_change::more);
  EXPECT_EQ(compare_work(both.now, both.before), work_change::less);
  EXPECT_EQ(recorded("SynchronisingBody").work(), work_change::more);
}

TEST(Work, AllowsForAKernelThatSpins) {
  auto both = recorded("UnchangedOtherAlgorithm");
  auto& onesweep = both.now.kernels.at(2);
  onesweep.counts[count::instructions] = 1.035 * both.before.kernels[2].total(count::instructions);
  EXPECT_EQ(both.work(), work_change::same);
  onesweep.counts[count::instructions] *= 1.05;
  EXPECT_EQ(both.work(), work_change::more);
}

TEST(Work, ATinyKernelIsNoWitnessForTheCall) {
  auto both = recorded("UnchangedOtherAlgorithm");
  both.now.kernels.at(1).counts[count::instructions] *= 1.3;
  EXPECT_EQ(both.work(), work_change::other);
  EXPECT_EQ(compare_work(both.before.kernels[1], both.now.kernels[1]), work_change::more);
}

TEST(Work, WithoutCountsGoesByCodeAndShapes) {
  auto both = without_counts(recorded("ThreePercentMoreWork"));
  EXPECT_FALSE(has_counts(both.now));
  EXPECT_EQ(both.work(), work_change::same);
  both.before.kernels[0].code.clear();
  EXPECT_EQ(both.work(), work_change::unknown);
  EXPECT_EQ(without_counts(recorded("BankConflicts")).work(), work_change::other);
  EXPECT_EQ(without_counts(recorded("ExtraKernel")).work(), work_change::more);
  EXPECT_EQ(without_counts(recorded("DefensiveCopy")).work(), work_change::more);
}

names matched(const recording& both) {
  names pairs;
  for (const auto& [before, now] : match_kernels(both.before, both.now)) {
    pairs.push_back((before != nullptr ? before->name : "") + "|" + (now != nullptr ? now->name : ""));
  }
  return pairs;
}

TEST(Match, FollowsARename) {
  auto both = recorded("BankConflicts");
  both.now.kernels[0].name = "transpose_tiles";
  EXPECT_EQ(matched(both), names{"transpose|transpose_tiles"});
  EXPECT_EQ(both.first_cause().kind, "bank_conflicts");
  both.now.kernels[0].grid[0] *= 2;
  EXPECT_EQ(matched(both), (names{"|transpose_tiles", "transpose|"}));
}

TEST(Match, KnowsVersionOneNamesInEitherOrder) {
  auto both = recorded("OneOfTwoTransforms");
  for (auto& kernel : both.before.kernels) kernel.code.clear();
  both.before.kernels[0].name = "transform_kernel";
  both.before.kernels[1].name = "transform_kernel#2";
  const names pairs = {"transform_kernel|transform_kernel<doubled>", "transform_kernel#2|transform_kernel<decayed>"};
  EXPECT_EQ(matched(both), pairs);
  std::swap(both.now.kernels[0], both.now.kernels[1]);
  EXPECT_EQ(matched(both), (names{pairs[1], pairs[0]}));
}

TEST(Names, KeepWhatTellsInstancesApart) {
  const auto init = [](const char* offset) {
    return formatted("_ZN3cub17CUB_300001_SM_9006detail4scan14ScanInitKernelINS0_13ScanTileStateIiLb1EEEP{}EEvT_iT0_",
                     offset);
  };
  EXPECT_EQ(readable_names({init("i")}), names{"ScanInitKernel"});
  EXPECT_EQ(readable_names({init("i"), init("l")}), (names{"ScanInitKernel<int>", "ScanInitKernel<long>"}));
  EXPECT_EQ(readable_names({"_ZN2my4tileIfLi32ELb1EEEvPT_", "_ZN2my4overEPi", "_ZN2my4overEPf", "plain_c",
                            "_ZN35_GLOBAL__N__5c480c0c_4_k_cu__Z2k2Pf1kEPf", "_ZN2my5applyIZ4stepvEUliE_EEvT_"}),
            (names{"tile<float, 32, true>", "over", "over#2", "plain_c", "k", "apply<step, lambda#1>"}));
}

TEST(Names, SurviveWhatTheDemanglerRefuses) {
  const auto with = [](const char* functor) {
    return formatted("_ZN3cub6detail6kernelIN2000{}{}EEEvT_", std::string(2000, 'x'), functor);
  };
  EXPECT_EQ(readable_names({with("3odd"), with("4even")}), (names{"kernel<odd>", "kernel<even>"}));
}

TEST(Explain, ALargerAllocationIsTheCauseOfTheHostTimeThatItTakes) {
  auto both = recorded("TwiceTheMemory");
  both.change.call_us = {111.9, 121.7, true};
  both.change.host_us = {5.6, 229.7, true};
  both.change.bound_by_launches = true;
  EXPECT_EQ(both.first_cause().kind, "peak_memory");
  both.now.callers.push_back({"", "loss", "model.py", 7, 1, "", pool_peak});
  EXPECT_EQ(both.first_cause().line, 7);
  both.now.calls["launches"] *= 50;
  EXPECT_EQ(both.first_cause().kind, "launch_bound");
}

TEST(ProfileJson, WritesVersionOneBackAsItWas) {
  const std::string text =
      R"({"calls":{"copies":0,"launches":1},"kernels":[{"name":"k#2","launches":1,"time_us":42.83,"grid":[8,1,1],)"
      R"("block":[32,8,1],"registers":32,"shared_bytes":0,"local_bytes":0}]})";
  const auto parsed = parse_json(text, "v1");
  EXPECT_EQ(compact_json(json_of(read_profile(field(parsed, "v1")), true)), text);
}

TEST(ProfileJson, ResultsKeepLinesAndBaselinesDoNot) {
  const auto seen = recorded("ForgottenAllocator").now;
  const auto whole = json_of(seen, false);
  const auto read = read_profile(field(whole, "result"));
  EXPECT_EQ(json_of(read, false), whole);
  EXPECT_EQ(read.callers.at(0).line, 194);
  EXPECT_FALSE(read.kernels.at(0).lines.empty());
  const auto baseline = readable_json(json_of(seen, true));
  EXPECT_FALSE(contains(baseline, "\"line") || contains(baseline, "excess")) << baseline;
  EXPECT_EQ(split(baseline, '\n').size(), 6 + seen.kernels.size()) << baseline;
}

TEST(ProfileJson, RefusesWhatItDoesNotKnow) {
  auto written = json_of(recorded("Spill").now, false);
  written["kernels"][0]["lines"][0]["of"] = "luck";
  EXPECT_THROW(read_profile(field(written, "result")), input_error);
}

}  // namespace
}  // namespace cugate::core

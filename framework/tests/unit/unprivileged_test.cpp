// The fixtures were recorded on H100s, from the tests of the same names in gpu/*mistakes.cu and an outside project. All
// but one are without hardware counts, and those that come from two baselines have no lines.
#include <gtest/gtest.h>

#include <fstream>

#include "core/explanation/explain.hpp"
#include "core/explanation/kernel_causes.hpp"
#include "io/formats/profile_json.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

struct uncounted_pair {
  profile before;
  profile now;

  kernel_profile& kernel() { return now.kernels.at(0); }
  std::vector<cause> causes() const { return kernel_causes(before.kernels.at(0), now.kernels.at(0)); }
};

class Unprivileged : public testing::Test {
 protected:
  Unprivileged() {
    std::ifstream file(FIXTURES "/unprivileged.jsonl");
    for (std::string line; std::getline(file, line);) {
      const auto parsed = parse_json(line, "unprivileged.jsonl");
      const field entry(parsed, "unprivileged.jsonl");
      recorded_[entry.at("name").text()] = {read_profile(entry.at("before")), read_profile(entry.at("now"))};
    }
  }

  std::map<std::string, uncounted_pair> recorded_;
};

struct expected_cause {
  const char* name;
  const char* kind;
  std::int64_t line = 0;
};

constexpr expected_cause uncounted_mistakes[] = {
    {"FenceForEachElement", "fences", 26},
    {"WiderIndex", "division", 33},
    {"PreciseSine", "slower_instructions", 40},
    {"NotInlined", "calls", 55},
    {"OddLeadingDimension", "misaligned_access", 66},
    {"InputOnTheHost", "host_memory"},
    {"SynchronousStaging", "pipeline", 75},
    {"LostUnrolling", "unrolling", 96},
    {"StepsInAStruct", "more_work", 113},
    {"VolatileWeights", "more_accesses", 124},
    {"BankConflicts", "bank_conflicts", 33},
    {"Divergence", "divergence", 84},
    {"DoubleLiteral", "double_precision", 50},
    {"Occupancy", "occupancy"},
    {"OneOfTwoTransforms", "arguments"},
    {"ThreePercentMoreWork", "more_work", 95},
    {"Uncoalesced", "uncoalesced_access", 43},
    {"Spill", "spills", 69},
    {"BarrierInALoop", "barriers"},
    {"MisalignedRows", "misaligned_access"},
    {"MatrixStoreConflicts", "bank_conflicts", 105},
    {"NarrowedCopy", "narrowed_access"},
    {"CacheCarveout", "attributes"},
    {"CompareAndSwapLoop", "retry_loop", 44},
    {"GenericSharedPointer", "generic_access", 61},
    {"InstructionCache", "instruction_cache", 71},
    {"LostRestrict", "read_only_loads", 33},
    {"ShallowerPipeline", "pipeline", 123},
    {"TritonWithoutTf32", "tensor_cores", 14},
    {"LostTiling", "not_found"},
};

TEST_F(Unprivileged, EachMistakeHasItsCauseAndNoOther) {
  for (const auto& made : uncounted_mistakes) {
    const auto& both = recorded_.at(made.name);
    const auto causes = explain(both.before, both.now, {}).causes;
    ASSERT_EQ(causes.size(), 1U) << made.name;
    EXPECT_EQ(causes[0].kind, made.kind) << made.name;
    EXPECT_EQ(causes[0].line, made.line) << made.name;
  }
}

TEST_F(Unprivileged, CountsAddOnlyTheStallsToARetryLoop) {
  const auto causes = recorded_.at("CountedCompareAndSwapLoop").causes();
  ASSERT_EQ(causes.size(), 2U);
  EXPECT_EQ(causes[0].kind + ' ' + causes[1].kind, "retry_loop stalls");
}

TEST_F(Unprivileged, ALibrarysKernelsAreReadToo) {
  const auto& both = recorded_.at("WithoutTf32");
  EXPECT_EQ(explain(both.before, both.now, {}).causes.at(0).text,
            "no longer uses tensor cores: tensor-core instructions 12 (12 in loops) -> 0");
}

TEST_F(Unprivileged, ALossThatCannotHaveCostTheTimeIsOnlyListed) {
  auto both = recorded_.at("StepsInAStruct");
  both.kernel().given = both.before.kernels[0].given;
  both.kernel().code = "other";
  both.kernel().time_us *= 2;
  both.kernel().classes[quantity_kind::fp64] = 2;
  EXPECT_TRUE(both.causes().empty());
  EXPECT_TRUE(contains(explain(both.before, both.now, {}).causes.at(0).text, "its machine code changed"));
  both.kernel().classes[{quantity_kind::fp64, "in_loops"}] = 2;
  EXPECT_EQ(both.causes().at(0).kind, "double_precision");
}

TEST_F(Unprivileged, AnArgumentThatAccountsForTheTimeClearsTheCode) {
  auto both = recorded_.at("StepsInAStruct");
  both.kernel().code = "other";
  both.kernel().classes[quantity_kind::barriers] = both.kernel().classes[{quantity_kind::barriers, "in_loops"}] = 1;
  EXPECT_EQ(both.causes().at(0).kind, "more_work");
  both.kernel().time_us *= 2;
  EXPECT_EQ(both.causes().at(0).kind, "barriers");
}

TEST_F(Unprivileged, AnAttributeIsNeverTheSameWork) {
  auto both = recorded_.at("StepsInAStruct");
  both.kernel().given = both.before.kernels[0].given;
  for (auto* side : {&both.before, &both.now}) side->kernels[0].counts[count::instructions] = 1e6;
  EXPECT_EQ(explain(both.before, both.now, {}).causes.at(0).kind, "same_work");
  both.kernel().given->attributes[attribute::carveout] = 100;
  EXPECT_EQ(explain(both.before, both.now, {}).causes.at(0).kind, "attributes");
}

}  // namespace
}  // namespace cugate::core

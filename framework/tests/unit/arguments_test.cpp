// A launch's arguments, from its bytes to a witness, and the lines that were edited. The values are made up.
#include "core/explanation/arguments.hpp"

#include <gtest/gtest.h>

#include "core/explanation/argument_changes.hpp"
#include "core/explanation/benchmark_calls.hpp"
#include "drive/gate/edited_lines.hpp"
#include "io/formats/profile_json.hpp"
#include "io/formats/trace_file.hpp"
#include "made_up.hpp"
#include "present/message.hpp"
#include "support/git.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

constexpr std::uint64_t buffer_address = 0x7f00'1000'0000;

// Of step(float*, long, float, options).
struct step_parameters {
  std::uint64_t data = buffer_address;
  std::int64_t size = 1 << 20;
  float rate = 0.5F;
  int member = 100;
  int seed = 0;
};
constexpr const char* step_symbol = "_Z4stepPflf7options";

constexpr std::uint64_t stack_address = 0x7ffc'0000'1000;

std::optional<argument_kind> as_made_up_pointer(std::uint64_t value) {
  if (value >> 32 == stack_address >> 32) return argument_kind::stray;
  return value >> 32 == buffer_address >> 32 ? std::optional(argument_kind::device_pointer) : std::nullopt;
}

activity launch_with(const step_parameters& given) {
  activity record{activity::kind::kernel, 1000, 101'000};
  record.name = step_symbol;
  record.grid = record.block = {32, 1, 1};
  const std::vector<parameter> parameters = {{0, 8}, {8, 8}, {16, 4}, {20, 8}};
  record.given = std::make_shared<raw_launch>(raw_launch{std::make_shared<std::vector<parameter>>(parameters),
                                                         std::string(reinterpret_cast<const char*>(&given), 28)});
  return record;
}

// Each inner list is the launches of one call.
profile process_with(const std::vector<std::vector<step_parameters>>& launches, double us = 100) {
  std::vector<traced_call> calls;
  for (const auto& of_call : launches) {
    auto& call = calls.emplace_back();
    for (const auto& given : of_call) call.records.push_back(launch_with(given));
  }
  profile seen{{{"step", static_cast<std::int64_t>(launches.back().size()), us}}, {}, timeline{}};
  seen.kernels[0].symbol = step_symbol;
  seen.kernels[0].code = "same";
  seen.kernels[0].classes = {{quantity_kind::code_size, 512}};
  add_arguments(seen, calls, as_made_up_pointer);
  return seen;
}

// In two processes, each with a seed of its own.
profile build_with(step_parameters given, double us = 100) {
  static int processes = 0;
  given.seed = ++processes;
  auto seen = process_with({{given}}, us);
  given.seed = ++processes;
  mark_unsteady(seen, process_with({{given}}));
  return seen;
}

std::string changes_between(const profile& before, const profile& now) {
  const auto stored = json_of(before, true);
  std::vector<std::string> texts;
  for (const auto& change : argument_changes(read_profile(field(stored, "baseline")).kernels[0], now.kernels[0]))
    texts.push_back(change.text());
  return join(texts, "; ");
}

TEST(Arguments, AreToldApartByTheirTypes) {
  EXPECT_EQ(changes_between(build_with({}), build_with({buffer_address + 4, 1L << 33, 0.25F, 120})),
            "the alignment of argument 1 went from 32 B or more to 4 B; argument 2 went 1048576 -> 8589934592; "
            "argument 3 went 0.5 -> 0.25; the member at byte 0 of argument 4 went 100 -> 120");
  EXPECT_EQ(changes_between(build_with({0}), build_with({})), "argument 1 went from 0 to a pointer to device memory");
}

TEST(Arguments, ThatDifferBetweenProcessesOrCallsAreNoEvidence) {
  EXPECT_EQ(changes_between(build_with({}), build_with({buffer_address + 4096})), "");
  const auto counting_from = [](int first) {
    return process_with({{{buffer_address, 64, 1, first}}, {{buffer_address, 64, 1, first + 1}}});
  };
  EXPECT_EQ(changes_between(counting_from(3), counting_from(30)), "");
}

TEST(Arguments, OfOneProcessCountOnlyIfTheyLookChosen) {
  const auto alone = [](int member) { return process_with({{{buffer_address, 64, 1, member}}}); };
  EXPECT_EQ(changes_between(alone(41'237), alone(41'519)), "");
  EXPECT_EQ(changes_between(alone(6400), alone(6592)), "the member at byte 0 of argument 4 went 6400 -> 6592");
}

TEST(Arguments, InAStructCountOnlyWhereTheCodeWasRead) {
  auto before = build_with({});
  auto now = build_with({buffer_address, 1 << 20, 0.5F, 120});
  before.kernels[0].classes = now.kernels[0].classes = {};
  EXPECT_EQ(changes_between(before, now), "");
}

// Of a kernel whose parameters are one struct of these 8-byte words, and a number.
profile given_struct(std::vector<std::uint64_t> words, std::uint64_t number = 1) {
  const std::vector<parameter> parameters = {{0, 8 * words.size()}, {8 * words.size(), 4}};
  words.push_back(number);
  auto record = launch_with({});
  record.given = std::make_shared<raw_launch>(
      raw_launch{std::make_shared<std::vector<parameter>>(parameters),
                 std::string(reinterpret_cast<const char*>(words.data()), 8 * words.size())});
  traced_call call;
  call.records.push_back(record);
  auto seen = process_with({{{}}});
  add_arguments(seen, {call}, as_made_up_pointer);
  return seen;
}

TEST(Arguments, InAPartlyUninitialisedStructCountOnlyIfTheyAreSizes) {
  EXPECT_EQ(changes_between(given_struct({24, 0, stack_address}), given_struct({31, buffer_address, 0})), "");
  EXPECT_EQ(changes_between(given_struct({24, 4096, 0}), given_struct({31, 8192, stack_address}, 2)),
            "the member at byte 8 of argument 1 went 4096 -> 8192; argument 2 went 1 -> 2");
  EXPECT_EQ(changes_between(given_struct({24, 0}), given_struct({31, 0})),
            "the member at byte 0 of argument 1 went 24 -> 31");
}

TEST(Arguments, AStrayAddressCountsFromAnyProcessAndPastWhatABaselineKeeps) {
  std::vector<std::uint64_t> words(40, 24);
  auto before = given_struct(words);
  words.back() = stack_address;
  mark_unsteady(before, given_struct(words));
  EXPECT_EQ(changes_between(before, given_struct(std::vector<std::uint64_t>(40, 31))), "");
}

TEST(Arguments, AStrayAddressThatTheCodeMayNotReadHidesNothing) {
  auto now = given_struct({31, stack_address});
  now.kernels[0].classes = {};
  EXPECT_EQ(changes_between(given_struct({24, 0}), now), "the member at byte 0 of argument 1 went 24 -> 31");
}

TEST(Arguments, ThatPointToTheHostsStackHaveNoAlignment) {
  EXPECT_EQ(changes_between(build_with({stack_address}), build_with({stack_address + 16})), "");
}

TEST(Arguments, OfManyLaunchesAreComparedOnAverage) {
  const auto layers = [](std::int64_t last) { return process_with({{{buffer_address, 100}, {buffer_address, last}}}); };
  EXPECT_EQ(changes_between(layers(300), layers(500)), "argument 2 went 200 -> 300 on average");
  EXPECT_EQ(changes_between(layers(300), process_with({{{buffer_address, 100}}})), "");
}

TEST(Arguments, PassThroughTheTraceOfAnotherProgram) {
  const auto traced = [](const step_parameters& given) {
    trace_writer writer;
    std::string text;
    for (const std::int64_t step : {2, 5}) {
      auto record = launch_with(given);
      record.step = step;
      record.carveout_percent = given.member;
      text += writer.lines_of(step, *record.given, as_made_up_pointer) + activity_line(record);
      text += timed_line(step - 1, step + 1);
    }
    const auto trace = parse_trace(text);
    return benchmark_profile(timed_calls(trace), trace).value();
  };
  const auto before = traced({});
  const auto now = traced({buffer_address + 8, 1 << 21, 0.5F, 25});
  EXPECT_EQ(changes_between(before, now),
            "the alignment of argument 1 went from 32 B or more to 8 B; argument 2 went 1048576 -> 2097152");
  EXPECT_EQ(attribute_changes(before.kernels[0], now.kernels[0]).at(0).text(),
            "the carve-out for shared memory went 100% -> 25%");
}

// A baseline of 100 us from another card, with no counts.
judged judged_with(const profile& now) {
  auto recorded = result_of(ten_around(100));
  recorded.profile = build_with({});
  auto measured = result_of(ten_around(now.kernels[0].time_us), "b");
  measured.profile = now;
  return judge_against(measured, suite_from(recorded), strictly());
}

TEST(Witness, AnArgumentThatAsksForMoreMakesASmallStepRed) {
  const step_parameters more{buffer_address, 1'075'200};  // by 2.5%
  for (const double us : {101.6, 102.5, 103.2}) {
    const auto decided = judged_with(build_with(more, us)).verdict;
    ASSERT_EQ(decided.kind, outcome::regressed) << us;
    EXPECT_EQ(decided.causes.at(0).kind, "more_work");
  }
  EXPECT_EQ(judged_with(build_with(more, 100.2)).verdict.kind, outcome::pass);
  EXPECT_EQ(judged_with(build_with({buffer_address + 4}, 102.5)).verdict.causes.at(0).kind, "misaligned_access");
}

TEST(Witness, TheSameArgumentsPassOnlyWithinTheTolerance) {
  EXPECT_EQ(judged_with(build_with({}, 101.9)).verdict.kind, outcome::pass);
  EXPECT_EQ(judged_with(build_with({}, 103)).verdict.kind, outcome::inconclusive);
}

TEST(Witness, OtherCodeIsJudgedByItsTime) {
  const auto kind_at = [](double us) {
    auto now = build_with({}, us);
    now.kernels[0].code = "other";
    return judged_with(now).verdict.kind;
  };
  EXPECT_EQ(kind_at(101.3), outcome::pass);
  EXPECT_EQ(kind_at(101.8), outcome::inconclusive);
  EXPECT_EQ(kind_at(102.3), outcome::regressed);
}

class Edited : public testing::Test {
 protected:
  Edited() {
    fs::create_directory(folder_);
    git(folder_, {"init", "-q"});
    write_file(folder_ / "old.cu", source_);
    item_.baseline->commit = commit();
    item_.result.profile->kernels[0].code = "other";
    item_.result.profile->kernels[0].source.ranges = {{"a [1].cu", 4, 4}, {"a [1].cu", 9, 12}};
    git(folder_, {"mv", "old.cu", "a [1].cu"});
  }

  std::string commit() const {
    git(folder_, {"add", "-A"});
    git(folder_, {"-c", "user.name=a", "-c", "user.email=a@example.org", "commit", "-qm", "step"});
    return revision_at(folder_).commit;
  }
  void edit(const char* from, const char* to) {
    write_file(folder_ / "a [1].cu", source_ = replace_all(source_, from, to));
  }
  std::string message_in(const fs::path& checkout) const {
    auto item = item_;
    edit_finder(checkout).add_to(item);
    return verdict_message(item);
  }

  scratch_folder scratch_;
  fs::path folder_ = scratch_.path() / "project";
  judged item_ = judged_with(build_with({}, 150));
  std::string source_ =
      "constexpr int elsewhere = 1;\n"
      "__device__ float inlined(float x) {\n"
      "#pragma unroll 4\n"
      "  for (int i = 0; i < 8; ++i) x *= x;\n"
      "  return x;\n"
      "}\n"
      "__global__ void other() { elsewhere; }\n"
      "template <int Width = 32>\n"
      "__global__ void step(float* data) {\n"
      "  __shared__ float tile[33];\n"
      "  data[0] = inlined(tile[0]);\n"
      "}\n";
};

TEST_F(Edited, AreThoseOfTheKernelAndOfWhatItInlines) {
  edit("elsewhere", "unrelated");
  edit("unroll 4", "unroll 1");
  commit();
  edit("32>", "64>");
  edit("[33]", "[32]");
  edit("\n", "\r\n");
  EXPECT_TRUE(
      contains(message_in(folder_), "edited    a [1].cu:3, 8, 10, since " + short_commit(item_.baseline->commit)))
      << message_in(folder_);
  item_.result.profile->kernels[0].code = "same";
  EXPECT_FALSE(contains(message_in(folder_), "edited"));
}

TEST_F(Edited, InAShallowCloneNeedTheFetchThatIsGiven) {
  edit("[33]", "[32]");
  commit();
  git(scratch_.path(), {"clone", "-q", "--depth=1", "file://" + folder_.string(), "shallow"});
  const auto clone = scratch_.path() / "shallow";
  EXPECT_TRUE(contains(message_in(clone), "git fetch --depth=1 origin " + item_.baseline->commit));
  git(clone, {"fetch", "-q", "--depth=1", "origin", item_.baseline->commit});
  EXPECT_TRUE(contains(message_in(clone), "a [1].cu:10,")) << message_in(clone);
}

}  // namespace
}  // namespace cugate::core

// The supervisor and the gate, over a source whose processes are scripted.
#include <gtest/gtest.h>

#include "drive/gate/gate.hpp"
#include "drive/upkeep/baseline_writer.hpp"
#include "made_up.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

// What a case does in a process that has those cases, the nth that it is in: a time, or one of these.
enum class mishap { crash, fail, crash_at_exit, put_off, vanish };
using case_script = std::function<std::variant<double, mishap>(std::size_t nth, const name_set& process)>;

case_script in_turn(std::vector<std::variant<double, mishap>> steps) {
  return [steps](std::size_t nth, const name_set&) { return steps.at(std::min(nth, steps.size() - 1)); };
}

profile one_kernel(const std::string& code, std::optional<double> instructions) {
  profile seen{{{"work", 1, 97}}, {{"launches", 1}}, timeline{}};
  seen.kernels.front().code = code;
  seen.kernels.front().given.emplace();
  if (instructions) seen.kernels.front().counts = {{count::instructions, *instructions}};
  return seen;
}

class scripted_source final : public source {
 public:
  std::map<std::string, case_script> scripts;
  std::size_t most = 1000;
  mutable std::vector<std::string> processes;  // the cases that each was asked for
  mutable std::vector<purpose> purposes;
  mutable std::map<purpose, name_set> by_purpose;
  processor runs_on = processor::cpu;
  std::string code = "recorded";
  std::optional<double> instructions;  // as a process that counts finds them

  listing list(process_starter& /*start*/) override {
    listing found;
    for (const auto& item : scripts) found.cases.push_back({item.first, {"", item.first, {}, "", ""}});
    return found;
  }

  std::size_t most_at_once(const request& asked) const override { return std::min(most, asked.cases.size()); }

  attempt run(const request& asked, process_starter& /*start*/) const override {
    const auto names = names_of(asked.cases);
    processes.push_back(join({names.begin(), names.end()}, " "));
    purposes.push_back(asked.purpose);
    by_purpose[asked.purpose].insert(names.begin(), names.end());
    attempt seen;
    for (const auto& name : names) {
      const auto step = scripts.at(name)(starts_[name]++, names);
      const auto* odd = std::get_if<mishap>(&step);
      if (odd != nullptr && *odd == mishap::vanish) continue;
      if (odd != nullptr && *odd == mishap::crash) return {seen.finished, seen.put_off, failed{"crashed"}, {name}};
      if (odd != nullptr && *odd == mishap::put_off) {
        seen.put_off.insert(name);
        continue;
      }
      auto& ended = seen.finished[name];
      auto& taken = ended.measurements.emplace_back(result_of({odd != nullptr ? 100 : std::get<double>(step)}));
      taken.name = taken.test_case = name;
      taken.setup.processor = runs_on;
      taken.setup.method = timing::own_timer;
      if (runs_on == processor::gpu)
        taken.profile = one_kernel(is_diagnosis(asked.purpose) ? code : "",
                                   takes_counts(asked.purpose) ? instructions : std::nullopt);
      if (odd != nullptr && *odd == mishap::fail) ended.fail({"wrong output"});
      if (odd != nullptr && *odd == mishap::crash_at_exit) seen.fault = failed{"crashed at exit"};
    }
    return seen;
  }

 private:
  mutable std::map<std::string, std::size_t> starts_;
};

class Supervisor : public testing::Test {
 protected:
  using names = std::vector<std::string>;

  listed_target listed(const std::map<std::string, case_script>& scripts) {
    program->scripts = scripts;
    return list_cases(tree.targets.front(), program, given);
  }

  // "ok", or each case's error.
  names endings(const std::map<std::string, case_script>& scripts) {
    const auto target = listed(scripts);
    names found;
    for (const auto& ended : supervisor(target, given).run({target.cases}))
      found.push_back(ended.error ? ended.error->why : "ok");
    return found;
  }

  // Of 100 us.
  listed_target with_baselines(const std::map<std::string, case_script>& scripts) {
    auto target = listed(scripts);
    std::vector<result> recorded;
    for (const auto& test : target.cases) {
      auto& one = recorded.emplace_back(result_of(ten_around(100), recorded_on));
      one.id = {target.name, test.id.test, {}, "cold", ""};
      one.setup.processor = program->runs_on;
      if (program->runs_on == processor::gpu) one.profile = one_kernel("recorded", recorded_instructions);
      one.setup.method = timing::own_timer;
    }
    write_baselines(recorded, target.baselines, {"test"}, false, {});
    return target;
  }

  names verdicts(const std::map<std::string, case_script>& scripts) {
    const auto target = with_baselines(scripts);
    names found;
    for (const auto& item : all_verdicts(gate(tree, target, given, {"cugate"}).judge(target.cases)))
      found.push_back(name_of(item.verdict.kind));
    return found;
  }

  const case_script steady = in_turn({100.0});
  const char* recorded_on = "a";  // the baseline's card; every run that is judged is from "a"
  std::optional<double> recorded_instructions;
  scratch_folder folder;
  build_tree tree = bare_tree({"scripted", "scripted", {"program"}, "", folder.path()});
  settings given;
  std::shared_ptr<scripted_source> program = std::make_shared<scripted_source>();
};

TEST_F(Supervisor, ACrashFailsItsCaseForGoodAndTheRestGoOn) {
  EXPECT_EQ(endings({{"A.a", steady}, {"A.b", in_turn({mishap::crash, 100.0})}, {"A.c", steady}}),
            (names{"ok", "crashed", "ok"}));
  EXPECT_EQ(program->processes, (names{"A.a A.b A.c", "A.c"}));
}

TEST_F(Supervisor, AFaultOutsideTheCasesIsPinnedOnTheSuiteThatRepeatsIt) {
  EXPECT_EQ(endings({{"A.a", steady}, {"B.a", in_turn({mishap::crash_at_exit})}, {"B.b", steady}}),
            (names{"ok", "crashed at exit", "crashed at exit"}));
}

TEST_F(Supervisor, OneThatNoSuiteRepeatsFailsThemAll) {
  EXPECT_EQ(endings({{"A.a", steady}, {"B.a", in_turn({mishap::crash_at_exit, 100.0})}}), names(2, "crashed at exit"));
}

TEST_F(Supervisor, LookingForTheSuiteDoesNotForgiveAFailure) {
  EXPECT_EQ(endings({{"A.a", in_turn({mishap::fail, 100.0})}, {"B.a", in_turn({mishap::crash_at_exit})}}),
            (names{"wrong output", "crashed at exit"}));
}

TEST_F(Supervisor, AProgramThatKeepsCrashingIsGivenUp) {
  std::map<std::string, case_script> scripts;
  for (int i = 10; i < 40; ++i) scripts[formatted("A.{}", i)] = in_turn({mishap::crash});
  EXPECT_EQ(endings(scripts).back(), "the test did not run, since other tests kept failing: crashed");
  EXPECT_EQ(program->processes.size(), 10U);
}

TEST_F(Supervisor, CasesThatArePutOffOrDoNotFitGetAnotherProcess) {
  program->most = 2;
  EXPECT_EQ(endings({{"A.a", in_turn({mishap::put_off, 100.0})}, {"A.b", steady}, {"A.c", steady}}), names(3, "ok"));
  EXPECT_EQ(program->processes, (names{"A.a A.b", "A.c", "A.a"}));
}

TEST_F(Supervisor, AProcessThatGetsNowhereIsNotStartedForEver) {
  EXPECT_EQ(endings({{"A.a", in_turn({mishap::put_off})}, {"A.b", in_turn({mishap::vanish})}}),
            names(2, "the program did not run the test"));
}

using Gate = Supervisor;

TEST_F(Gate, CasesThatPassTakeOneProcess) {
  EXPECT_EQ(verdicts({{"A.a", steady}, {"A.b", steady}}), names(2, "pass"));
  EXPECT_EQ(program->processes, names{"A.a A.b"});
}

TEST_F(Gate, ADoubtWithinTheToleranceIsClearedByOneRun) {
  EXPECT_EQ(verdicts({{"A.a", in_turn({101.8, 100.0})}, {"A.b", steady}}), names(2, "pass"));
  EXPECT_EQ(program->processes, (names{"A.a A.b", "A.a"}));
}

TEST_F(Gate, TheFirstRunOfANewCaseCountsTowardsItsBaseline) {
  const auto target = listed({{"A.a", steady}, {"A.b", steady}});
  for (const auto& [strict, runs] : {std::pair(false, 1U), std::pair(true, 10U)}) {
    given.policy.strict = strict;
    program->processes.clear();
    EXPECT_EQ(gate(tree, target, given, {"cugate"}).judge(target.cases).front().items.at(0).result.runs().size(), runs);
    EXPECT_EQ(program->processes.size(), runs);
  }
}

TEST_F(Gate, OneBeyondItTakesTwo) {
  EXPECT_EQ(verdicts({{"A.a", in_turn({110.0, 100.0})}, {"A.b", steady}}), names(2, "pass"));
  EXPECT_EQ(program->processes, (names{"A.a A.b", "A.a", "A.a"}));
}

TEST_F(Gate, AnExecutableThatIsRunByHandClearsADoubtAsCheaply) {
  const auto target = with_baselines({{"A.a", in_turn({101.8, 100.0})}});
  gate by_hand(tree, target, given, {"cugate"});
  ASSERT_FALSE(by_hand.judge_own_run(supervisor(target, given).run({target.cases}).front(), true));
  EXPECT_EQ(by_hand.judge_afresh(target.cases).front().items.at(0).verdict.kind, outcome::pass);
  EXPECT_EQ(program->processes, names(2, "A.a"));
}

TEST_F(Gate, OneTraceClearsASlightDoubtAboutTheSameCodeButNotAboutOther) {
  program->runs_on = processor::gpu;
  EXPECT_EQ(verdicts({{"A.a", in_turn({101.9})}}), names{"pass"});
  EXPECT_EQ(program->processes.size(), 2U);
  program->code = "edited";
  EXPECT_EQ(verdicts({{"A.a", in_turn({101.9})}}), names{"inconclusive"});
}

TEST_F(Gate, SlightDoubtsAmongOtherCasesAreTracedBeforeTheyRunAgain) {
  program->runs_on = processor::gpu;
  EXPECT_EQ(verdicts({{"A.a", in_turn({101.9})}, {"A.b", steady}}), names(2, "pass"));
  EXPECT_EQ(program->processes, (names{"A.a A.b", "A.a"}));
  EXPECT_EQ(program->by_purpose[purpose::identify], name_set{"A.a"});
  program->code = "edited";
  EXPECT_EQ(verdicts({{"A.c", in_turn({101.9, 110.0})}, {"A.d", steady}}), (names{"regressed", "pass"}));
}

TEST_F(Gate, OtherCodeIsTracedOnceForItsSlightDoubt) {
  program->runs_on = processor::gpu;
  program->code = "edited";
  EXPECT_EQ(verdicts({{"A.a", in_turn({101.9, 101.9, 101.9, 100.0})}, {"A.b", steady}}), names(2, "pass"));
  EXPECT_EQ(std::count(program->purposes.begin(), program->purposes.end(), purpose::identify), 1);
}

TEST_F(Gate, ManySlightDoubtsAreTracedEvenBesideAFailure) {
  program->runs_on = processor::gpu;
  std::map<std::string, case_script> scripts = {{"B.a", in_turn({200.0})}};
  for (int i = 10; i < 30; ++i) scripts[formatted("A.{}", i)] = in_turn({101.9});
  auto expected = names(20, "pass");
  expected.emplace_back("regressed");
  EXPECT_EQ(verdicts(scripts), expected);
  EXPECT_EQ(program->processes.at(2), "B.a");
}

class GateOnASlowerCard : public Supervisor {
 protected:
  GateOnASlowerCard() {
    program->runs_on = processor::gpu;
    recorded_on = "another";
  }
};

TEST_F(GateOnASlowerCard, LeavesTheSameWorkOpenAfterTwoRunsAndOneTrace) {
  EXPECT_EQ(verdicts({{"A.a", in_turn({102.5})}, {"A.b", in_turn({105.0})}}), names(2, "inconclusive"));
  EXPECT_EQ(program->purposes, (std::vector{purpose::measure, purpose::identify, purpose::measure}));
}

TEST_F(GateOnASlowerCard, PassesTheSameWorkIfOnlyItsFirstRunWasSlow) {
  EXPECT_EQ(verdicts({{"A.a", in_turn({105.5, 100.0})}, {"A.b", steady}}), names(2, "pass"));
}

TEST_F(GateOnASlowerCard, FailsOtherCodeAndLargerSteps) {
  EXPECT_EQ(verdicts({{"A.a", in_turn({105.0, 110.0})}, {"A.b", in_turn({107.0})}}), names(2, "regressed"));
  EXPECT_EQ(program->processes.back(), "A.a");  // it was tried alone, though its first run stood
  program->code = "edited";
  EXPECT_EQ(verdicts({{"A.c", in_turn({103.2})}, {"A.d", steady}}), (names{"regressed", "pass"}));
}

TEST_F(GateOnASlowerCard, StillCountsTheSameCodeAndConfirmsWhatThatShows) {
  recorded_instructions = 1e6;
  program->instructions = 1.03e6;
  const auto target = with_baselines({{"A.a", in_turn({103.0})}});
  const auto item = gate(tree, target, given, {"cugate"}).judge(target.cases).front().items.at(0);
  EXPECT_EQ(item.verdict.kind, outcome::regressed);
  EXPECT_EQ(item.result.runs().size(), confirming_runs);
}

TEST_F(Gate, TheCountedPointsOfASweepAreSpreadOverIt) {
  program->runs_on = processor::gpu;
  auto target = listed({{"A.a", steady}});
  for (std::int64_t point = 1; point <= 24; ++point) {
    target.cases.push_back({formatted("B/{}", point), {"", "B.b", {{"point", point}}, "", ""}});
    program->scripts[target.cases.back().name] = steady;
  }
  supervisor processes(target, given);
  run_pool pool(processes, target.cases, false);
  pool.measure(pool.names());
  describe_as_baselines(pool, pool.names(), pool.names());
  EXPECT_EQ(program->by_purpose[purpose::count], (name_set{"A.a", "B/6", "B/12", "B/18", "B/24"}));
  EXPECT_EQ(program->by_purpose[purpose::trace].size(), 20U);
}

TEST_F(Gate, OnlyATimeIsOverturnedByMoreRuns) {
  EXPECT_EQ(verdicts({{"A.a", in_turn({200.0, 100.0})},
                      {"A.b", in_turn({mishap::fail, 100.0})},
                      {"A.c", in_turn({200.0, mishap::fail, 100.0})}}),
            (names{"pass", "error", "error"}));
}

TEST_F(Gate, ACaseThatIsSlowOnlyBesideAnotherFailurePasses) {
  const auto disturbed = [](std::size_t, const name_set& process) { return process.count("A.b") != 0 ? 200.0 : 100.0; };
  EXPECT_EQ(verdicts({{"A.a", disturbed}, {"A.b", in_turn({200.0})}, {"A.c", steady}}),
            (names{"pass", "regressed", "pass"}));
  EXPECT_EQ(program->processes, (names{"A.a A.b A.c", "A.a A.b", "A.a A.b", "A.a", "A.a", "A.a", "A.b"}));
}

TEST_F(Gate, AFailureWhileACaseIsTriedAloneStands) {
  EXPECT_EQ(verdicts({{"A.a", in_turn({200.0, 200.0, 200.0, mishap::crash, 100.0})}, {"A.b", in_turn({200.0})}}),
            (names{"error", "regressed"}));
}

}  // namespace
}  // namespace cugate::core

// Kernel checks: the classes from recorded disassembly, the rules, and which kernel continues which.
#include <gtest/gtest.h>

#include "core/comparison/kernel_rules.hpp"
#include "core/comparison/kernel_succession.hpp"
#include "core/machine_code/classes.hpp"
#include "core/machine_code/kernel_losses.hpp"
#include "core/machine_code/occupancy.hpp"
#include "io/binaries/kernel_labels.hpp"
#include "io/formats/baseline_file.hpp"
#include "made_up.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

using of = quantity_kind;

constexpr const char* hopper = "sm_90a_nvcc_13.0";

kernel_values counts_in(const std::string& disassembly, const std::string& symbol) {
  kernel_values counts;
  for_each_function(disassembly, [&](const function_code& code) {
    if (code.symbol == symbol) counts = classes_of(code).counts;
  });
  return counts;
}

kernel_values disassembled(const std::string& file, const std::string& symbol) {
  auto counts = counts_in(read_file(formatted("{}/sass/{}.sass", FIXTURES, file)), symbol);
  EXPECT_FALSE(counts.empty()) << symbol;
  return counts;
}

// Each line is a label or an instruction.
kernel_values counts_of_lines(const std::vector<std::string>& lines) {
  std::string text = ".section .text.k,\"ax\"\n";
  for (const auto& line : lines) text += line.back() == ':' ? line + '\n' : formatted("/*0000*/ {} ;\n", line);
  return counts_in(text, "k");
}

// Its code is new unless `code` is given.
result kernel_of(kernel_values values, const std::string& symbol = "_Z1kPf", const std::string& code = "") {
  static int count = 0;
  const auto label = label_kernels({{symbol, "", 0}}).front();
  result made;
  static_cast<description&>(made) = describe_kernel("lib", label.label, label.name);
  made.software.versions = {{machine_code_key, code.empty() ? std::to_string(++count) : code},
                            {symbol_key, label.symbol}};
  made.device = "sm_90 nvcc 13.0.88";
  values.emplace(of::registers, 32);
  made.runs_to_change().push_back({"", "", {values.at(of::registers)}, {}, values});
  return made;
}

// "spills!" fails, and "fences" is named.
std::string losses_between(const kernel_values& before, const kernel_values& now, hand_settings by_hand = {}) {
  auto entry = entry_from(kernel_of(before));
  entry.by_hand = std::move(by_hand);
  const auto kernel = kernel_of(now);
  std::vector<std::string> rules;
  for (const auto& loss : losses_in({entry, kernel, kernel.runs().front().values, kernel.device})) {
    EXPECT_EQ(std::count(kernel_rule_names().begin(), kernel_rule_names().end(), loss.rule), 1) << loss.rule;
    rules.push_back(loss.rule + std::string(loss.fails ? "!" : ""));
  }
  return join(rules, " ");
}

std::string losses_of_edit(const std::string& name, const std::string& file = hopper) {
  return losses_between(disassembled(file, name + "_before"), disassembled(file, name + "_after"));
}

TEST(KernelRules, FailWhatIsNearlyAlwaysALoss) {
  EXPECT_EQ(losses_of_edit("literal"), "double_precision!");
  EXPECT_EQ(losses_of_edit("looped"), "double_precision!");
  EXPECT_EQ(losses_of_edit("table"), "local_memory!");
  EXPECT_EQ(losses_of_edit("sum"), "retry_loop!");
  EXPECT_EQ(losses_of_edit("rounded"), "generic_access!");
  EXPECT_EQ(losses_of_edit("warpgroup"), "serialised_multiplies!");
  EXPECT_EQ(losses_of_edit("bulk"), "narrowed_access!");
  EXPECT_EQ(losses_of_edit("split", "sm_120_nvcc_13.5"), "narrowed_access!");
}

TEST(KernelRules, NameTheRest) {
  EXPECT_EQ(losses_of_edit("aliased"), "read_only_loads");
  EXPECT_EQ(losses_of_edit("ring"), "pipeline");
  EXPECT_EQ(losses_of_edit("fence"), "fences");
  EXPECT_EQ(losses_of_edit("index"), "division");
  EXPECT_EQ(losses_of_edit("unpacked"), "narrowed_shared_access");
  EXPECT_EQ(losses_of_edit("halves"), "divergence");
  EXPECT_EQ(losses_of_edit("gather"), "retry_loop");
  EXPECT_EQ(losses_of_edit("message"), "printf");
}

TEST(KernelRules, HoldForEachToolkit) {
  for (const char* file : {"sm_75_nvcc_12.6", hopper, "sm_120_nvcc_13.5"}) {
    EXPECT_EQ(losses_of_edit("sine", file), "") << file;
    EXPECT_EQ(disassembled(file, "sine_after").at(of::range_reductions), 1) << file;
    EXPECT_EQ(losses_of_edit("transpose", file), "bank_conflicts") << file;
    EXPECT_EQ(losses_of_edit("columns", file), "uncoalesced_access") << file;
  }
}

TEST(KernelRules, UndoingALossOrAddingAnOuterLoopIsNone) {
  EXPECT_EQ(losses_of_edit("strided"), "");
  for (const std::string name : {"literal", "looped", "table", "sum", "rounded", "warpgroup", "bulk", "aliased", "ring",
                                 "fence", "index", "unpacked", "halves", "message", "transpose", "columns"}) {
    EXPECT_EQ(losses_between(disassembled(hopper, name + "_after"), disassembled(hopper, name + "_before")), "")
        << name;
  }
}

TEST(KernelRules, AStackIsALossUnlessItIsLentOrSlight) {
  EXPECT_EQ(losses_between({}, {{of::stack, 96}, {of::local, 40}, {of::spills, 40}}), "spills!");
  EXPECT_EQ(losses_between({{of::stack, 256}, {of::local, 2}}, {{of::stack, 4096}, {of::local, 2}}), "local_memory!");
  EXPECT_EQ(losses_between({{of::stack, 256}, {of::local, 2}}, {{of::stack, 272}, {of::local, 3}}), "");
  const auto beside_printf = [](double bytes, double calls) {
    return kernel_values{{of::stack, bytes}, {of::local, 2}, {of::system_calls, calls}};
  };
  EXPECT_EQ(losses_between(beside_printf(64, 1), beside_printf(192, 2)), "");
  EXPECT_EQ(losses_between(beside_printf(64, 1), beside_printf(192, 1)), "local_memory!");
  EXPECT_EQ(losses_between({}, {{of::stack, 32}, {of::range_reductions, 3}}), "");
  EXPECT_EQ(losses_between({}, {{of::stack, 8}, {of::local, 2}, {of::spills, 2}, {of::loop_size, 800}}), "spills");
  EXPECT_EQ(losses_between({{of::stack, 32}, {of::local, 4}}, {{of::recursion, 1}, {of::local, 4}}), "local_memory!");
}

TEST(KernelRules, OccupancyFailsOnlyWhereTheBlockIsKnownAndTheLossSevere) {
  const auto with = [](double registers, double bound) {
    return kernel_values{{of::registers, registers}, {of::launch_bound, bound}};
  };
  EXPECT_EQ(losses_between(with(32, 256), with(128, 256)), "occupancy!");
  EXPECT_EQ(losses_between(with(32, 256), with(64, 256)), "occupancy");
  EXPECT_EQ(losses_between(with(32, 256), with(48, 256)), "");
  EXPECT_EQ(losses_between(with(32, 256), with(128, 128)), "");
  EXPECT_EQ(losses_between(with(32, 0), with(128, 0)), "occupancy");
  hand_settings stated;
  stated.block_threads = 512;
  EXPECT_EQ(losses_between(with(32, 0), with(128, 0), stated), "occupancy!");
  stated.block_threads = 32;  // the limit on blocks halves it anyway
  EXPECT_EQ(losses_between(with(32, 0), with(64, 0), stated), "");
}

TEST(KernelRules, ALargerTileMayCostOccupancy) {
  const auto with = [](double registers, double multiplications) {
    return kernel_values{
        {of::registers, registers}, {of::launch_bound, 256}, {of::loop_size, 8000}, {of::fp32, multiplications}};
  };
  EXPECT_EQ(losses_between(with(64, 256), with(170, 1024)), "occupancy");
  EXPECT_EQ(losses_between(with(64, 256), with(170, 256)), "occupancy!");
}

TEST(KernelRules, NarrowAccessesFailUnlessASmallerTypeOrATailExplainsThem) {
  EXPECT_EQ(losses_between({{of::global_128, 3}}, {{of::global_128, 2}, {of::global_32, 4}}), "narrowed_access!");
  EXPECT_EQ(losses_between({{of::global_16, 2}}, {{of::global_8, 4}}), "narrowed_access!");
  EXPECT_EQ(losses_between({{of::global_128, 8}}, {{of::global_128, 7}, {of::global_32, 4}}), "narrowed_access");
  EXPECT_EQ(losses_between({{of::global_32, 6}}, {{of::global_16, 10}}), "narrowed_access");
  EXPECT_EQ(losses_between({{of::global_32, 6}}, {{of::global_16, 6}}), "");
}

TEST(KernelRules, ALoopMustFitTheInstructionCache) {
  const auto with = [](double loop_kib) { return kernel_values{{of::loop_size, loop_kib * 1024}}; };
  EXPECT_EQ(losses_between(with(13), with(384)), "instruction_cache!");
  EXPECT_EQ(losses_between(with(13), with(96)), "instruction_cache");
  EXPECT_EQ(losses_between(with(127), with(129)), "");
}

TEST(KernelRules, OneRuleCanBeTurnedOff) {
  auto suite = suite_from(kernel_of({{of::tensor, 4}}));
  const auto now = kernel_of({{of::fp64, 2}});
  suite.entries.at(now.id).by_hand.allowed = {"tensor_cores"};
  const auto decided = judge(now, suite, {});
  ASSERT_EQ(decided.causes.size(), 1);
  EXPECT_EQ(decided.causes.front().kind, "double_precision");
  suite.entries.at(now.id).by_hand.allowed.insert("double_precision");
  EXPECT_EQ(judge(now, suite, {}).kind, outcome::pass);
}

TEST(KernelRules, ANewKernelIsHeldAgainstTheIdeal) {
  const auto decided = judge(kernel_of({{of::fp64, 2}, {of::stack, 24}, {of::local, 6}, {of::spills, 6}}, "_Z5otherv"),
                             suite_from(kernel_of({})), strictly());
  EXPECT_FALSE(decided.fails);
  EXPECT_EQ(
      decided.warnings,
      (std::vector<std::string>{"it uses double precision: FP64 instructions 2, 0 in loops [double_precision]",
                                "registers spill to local memory: stack 24 B, local accesses 6, 0 in loops [spills]"}));
}

TEST(KernelRules, ABaselineWithFewerClassesGatesOnThoseThatItHas) {
  const auto now = kernel_of({});
  const auto judged_with = [&](const std::string& counts, kernel_values values, const std::string& code = "") {
    const auto suite = parse_baseline(
        formatted(
            R"({{"format": "cugate-baseline", "version": 2, "device": "d", "entries": [], "target": "lib", "kernels":
                      [{{"name": "k", "id": "{}", "code": "old", "registers": 32, "occupancy_percent": 100, {}}}]}})",
            now.id.label, counts),
        "old.json");
    const auto decided = judge(kernel_of(std::move(values), "_Z1kPf", code), suite, {});
    EXPECT_EQ(decided.warnings, std::vector<std::string>());
    return decided.reason;
  };
  EXPECT_EQ(
      judged_with(R"("global_128": 2, "global_16": 4)", {{of::global_256, 2}, {of::global_8, 4}, {of::generic, 4}}),
      "other instructions, in the same amounts");
  EXPECT_EQ(judged_with(R"("local": 9)", {{of::stack, 64}, {of::local, 9}, {of::recursion, 1}}),
            "other instructions, in the same amounts");
  EXPECT_EQ(judged_with(R"("global_32": 3)", {{of::global_32, 2}, {of::fp64, 1}}, "old"), "the same machine code");
  EXPECT_EQ(judged_with(R"("global_32": 3)", {{of::global_32, 3}, {of::fp64, 1}}),
            "double precision in a kernel that had none: FP64 instructions 0 -> 1");
}

TEST(MachineCode, ALoopIsACycleAndNotAnyBranchBackwards) {
  const auto counts =
      counts_of_lines({"BRA.DIV ~URZ, `(.L_aside)", ".L_back:", "DADD R0, R0, R0", ".L_loop:", "DMUL R0, R0, R0",
                       "CALL.REL.NOINC `($k$helper)", "BRA.U UP0, `(.L_loop)", "EXIT", ".L_aside:", "BRA `(.L_back)",
                       "$k$helper:", "LDS R0, [R1]", "RET.REL.NODEC R2 `(k)"});
  EXPECT_EQ(counts.at(of::fp64), 2);
  EXPECT_EQ(counts.at(in_loops(of::fp64)), 1);
  EXPECT_EQ(counts.at(in_loops(of::shared_32)), 1);
  EXPECT_EQ(counts.at(of::loop_size), 3 * 16);
}

TEST(MachineCode, TheCasesOfASwitchAreInItsLoop) {
  const auto counts = counts_of_lines({".L_loop:", "BRX R4 -0x10", "FADD R0, R0, R0", "BRA `(.L_end)",
                                       "FMUL R0, R0, R0", ".L_end:", "@P0 BRA `(.L_loop)", "EXIT"});
  EXPECT_EQ(counts.at(in_loops(of::fp32)), 2);
}

TEST(MachineCode, AnAddressMayBeScaledByAConstantThatIsLoadedAsHalves) {
  const auto with = [](const std::string& halves) {
    return counts_of_lines({"S2R R0, SR_TID.X", "HFMA2.MMA R5, -RZ, RZ, 0, " + halves,
                            "IMAD.WIDE R2, R0, R5, c[0x0][0x160]", "STG.E [R2.64], R0"});
  };
  EXPECT_EQ(with("2.384185791015625e-07").count(of::coalesced), 1);  // 4
  EXPECT_EQ(with("7.62939453125e-06").count(of::scattered), 1);      // 128
}

TEST(MachineCode, OpcodesOfEachArchitectureHaveTheirClasses) {
  const std::map<std::string, std::vector<of>> expected = {
      {"LDG.E.U8.CONSTANT.SYS R0, [R2]", {of::global_8, of::read_only_loads}},
      {"LDGSTS.E.BYPASS.LTC128B.64 [R0], [R2.64]", {of::global_64, of::async_copies}},
      {"LDSM.16.MT88.4 R0, [R2]", {of::shared_128}},
      {"@!PT LDS RZ, [RZ]", {}},
      {"HFMA2.MMA R0, -RZ, RZ, 0, 0", {}},
      {"QGMMA.64x8x32.F32.E4M3.E4M3 R24, gdesc[UR4], R24", {of::tensor, of::warpgroup_multiplies}},
      {"UTCHMMA gdesc[UR8], gdesc[UR10], tmem[UR6], tmem[UR4], idesc[UR5], UPT", {of::tensor}},
      {"UTMALDG.2D [UR8], [UR4]", {of::bulk_copies}},
      {"ATOMS.CAST.SPIN R5, [R2], R4, R5", {of::atomics, of::shared_swaps}},
      {"MEMBAR.SC.CTA", {of::block_fences}}};
  for (const auto& [line, classes] : expected) {
    kernel_values one_of_each;
    for (const auto one : classes) one_of_each[one] = 1;
    EXPECT_TRUE(counts_of_lines({line}) == one_of_each) << line;
  }
}

// As NVIDIA's calculator gives them.
TEST(MachineCode, Occupancy) {
  EXPECT_EQ(occupancy_percent(90, 256, 46, 0), 62.5);
  EXPECT_EQ(occupancy_percent(75, 256, 10, 48000), 25);
  EXPECT_EQ(occupancy_percent(86, 32, 16, 0), 33.3);
  EXPECT_EQ(occupancy_percent(90, 256, 10, 200 << 10), 12.5);
  EXPECT_EQ(occupancy_percent(80, 1024, 65, 0), 0);
  EXPECT_EQ(occupancy_percent(999, 256, 10, 0), std::nullopt);
}

kernel_values shaped(double size) {
  return {{of::code_size, 1000 * size}, {of::fp32, 10 * size}, {of::global_32, 2 * size}};
}

// For each of `now`, the index of its predecessor, or -1.
std::vector<int> succession(const std::vector<result>& before, const std::vector<result>& now) {
  std::vector<baseline_entry> entries;
  std::vector<const baseline_entry*> old;
  std::vector<const result*> kernels;
  entries.reserve(before.size());
  old.reserve(before.size());
  kernels.reserve(now.size());
  for (const auto& kernel : before) old.push_back(&entries.emplace_back(entry_from(kernel)));
  for (const auto& kernel : now) kernels.push_back(&kernel);
  std::vector<int> found;
  for (const auto* entry : predecessors_of(kernels, old))
    found.push_back(entry == nullptr ? -1 : static_cast<int>(entry - entries.data()));
  return found;
}

using indices = std::vector<int>;

TEST(KernelSuccession, SurvivesOrdinaryEdits) {
  const auto follows = [](const char* before, const char* now, double size = 3) {
    return succession({kernel_of(shaped(1), before)}, {kernel_of(shaped(size), now)}) == indices{0};
  };
  EXPECT_TRUE(follows("_Z5scalePf", "_Z5scalePfi"));                       // a parameter
  EXPECT_TRUE(follows("_Z5scalePf", "_Z8scale_v2Pf"));                     // a name
  EXPECT_TRUE(follows("_Z5scaleIfEvPT_", "_Z5scaleIfLb0EEvPT_"));          // a template parameter
  EXPECT_TRUE(follows("_ZN2v15scaleEPf", "_ZN2v25scaleEPf"));              // a namespace
  EXPECT_TRUE(follows("_Z4ringILi8EEvPf", "_Z4ringILi2EEvPf"));            // a tuning
  EXPECT_FALSE(follows("_Z4eachI5firstEvT_", "_Z4eachI6secondEvT_"));      // another algorithm
  EXPECT_FALSE(follows("_Z12gelu_forwardPf", "_Z13gelu_backwardPfi", 1));  // a sibling
}

TEST(KernelSuccession, AnOverloadOrAnotherInstanceIsNew) {
  EXPECT_EQ(succession({kernel_of(shaped(1), "_Z5scalePf")},
                       {kernel_of(shaped(1), "_Z5scalePi"), kernel_of(shaped(2), "_Z5scalePf")}),
            (indices{-1, 0}));
  EXPECT_EQ(succession({kernel_of(shaped(1), "_Z1kIfEvPT_"), kernel_of(shaped(2), "_Z1kIiEvPT_")},
                       {kernel_of(shaped(1), "_Z1kIiLb0EEvPT_"), kernel_of(shaped(2), "_Z1kIfLb0EEvPT_")}),
            (indices{1, 0}));
}

TEST(KernelSuccession, NamesakesKeepToTheirFiles) {
  const auto in = [](const char* file, double size) {
    auto kernel = kernel_of(shaped(size));
    kernel.software.versions[origin_key] = file;
    return kernel;
  };
  EXPECT_EQ(succession({in("a", 1), in("b", 8)}, {in("b", 2), in("c", 1), in("a", 9)}), (indices{1, -1, 0}));
  EXPECT_EQ(succession({in("a", 1)}, {in("moved", 5)}), indices{0});
}

TEST(KernelSuccession, ALambdaInsertedBeforeAnotherIsTheNewOne) {
  constexpr const char *first = "_Z4eachIZ3runvEUlfE_EvT_", *second = "_Z4eachIZ3runvEUlfE0_EvT_";
  EXPECT_EQ(succession({kernel_of(shaped(1), first, "same")},
                       {kernel_of(shaped(1), first), kernel_of(shaped(1), second, "same")}),
            (indices{-1, 0}));
  EXPECT_EQ(succession({kernel_of(shaped(4), first)}, {kernel_of(shaped(1), first), kernel_of(shaped(5), second)}),
            (indices{-1, 0}));
}

TEST(KernelSuccession, CcclsVersionIsNoPartOfASymbol) {
  const auto symbol = [](const char* mangled) { return label_kernels({{mangled, "", 0}}).front().symbol; };
  EXPECT_EQ(symbol("_ZN3cub16_V_300200_SM_8004eachEPf"), symbol("_ZN3cub20_V_300300_SM_800_9004eachEPf"));
  EXPECT_NE(symbol("_ZN3cub6_V_one4eachEPf"), symbol("_ZN3cub6_V_two4eachEPf"));
}

TEST(KernelSuccession, AMatchByShapeAloneOnlyNamesALoss) {
  auto with_double = shaped(1);
  with_double[of::fp64] = 1;
  const auto before = kernel_of(shaped(1), "_Z5scalePf");
  for (const auto& [symbol, fails] : {std::pair("_Z4dampPf", false), std::pair("_Z10scale_rowsPf", true)}) {
    auto now = kernel_of(with_double, symbol);
    EXPECT_EQ(succession({before}, {now}), indices{0});
    now.id = before.id;
    const auto decided = judge(now, suite_from(before), {});
    EXPECT_EQ(decided.fails, fails);
    EXPECT_EQ(decided.warnings.size(), fails ? 0 : 1);
  }
}

}  // namespace
}  // namespace cugate::core

// The edges of the rules on patched accesses and on stalls. The values are made up.
#include <gtest/gtest.h>

#include "core/explanation/kernel_causes.hpp"
#include "core/explanation/patching.hpp"

namespace cugate::core {
namespace {

// A million requests of whole warps, which need `waste` times their four sectors each.
kernel_profile loading(double time_us, double waste, double requests = 1e6) {
  kernel_profile kernel{"copy", 1, time_us, {4096, 1, 1}, {256, 1, 1}};
  kernel.symbol = "_Z4copy";
  kernel.code = "a1";
  kernel.accesses = {{{count::instructions, requests},
                      {count::thread_instructions, 32 * requests},
                      {count::global_requests, requests},
                      {count::global_sectors, 4 * requests * waste},
                      {count::excess_sectors, 4 * requests * (waste - 1)}}};
  return kernel;
}

std::string kinds_between(const kernel_profile& before, const kernel_profile& now) {
  std::string kinds;
  for (const auto& found : kernel_causes(before, now)) kinds += (kinds.empty() ? "" : " ") + found.kind;
  return kinds;
}

TEST(Accesses, WasteIsACauseOnlyIfItGrewByEnoughToCostTheTime) {
  EXPECT_EQ(kinds_between(loading(50, 1), loading(250, 8)), "uncoalesced_access");
  EXPECT_EQ(kinds_between(loading(50, 1), loading(55, 1.25)), "misaligned_access");
  EXPECT_EQ(kinds_between(loading(50, 8), loading(250, 8)), "");
  EXPECT_EQ(kinds_between(loading(50, 1, 1000), loading(250, 8, 1000)), "");
}

TEST(Accesses, AddedScatteredLoadsAreMoreAccesses) {
  EXPECT_EQ(kinds_between(loading(50, 1), loading(150, 3, 2e6)), "more_accesses");
}

TEST(Accesses, HalfEmptyWarpsAreDivergenceAndNotWaste) {
  auto now = loading(90, 2, 2e6);
  now.accesses = {{{count::instructions, 2e6},
                   {count::thread_instructions, 32e6},
                   {count::global_requests, 2e6},
                   {count::global_sectors, 8e6},
                   {count::excess_sectors, 4e6}}};
  now.code = "b2";
  EXPECT_EQ(kinds_between(loading(50, 1), now), "divergence");
}

TEST(Accesses, WithoutABaselinesTheIdealServesForALargeSlowdown) {
  auto before = loading(50, 1);
  before.accesses.reset();
  EXPECT_EQ(kinds_between(before, loading(250, 8)), "uncoalesced_access");
  EXPECT_EQ(kinds_between(before, loading(53, 8)), "");
}

TEST(Accesses, OnlySlowerKernelsOfAShortCallArePatched) {
  auto other = loading(900, 1);
  other.name = other.symbol = "other";
  const profile before{{loading(50, 1), other}, {}};
  const profile now{{loading(80, 1), other}, {}};
  EXPECT_EQ(kernels_to_patch(&before, now), std::set<std::string>{"_Z4copy"});
  EXPECT_EQ(kernels_to_patch(nullptr, now).size(), 2U);
  EXPECT_TRUE(kernels_to_patch(&before, {{loading(80'000, 1)}, {}}).empty());
}

TEST(Accesses, AnotherVariantOfTheKernelGivesNone) {
  profile seen{{loading(50, 1)}, {}};
  seen.kernels[0].accesses.reset();
  profile patched{{loading(0, 8)}, {}};
  patched.kernels[0].code = "b2";
  add_accesses(seen, patched);
  EXPECT_FALSE(seen.kernels[0].accesses);
  patched.kernels[0].code = "a1";
  add_accesses(seen, patched);
  EXPECT_EQ(seen.kernels[0].accesses, patched.kernels[0].accesses);
}

kernel_profile stalling(double time_us, double instructions, double at_fences) {
  auto kernel = loading(time_us, 1);
  kernel.counts = {{count::instructions, instructions},
                   {count::thread_instructions, 32 * instructions},
                   {count::wait_cycles, 10 * instructions},
                   {count::membar_cycles, at_fences},
                   {count::warp_cycles, 10 * instructions + at_fences}};
  return kernel;
}

TEST(Stalls, AreNamedIfTheyGrewForEachInstruction) {
  const auto causes = kernel_causes(stalling(50, 1e6, 1e7), stalling(100, 1e6, 3e7));
  ASSERT_EQ(causes.size(), 1U);
  EXPECT_NE(causes[0].text.find("stalled on membar"), std::string::npos) << causes[0].text;
  EXPECT_EQ(kinds_between(stalling(50, 1e6, 9e7), stalling(100, 2e6, 18e7)), "more_work");
}

}  // namespace
}  // namespace cugate::core
